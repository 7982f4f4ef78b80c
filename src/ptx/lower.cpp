#include "ptx/analysis.h"
#include "ptx/lowering.h"
#include "ptx/warp_model.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::ptx {
namespace {

bool anyInstruction(const Function& function, bool (*test)(const Instruction&)) {
  return std::ranges::any_of(function.instructions, test);
}

bool isExit(const Instruction& instruction) { return instruction.opcode == "exit"; }

/// nvcc spells a pointer in a packed structure as its eight bytes, each under a mask.
bool spellsPointer(std::span<const InitialAddress> bytes) {
  for (unsigned i = 0; i < 8; ++i)
    if (i >= bytes.size() || bytes[i].mask != uint64_t{0xff} << 8 * i || bytes[i].offset != bytes[0].offset + i ||
        bytes[i].name != bytes[0].name || bytes[i].addend != bytes[0].addend)
      return false;
  return true;
}

} // namespace

ModuleLowering::ModuleLowering(const Module& module, const Options& options)
    : module_(module), options_(options), program_{.fileName = module.fileName}, opensWindows_(options.isLinked) {
  for (const Variable& variable : module.variables)
    atLine(module, variable.line, [&] { declare(variable); });
  for (const Function& function : module.functions) {
    if (variables_.contains(function.name))
      throw invalidInput("{}: {} is already a variable", module.place(function.line), function.name);
    functions_[function.name] = &function;
    exitsFromFunctions_ |= !function.isKernel && anyInstruction(function, isExit);
    opensWindows_ |= anyInstruction(function, opensWindow);
  }
  if (exitsFromFunctions_ && options.isLinked)
    throw unsupported("{}: a module with an exit in a device function cannot be linked with others", module.fileName);
}

void ModuleLowering::declare(const Variable& variable) {
  if (variable.range ||
      (variable.space != Space::Global && variable.space != Space::Constant && variable.space != Space::Shared))
    throw unsupported("{}: outside functions, only plain .global, .const and .shared variables are supported",
                      variable.name);
  const Variable*& known = variables_[variable.name];
  if (known == nullptr || known->linkage == Linkage::External)
    known = &variable;
  else if (variable.linkage != Linkage::External)
    throw invalidInput("{} is already defined on line {}", variable.name, known->line);
}

const Variable* ModuleLowering::findVariable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second;
}

const Function* ModuleLowering::findFunction(const std::string& name) const {
  const auto found = functions_.find(name);
  if (found == functions_.end())
    return nullptr;
  return found->second->aliasOf.empty() ? found->second : functions_.at(found->second->aliasOf);
}

Value ModuleLowering::addressOf(const Variable& variable, Type type) {
  if (variable.linkage == Linkage::External && variable.space != Space::Shared && !options_.isLinked)
    throw invalidInput("{} is .extern, and no other source is given to define it", variable.name);
  const auto [place, isNew] = indices_.try_emplace(&variable, program_.globals.size());
  if (isNew) {
    program_.globals.push_back({.name = variable.name, .space = variable.space});
    waitingVariables_.push_back(&variable);
  }
  return {Value::Kind::GlobalAddress, type, place->second};
}

Value ModuleLowering::addressOf(const Function& function) {
  if (!function.hasBody() && !options_.isLinked)
    throw unsupported("the module does not define {}, and no other source is given to", function.name);
  const auto [place, isNew] = indices_.try_emplace(&function, program_.routines.size());
  if (isNew) {
    program_.routines.push_back({.name = function.name});
    waitingFunctions_.push_back(&function);
  }
  return {Value::Kind::FunctionAddress, Type::U64, place->second};
}

void ModuleLowering::nameRoots() {
  std::vector<std::string> kernels;
  for (const Function& function : module_.functions)
    if (function.isKernel && function.hasBody())
      kernels.push_back(function.name);
  for (const std::string& name : options_.kernels) {
    if (std::ranges::count(kernels, name) == 0)
      throw invalidInput("{} has no kernel {}{}", module_.fileName, name, didYouMean(name, kernels));
    addressOf(*functions_.at(name));
  }
  if (!options_.kernels.empty())
    return;
  for (const Variable& variable : module_.variables)
    if (variable.linkage != Linkage::External && variable.space != Space::Shared)
      addressOf(variable);
  for (const Function& function : module_.functions)
    if (function.hasBody())
      addressOf(function);
}

Global ModuleLowering::lowerVariable(const Variable& variable) {
  Global global{variable.name,   variable.space,     variable.linkage, variable.type,
                variable.size(), variable.alignment, variable.contents};
  if (variable.size() == 0 && variable.linkage != Linkage::External)
    throw invalidInput("{} has no size", variable.name);
  if (variable.space == Space::Shared)
    global.linkage = variable.size() == 0 ? Linkage::External : Linkage::Internal;
  else if (findVariable(variable.name) == &variable && !options_.isLinked)
    global.linkage = Linkage::Visible; // A host may ask for any of a module's variables.
  lowerAddresses(variable, global);
  return global;
}

void ModuleLowering::lowerAddresses(const Variable& variable, Global& global) {
  for (std::span rest(variable.addresses); !rest.empty();) {
    const InitialAddress& address = rest.front();
    if (address.mask == 0 ? bytesOf(variable.type) != 8 : !spellsPointer(rest))
      throw unsupported("{} starts with a part of the address of {}; only whole ones are supported", variable.name,
                        address.name);
    rest = rest.subspan(address.mask == 0 ? 1 : 8);

    const Variable* other = findVariable(address.name);
    const Function* function = findFunction(address.name);
    if (other != nullptr ? other->space == Space::Shared : function == nullptr)
      throw invalidInput("{} is not a function, or a .global or .const variable of the module", address.name);
    if (function != nullptr && function->isKernel)
      throw unsupported("the address of the kernel {} is not supported: kernels cannot launch kernels", address.name);
    global.pointers.push_back({address.offset, other ? addressOf(*other) : addressOf(*function), address.addend});
  }
}

Program ModuleLowering::run() {
  nameRoots();
  bool flushes = false, keepsDenormals = options_.isLinked;
  while (!waitingFunctions_.empty() || !waitingVariables_.empty()) {
    for (; !waitingVariables_.empty(); waitingVariables_.pop_front()) {
      const Variable& variable = *waitingVariables_.front();
      Global global = atLine(module_, variable.line, [&] { return lowerVariable(variable); });
      program_.globals[indices_.at(&variable)] = std::move(global);
    }
    for (; !waitingFunctions_.empty(); waitingFunctions_.pop_front()) {
      const Function& function = *waitingFunctions_.front();
      Routine routine = RoutineLowering(*this, function).run();
      program_.routines[indices_.at(&function)] = std::move(routine);
      flushes |= anyInstruction(function, flushesDenormals);
      keepsDenormals |= anyInstruction(function, needsDenormals);
    }
  }
  program_.mayFlushDenormals = flushes && !keepsDenormals;
  return std::move(program_);
}

Program lower(const Module& module, const Options& options) {
  Program program = ModuleLowering(module, options).run();
  applyWarpModel(program, options);
  return program;
}

} // namespace drywave::ptx

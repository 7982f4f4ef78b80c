#include "ptx/analysis.h"
#include "ptx/lowering.h"
#include "ptx/table.h"
#include "support/bits.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace drywave::ptx {
namespace {

constexpr unsigned maxBlockThreads = 1024;
constexpr uint64_t maxLocalBytes = uint64_t{1} << 24;

bool isScalar(const Variable& variable) { return !variable.isArray && variable.vectorLength == 1; }

void checkSize(const Variable& variable) {
  if (variable.size() == 0)
    throw unsupported("{} has no size; only a .extern .shared array may lack one", variable.name);
  if (variable.size() > maxLocalBytes)
    throw unsupported("{} has {} bytes, which is more than a thread may hold", variable.name, variable.size());
}

Local shapeOfMemory(const Variable& variable) {
  checkSize(variable);
  return {.name = variable.name, .blockSize = variable.size(), .alignment = variable.alignment, .isMemory = true};
}

Local shapeOfKernelParameter(const Variable& variable) {
  if (variable.space != Space::Parameter)
    throw invalidInput("a kernel's parameter must be in .param, which {} is not", variable.name);
  if (isScalar(variable) && variable.alignment == variable.size() && variable.size() <= 8)
    return {variable.name, variable.type};
  return shapeOfMemory(variable);
}

std::array<unsigned, 3> blockOf(const Directive& directive) {
  if (directive.values.empty() || directive.values.size() > 3 || std::ranges::count(directive.values, 0) != 0)
    throw invalidInput(".{} takes one to three sizes above zero", directive.name);
  std::array<unsigned, 3> block{1, 1, 1};
  std::ranges::transform(directive.values, block.begin(),
                         [](uint64_t size) { return std::min<uint64_t>(size, maxBlockThreads + 1); });
  return block;
}

/// Puts the function's results into their one block before each return.
void gatherResults(Routine& routine) {
  std::vector<Statement> statements;
  for (Statement& statement : routine.statements) {
    for (size_t i = routine.parameterCount; statement.kind == Statement::Kind::Return && i < *routine.result; ++i)
      statements.push_back(
          {.line = statement.line,
           .expression = fmt::format("store(at<Local>($0, {}), $1)", (i - routine.parameterCount) * resultSlot),
           .inputs = {{Value::Kind::LocalAddress, Type::U32, *routine.result},
                      {Value::Kind::Local, routine.locals[i].type, i}}});
    statements.push_back(std::move(statement));
  }
  routine.statements = std::move(statements);
}

} // namespace

Local shapeOfArgument(const Variable& variable) {
  checkSize(variable);
  if (isScalar(variable))
    return {variable.name, variable.type};
  if (variable.space == Space::Register)
    throw unsupported("{}: a vector register as a parameter is not supported", variable.name);
  const uint64_t size = roundUp(variable.size(), std::min<uint64_t>(variable.alignment, 16));
  if (std::has_single_bit(size) && size <= 8)
    return {variable.name, integerType(size * 8)};
  return {
      .name = variable.name, .blockSize = size, .alignment = std::min<uint64_t>(size & -size, 16), .isMemory = true};
}

Local shapeOfResults(std::span<const Variable> results) {
  for (const Variable& result : results)
    if (shapeOfArgument(result).isBlock())
      throw unsupported("{}: a structure among several results is not supported", result.name);
  return {.name = "results", .blockSize = results.size() * resultSlot, .alignment = resultSlot, .isMemory = true};
}

RoutineLowering::RoutineLowering(ModuleLowering& module, const Function& function)
    : module_(module), function_(function),
      routine_{.name = function.name, .line = function.line, .isKernel = function.isKernel} {
  if (!function.hasBody())
    routine_.linkage = Linkage::External;
  else if (function.isKernel)
    routine_.linkage = Linkage::Visible;
  else if (module.options().isLinked)
    routine_.linkage = function.linkage == Linkage::External ? Linkage::Visible : function.linkage;
  if (module.opensWindows())
    windowRegisters_ = registersIntoWindows(function);
}

Routine RoutineLowering::run() {
  atLine(module_.module(), function_.line, [&] { declareSignature(); });
  for (const Directive& directive : function_.directives)
    atLine(module_.module(), directive.line, [&] { applyDirective(directive); });
  if (!function_.hasBody())
    return std::move(routine_);

  const std::vector<const Label*> labels = declareScopes();
  auto label = labels.begin();
  for (position_ = 0;; ++position_) {
    for (; label != labels.end() && (*label)->position == position_; ++label)
      routine_.statements.push_back(
          {.kind = Statement::Kind::Label, .line = (*label)->line, .labels = {codeLabels_.at(*label)}});
    if (position_ == function_.instructions.size())
      break;
    const Instruction& instruction = function_.instructions[position_];
    atLine(module_.module(), instruction.line, [&] { lowerInstruction(instruction); });
  }

  const Statement* last = routine_.statements.empty() ? nullptr : &routine_.statements.back();
  if (last == nullptr || last->kind != Statement::Kind::Return || last->guard)
    routine_.statements.push_back({.kind = Statement::Kind::Return, .line = last ? last->line : function_.line});
  if (function_.signature.results.size() > 1)
    gatherResults(routine_);
  return std::move(routine_);
}

void RoutineLowering::lowerInstruction(const Instruction& instruction) {
  try {
    Operation operation(*this, instruction);
    Table::instance().lower(operation);
    operation.finish();
  } catch (const Error& error) {
    throw error.within(instruction.name());
  }
}

void RoutineLowering::declare(Names& names, const Variable& variable) {
  if (variable.space == Space::Register ? variable.isArray : variable.range.has_value())
    throw unsupported("{}: only registers may be declared as a range, and they cannot be arrays", variable.name);
  const auto [place, isNew] = (variable.range ? names.ranges : names.variables).try_emplace(variable.name, &variable);
  if (!isNew && variable.name != "_")
    throw invalidInput("{} is already declared on line {}", variable.name, place->second->line);
}

void RoutineLowering::declareSignature() {
  const auto add = [&](const Variable& variable, Local local) {
    declare(signature_, variable);
    locals_[{&variable, variable.name}] = routine_.locals.size();
    routine_.locals.push_back(std::move(local));
  };
  if (!function_.isKernel && module_.exitsFromFunctions())
    state("exitFlag", Type::U32);
  uint64_t offset = 0;
  for (const Variable& parameter : function_.signature.parameters) {
    add(parameter, function_.isKernel ? shapeOfKernelParameter(parameter) : shapeOfArgument(parameter));
    offset = roundUp(offset, parameter.alignment);
    if (function_.isKernel)
      parameterOffsets_[&parameter] = offset;
    offset += parameter.size();
  }
  routine_.parameterCount = routine_.locals.size();

  const std::vector<Variable>& results = function_.signature.results;
  for (const Variable& result : results)
    add(result, shapeOfArgument(result));
  if (results.size() > 1)
    routine_.locals.push_back(shapeOfResults(results));
  if (!results.empty())
    routine_.result = routine_.locals.size() - 1;
}

/// Returns the labels of code, in its order.
std::vector<const Label*> RoutineLowering::declareScopes() {
  std::vector<const Label*> code;
  for (const Scope& scope : function_.scopes) {
    Names& names = scopes_.emplace_back();
    for (const Variable& variable : scope.variables)
      atLine(module_.module(), variable.line, [&] { declare(names, variable); });
    for (const Label& label : scope.labels) {
      if (const auto [place, isNew] = names.labels.try_emplace(label.name, &label); !isNew)
        throw invalidInput("{}: the label {} is already on line {}", module_.module().place(label.line), label.name,
                           place->second->line);
      if (label.kind == Label::Kind::Code) {
        codeLabels_[&label] = routine_.labels.size();
        routine_.labels.push_back(label.name);
        code.push_back(&label);
      }
    }
  }
  std::ranges::sort(code, {}, [&](const Label* label) { return std::pair(label->position, codeLabels_.at(label)); });
  return code;
}

void RoutineLowering::applyDirective(const Directive& directive) {
  if (isOneOf(directive.name, "maxntid|reqntid")) {
    const std::array<unsigned, 3> block = blockOf(directive);
    const unsigned threads = block[0] * block[1] * block[2];
    routine_.maxThreads = std::min(threads, maxBlockThreads);
    if (directive.name == "reqntid" && threads > maxBlockThreads)
      throw invalidInput("a block has {} threads at most", maxBlockThreads);
    if (directive.name == "reqntid")
      routine_.requiredBlock = block;
    return;
  }
  // These budget NVIDIA's registers, which says nothing of how many AMD's need be.
  if (!isOneOf(directive.name, "maxnreg|minnctapersm|maxnctapersm|abi_preserve|abi_preserve_control|noreturn"))
    throw unsupported("the directive .{} is not supported", directive.name);
}

const Variable* RoutineLowering::findIn(const Names& names, std::string_view name) const {
  if (const auto found = names.variables.find(name); found != names.variables.end())
    return found->second->position <= position_ ? found->second : nullptr;
  // %r12 may be the 12th of %r<20>, or the 2nd of %r1<20>.
  constexpr size_t mostDigits = 20;
  const size_t earliest =
      std::max(name.find_last_not_of("0123456789") + 1, std::max(name.size(), mostDigits) - mostDigits);
  for (size_t split = earliest; split < name.size(); ++split) {
    const auto found = names.ranges.find(name.substr(0, split));
    uint64_t number = UINT64_MAX;
    std::from_chars(name.begin() + split, name.end(), number);
    const bool hasLeadingZero = name[split] == '0' && split + 1 < name.size();
    if (found != names.ranges.end() && !hasLeadingZero && number < *found->second->range &&
        found->second->position <= position_)
      return found->second;
  }
  return nullptr;
}

const Variable* RoutineLowering::findVariable(const std::string& name) const {
  for (unsigned scope = function_.instructions[position_].scope;; scope = function_.scopes[scope].parent) {
    if (const Variable* variable = findIn(scopes_[scope], name))
      return variable;
    if (scope == 0)
      break;
  }
  const Variable* parameter = findIn(signature_, name);
  return parameter != nullptr ? parameter : module_.findVariable(name);
}

const Label* RoutineLowering::findLabel(const std::string& name) const {
  for (unsigned scope = function_.instructions[position_].scope;; scope = function_.scopes[scope].parent) {
    if (const auto found = scopes_[scope].labels.find(name); found != scopes_[scope].labels.end())
      return found->second;
    if (scope == 0)
      return nullptr;
  }
}

unsigned RoutineLowering::codeLabel(const std::string& name) const {
  const auto found = codeLabels_.find(findLabel(name));
  if (found == codeLabels_.end())
    throw invalidInput("there is no label {}", name);
  return found->second;
}

size_t RoutineLowering::localOf(const Variable& variable, const std::string& name, unsigned element) {
  const bool isElement = variable.space == Space::Register && variable.vectorLength > 1;
  const std::string fullName = isElement ? name + '.' + "xyzw"[element] : name;
  const auto [place, isNew] = locals_.try_emplace({&variable, fullName}, routine_.locals.size());
  if (isNew)
    routine_.locals.push_back(variable.space == Space::Register    ? Local{fullName, variable.type}
                              : variable.space == Space::Parameter ? shapeOfArgument(variable)
                                                                   : shapeOfMemory(variable));
  return place->second;
}

Value RoutineLowering::state(std::string_view name, Type type) {
  const auto [place, isNew] = locals_.try_emplace({nullptr, std::string(name)}, routine_.locals.size());
  if (isNew)
    routine_.locals.push_back({std::string(name), type});
  return {Value::Kind::Local, type, place->second};
}

std::optional<uint64_t> RoutineLowering::kernelParameterOffset(const Variable& variable) const {
  const auto found = parameterOffsets_.find(&variable);
  return found == parameterOffsets_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace drywave::ptx

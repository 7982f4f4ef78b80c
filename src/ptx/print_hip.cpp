// The HIP back end. A register becomes a variable, and an instruction a statement.
#include "ptx/hip_names.h"
#include "ptx/hip_values.h"
#include "ptx/library.h"
#include "ptx/translate.h"
#include "support/bits.h"
#include "support/text.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

namespace drywave::ptx {
namespace {

using Words = std::vector<std::string>;

constexpr size_t lineWidth = 120;

/// `opening`, then the items with commas between them, on as many lines as they need.
std::string wrapped(std::string opening, const Words& items) {
  std::string text = std::move(opening);
  size_t lineStart = 0;
  for (const std::string& item : items) {
    if (&item != items.data()) {
      const bool fits = text.size() - lineStart + item.size() + 4 <= lineWidth;
      lineStart = fits ? lineStart : text.size() + 2;
      text += fits ? ", " : ",\n      ";
    }
    text += item;
  }
  return text;
}

/// A C++ type's size is a multiple of its alignment, which a block's need not be.
uint64_t typeAlignmentOf(const Local& local) {
  return local.isBlock() ? std::gcd(local.alignment, local.blockSize) : bytesOf(local.type);
}

std::string hipTypeOf(const Local& local) {
  return local.isBlock() ? fmt::format("Bytes<{}, {}>", local.blockSize, typeAlignmentOf(local))
                         : std::string(hipName(local.type));
}

void checkParameterBlock(const Program& program, const Routine& kernel) {
  uint64_t offset = 0;
  for (const Local& parameter : std::span(kernel.locals).first(kernel.parameterCount)) {
    const uint64_t start = roundUp(offset, typeAlignmentOf(parameter));
    if (start % parameter.alignment != 0)
      throw unsupported("{}:{}: HIP cannot give {} an alignment of {} with its size", program.fileName, kernel.line,
                        parameter.name, parameter.alignment);
    offset = start + (parameter.isBlock() ? parameter.blockSize : bytesOf(parameter.type));
  }
}

/// Newer compilers keep floats in untyped registers. Those that are mostly used as floats are declared as such.
std::vector<Local> withFloatsTyped(const Routine& routine) {
  std::vector<Local> locals = routine.locals;
  std::vector<int> votes(locals.size());
  std::vector<Type> floats(locals.size());
  for (const Statement& statement : routine.statements) {
    for (const auto* values : {&statement.inputs, &statement.results}) {
      for (const Value& value : *values) {
        if (value.kind != Value::Kind::Local || isUntyped(value.type))
          continue;
        const bool isFloat = isNativeFloat(value.type) && bitsOf(value.type) == bitsOf(locals[value.index].type);
        votes[value.index] += isFloat ? 1 : -1;
        if (isFloat)
          floats[value.index] = value.type;
      }
    }
  }
  for (size_t i = routine.parameterCount; i < locals.size(); ++i)
    if (votes[i] > 0 && isUntyped(locals[i].type) && i != routine.result)
      locals[i].type = floats[i];
  return locals;
}

/// The identifiers of a module's variables and functions.
struct ModuleNames {
  explicit ModuleNames(const Program& program) {
    for (const Routine& routine : program.routines)
      routines.push_back(scope.add(routine.name));
    for (const Global& global : program.globals)
      globals.push_back(scope.add(global.name));
  }

  const std::string& of(const Value& address) const {
    return (address.kind == Value::Kind::FunctionAddress ? routines : globals)[address.index];
  }

  HipNames scope;
  Words routines, globals;
};

std::string_view linkagePrefix(Linkage linkage) {
  return linkage == Linkage::Internal ? "static " : linkage == Linkage::Weak ? "__attribute__((weak)) " : "";
}

/// The symbol keeps PTX's name, whatever the identifier has become.
std::string symbolLabel(const std::string& name, Linkage linkage) {
  return linkage == Linkage::Internal ? "" : fmt::format(" __asm__(\"{}\")", name);
}

class HipRoutinePrinter {
public:
  HipRoutinePrinter(const Program& program, const ModuleNames& module, size_t index)
      : program_(program), module_(module), routine_(program.routines[index]), name_(module.routines[index]),
        locals_(withFloatsTyped(routine_)) {
    HipNames names(&module.scope), labels;
    for (const Local& local : locals_) {
      const bool repeatsRoutine = local.name.starts_with(routine_.name + "_param");
      names_.push_back(names.add(std::string_view(local.name).substr(repeatsRoutine ? routine_.name.size() : 0)));
    }
    for (const std::string& label : routine_.labels)
      labels_.push_back(labels.add(label));
    if (routine_.isKernel)
      checkParameterBlock(program, routine_);
  }

  std::string declaration() const { return signature() + symbolLabel(routine_.name, routine_.linkage) + ";\n"; }

  std::string definition() const {
    std::string text = signature() + " {\n" + localDeclarations();
    for (const Statement& statement : routine_.statements) {
      if (statement.kind == Statement::Kind::Label)
        text += fmt::format("\n{}:\n", labels_[statement.labels[0]]);
      else if (statement.guard)
        text += fmt::format("  if ({}{}) {}\n", statement.guardIsNegated ? "!" : "", read(*statement.guard),
                            print(statement));
      else
        text += fmt::format("  {}\n", print(statement));
    }
    return text + "}\n";
  }

private:
  std::string signature() const {
    Words parameters(routine_.parameterCount);
    for (size_t i = 0; i < parameters.size(); ++i)
      parameters[i] = hipTypeOf(locals_[i]) + ' ' + names_[i];
    const std::string limit = routine_.maxThreads == Routine().maxThreads
                                  ? ""
                                  : fmt::format("__attribute__((amdgpu_flat_work_group_size({}, {})))\n",
                                                routine_.requiredBlock ? routine_.maxThreads : 1, routine_.maxThreads);
    const std::string opening =
        fmt::format("{}{} {} {}(", linkagePrefix(routine_.linkage), routine_.isKernel ? "__global__" : "__device__",
                    routine_.result ? hipTypeOf(locals_[*routine_.result]) : "void", name_);
    return (routine_.isKernel ? limit : "") + wrapped(opening, parameters) + ')';
  }

  std::string localDeclarations() const {
    std::map<std::string, Words> byType;
    for (size_t i = routine_.parameterCount; i < locals_.size(); ++i) {
      const Local& local = locals_[i];
      const bool isOveraligned = local.isBlock() && typeAlignmentOf(local) < local.alignment;
      const std::string prefix = isOveraligned ? fmt::format("alignas({}) ", local.alignment) : "";
      byType[prefix + hipTypeOf(local)].push_back(names_[i] + (local.isMemory ? "" : "{}"));
    }
    std::string text;
    for (const auto& [type, names] : byType)
      text += wrapped("  " + type + ' ', names) + ";\n";
    return text.empty() ? text : text + '\n';
  }

  bool isBlock(const Value& value) const { return value.kind == Value::Kind::Local && locals_[value.index].isBlock(); }
  std::string typeOfValue(const Value& value) const {
    return isBlock(value) ? hipTypeOf(locals_[value.index]) : std::string(hipName(value.type));
  }

  std::string read(const Value& value) const {
    const auto address = [&](Space space, const std::string& name) {
      return hipRead(fmt::format("addressOf<{}>({})", hipName(space), name), Type::U64, value.type);
    };
    switch (value.kind) {
    case Value::Kind::Local:
      return isBlock(value) ? names_[value.index] : hipRead(names_[value.index], locals_[value.index].type, value.type);
    case Value::Kind::LocalAddress:
      return address(Space::Local, names_[value.index]);
    case Value::Kind::GlobalAddress:
      return address(program_.globals[value.index].space, module_.of(value));
    case Value::Kind::FunctionAddress:
      return fmt::format("{}(&{})", hipName(value.type), module_.of(value));
    default:
      return hipConstant(value.type, value.index);
    }
  }

  std::string write(const Value& result, const std::string& expression) const {
    if (result.kind == Value::Kind::Discarded)
      return fmt::format("(void)({});", expression);
    return fmt::format("{} = {};", names_[result.index],
                       isBlock(result) ? expression : hipWritten(expression, result.type, locals_[result.index].type));
  }

  std::string assign(const std::vector<Value>& results, const std::string& expression) const {
    if (results.size() <= 1)
      return results.empty() ? expression + ';' : write(results[0], expression);
    Words parts;
    std::string writes;
    for (const Value& result : results) {
      parts.push_back(fmt::format("_{}", parts.size()));
      if (result.kind != Value::Kind::Discarded)
        writes += write(result, parts.back()) + ' ';
    }
    return fmt::format("{{ auto [{}] = {}; {}}}", join(parts), expression, writes);
  }

  std::string call(const Statement& statement) const {
    const Value& callee = statement.inputs[0];
    Words arguments, types;
    for (const Value& argument : std::span(statement.inputs).subspan(1)) {
      arguments.push_back(read(argument));
      types.push_back(typeOfValue(argument));
    }
    const std::string function =
        callee.kind == Value::Kind::FunctionAddress
            ? module_.of(callee)
            : fmt::format("(({} (*)({})){})", statement.results.empty() ? "void" : typeOfValue(statement.results[0]),
                          join(types), read(callee));
    return assign(statement.results, fmt::format("{}({})", function, join(arguments)));
  }

  std::string choose(const Statement& statement) const {
    std::string text = fmt::format("switch ({}) {{\n", read(statement.inputs[0]));
    for (size_t i = 0; i < statement.labels.size(); ++i)
      text += fmt::format("  case {}: goto {};\n", i, labels_[statement.labels[i]]);
    return text + "  default: trap();\n  }";
  }

  std::string print(const Statement& statement) const {
    switch (statement.kind) {
    case Statement::Kind::Jump:
      return fmt::format("goto {};", labels_[statement.labels[0]]);
    case Statement::Kind::Switch:
      return choose(statement);
    case Statement::Kind::Call:
      return call(statement);
    case Statement::Kind::Return:
      return routine_.result ? fmt::format("return {};", names_[*routine_.result]) : "return;";
    default:
      break;
    }
    // A move between two floats need not pass through the instruction's untyped bits.
    if (statement.expression == "$0" && statement.results.size() == 1 &&
        statement.inputs[0].type == statement.results[0].type && statement.results[0].kind == Value::Kind::Local) {
      Value from = statement.inputs[0], to = statement.results[0];
      if (const Type stored = locals_[to.index].type;
          bitsOf(stored) == bitsOf(to.type) && from.kind <= Value::Kind::Local)
        from.type = to.type = stored;
      return write(to, read(from));
    }
    return assign(statement.results,
                  substituteInputs(statement.expression, [&](size_t i) { return read(statement.inputs[i]); }));
  }

  const Program& program_;
  const ModuleNames& module_;
  const Routine& routine_;
  const std::string& name_;
  std::vector<Local> locals_;
  Words names_, labels_;
};

class GlobalPrinter {
public:
  GlobalPrinter(const Program& program, const ModuleNames& module, size_t index)
      : module_(module), global_(program.globals[index]), name_(module.globals[index]),
        element_(holdsPointers()                                            ? Type::U64
                 : bitsOf(global_.type) > 64 || global_.type == Type::F16x2 ? Type::U32
                                                                            : global_.type) {
    const auto isMisplaced = [](const Global::Pointer& pointer) { return pointer.offset % 8 != 0; };
    if (holdsPointers() && (global_.size % 8 != 0 || std::ranges::any_of(global_.pointers, isMisplaced)))
      throw unsupported("{}: {} starts with an unaligned pointer, which has no translation to HIP", program.fileName,
                        global_.name);
  }

  bool holdsPointers() const { return !global_.pointers.empty(); }
  /// What others may point at before it is defined.
  std::string declaration() const { return "extern " + declarator() + ";\n"; }

  std::string definition() const {
    if (global_.linkage == Linkage::External)
      return declaration();
    const std::string head = std::string(linkagePrefix(global_.linkage)) + declarator();
    return global_.contents.empty() ? head + ";\n" : wrapped(head + " = {", initialValues()) + "};\n";
  }

private:
  std::string declarator() const {
    const std::string_view space = global_.space == Space::Shared     ? "__shared__"
                                   : global_.space == Space::Constant ? "__constant__"
                                                                      : "__device__";
    return fmt::format(
        "{} {}{} {}[{}]{}", space,
        global_.alignment > bytesOf(element_) ? fmt::format("__attribute__((aligned({}))) ", global_.alignment) : "",
        holdsPointers() ? "void*" : hipName(element_), name_,
        global_.size == 0 ? "" : std::to_string(global_.size / bytesOf(element_)),
        global_.space == Space::Shared ? "" : symbolLabel(global_.name, global_.linkage));
  }

  Words initialValues() const {
    Words values;
    auto pointer = global_.pointers.begin();
    for (size_t offset = 0; offset < global_.contents.size(); offset += bytesOf(element_)) {
      uint64_t bits = 0;
      std::memcpy(&bits, &global_.contents[offset],
                  std::min<size_t>(bytesOf(element_), global_.contents.size() - offset));
      if (pointer == global_.pointers.end() || pointer->offset != offset) {
        values.push_back((holdsPointers() ? "(void*)" : "") + hipInitialValue(element_, bits));
        continue;
      }
      values.push_back(pointer->addend == 0
                           ? "(void*)" + module_.of(pointer->target)
                           : fmt::format("(U8*){} + {}", module_.of(pointer->target), pointer->addend));
      ++pointer;
    }
    return values;
  }

  const ModuleNames& module_;
  const Global& global_;
  const std::string& name_;
  Type element_;
};

} // namespace

std::string printHip(const Program& program) {
  const ModuleNames names(program);
  std::string declarations, plainGlobals, pointerDeclarations, pointerGlobals, definitions;
  for (size_t i = 0; i < program.globals.size(); ++i) {
    const GlobalPrinter printer(program, names, i);
    (printer.holdsPointers() ? pointerGlobals : plainGlobals) += printer.definition();
    if (printer.holdsPointers() && program.globals[i].linkage != Linkage::Internal)
      pointerDeclarations += printer.declaration();
  }
  for (size_t i = 0; i < program.routines.size(); ++i) {
    const HipRoutinePrinter printer(program, names, i);
    const Routine& routine = program.routines[i];
    if (!routine.isKernel)
      declarations += printer.declaration();
    if (routine.linkage != Linkage::External)
      definitions += '\n' + (routine.isKernel ? printer.declaration() : "") + printer.definition();
  }

  const std::string flushing =
      "// It runs faster, with the same results, under -fgpu-flush-denormals-to-zero -DPTX_FLUSHED.\n";
  const std::string code =
      "// The module.\n" + declarations + plainGlobals + pointerDeclarations + pointerGlobals + definitions;
  std::string fileName = split(program.fileName, '/').back();
  std::erase_if(fileName, [](unsigned char letter) { return letter < ' '; });
  return fmt::format("// {}, translated from PTX by drywave. The module follows the functions that it calls.\n{}\n{}",
                     fileName, program.mayFlushDenormals ? flushing : "", withLibrary(code, program.definitions));
}

} // namespace drywave::ptx

// A routine as LLVM IR. Each local is an alloca, which LLVM turns into SSA values itself.
#include "ptx/llvm_module.h"
#include "support/text.h"

namespace drywave::ptx {
namespace {

using Words = std::vector<std::string>;

/// LLVM's scheduler and its merging of accesses take time that grows with the square of a block's length.
constexpr size_t statementsBetweenCuts = 512;

std::string typeOf(const Local& local) {
  if (!local.isBlock())
    return std::string(llvmName(local.type));
  const unsigned word = local.blockSize % 4 == 0 ? 4 : 1;
  return fmt::format("[{} x i{}]", local.blockSize / word, word * 8);
}

uint64_t alignmentOf(const Local& local) { return local.isBlock() ? local.alignment : bytesOf(local.type); }

class RoutinePrinter {
public:
  RoutinePrinter(LlvmModulePrinter& module, const Routine& routine) : module_(module), routine_(routine) {}

  std::string print() {
    if (routine_.linkage == Linkage::External)
      return fmt::format("\ndeclare hidden {} #0\n", signature());

    description_ = module_.describe(routine_);
    locate(routine_.line);
    declareLocals();
    for (const Statement& statement : routine_.statements) {
      locate(statement.line);
      if ((&statement - routine_.statements.data() + 1) % statementsBetweenCuts == 0)
        cut();
      if (statement.guard)
        printGuarded(statement);
      else
        printStatement(statement);
    }
    emit("unreachable");
    return fmt::format("\ndefine {} {} #0{}{} {{\n{}{}}}\n", llvmLinkage(routine_.linkage), signature(),
                       kernelAttributes(), description_.empty() ? "" : " !dbg " + description_, allocas_, body_);
  }

private:
  std::string resultType() const { return routine_.result ? typeOf(routine_.locals[*routine_.result]) : "void"; }
  /// The routine reads such a parameter from the block that holds them all.
  bool staysInParameterBlock(size_t index) const {
    return routine_.isKernel && index < routine_.parameterCount && routine_.locals[index].isBlock();
  }

  std::string signature() const {
    Words parameters;
    for (size_t i = 0; i < routine_.parameterCount; ++i) {
      const Local& local = routine_.locals[i];
      const std::string type = staysInParameterBlock(i) ? fmt::format("ptr addrspace(4) byref([{} x i8]) align {}",
                                                                      local.blockSize, local.alignment)
                                                        : typeOf(local);
      parameters.push_back(fmt::format("{} {}", type, parameterName(i)));
    }
    return fmt::format("{}{} {}({})", routine_.isKernel ? "amdgpu_kernel " : "", resultType(),
                       module_.symbolOf(routine_), join(parameters));
  }

  /// A kernel's metadata shows it. The names that this printer makes up all have a dot, which PTX's cannot.
  std::string parameterName(size_t index) const {
    const std::string& name = routine_.locals[index].name;
    return routine_.isKernel && name != "_" ? fmt::format("%\"{}\"", name) : fmt::format("%p.{}", index);
  }

  std::string kernelAttributes() const {
    if (!routine_.isKernel)
      return {};
    const auto& block = routine_.requiredBlock;
    std::string text =
        fmt::format(R"( "amdgpu-flat-work-group-size"="{},{}")", block ? routine_.maxThreads : 1, routine_.maxThreads);
    if (block)
      text += fmt::format(" !reqd_work_group_size !{{i32 {}, i32 {}, i32 {}}}", (*block)[0], (*block)[1], (*block)[2]);
    return text;
  }

  void declareLocals() {
    for (size_t i = 0; i < routine_.locals.size(); ++i) {
      const Local& local = routine_.locals[i];
      if (staysInParameterBlock(i))
        continue;
      allocas_ += fmt::format("  %l.{} = alloca {}, align {}, addrspace(5)\n", i, typeOf(local), alignmentOf(local));
      if (i < routine_.parameterCount || !local.isMemory)
        store(i, i < routine_.parameterCount ? parameterName(i) : "zeroinitializer");
    }
  }

  void locate(unsigned line) {
    if (!description_.empty())
      location_ = fmt::format(", !dbg !DILocation(line: {}, scope: {})", line, description_);
  }

  void emit(std::string_view instruction) { body_ += fmt::format("  {}{}\n", instruction, location_); }
  std::string newName() { return fmt::format("t.{}", names_++); }
  std::string compute(std::string_view instruction) {
    std::string name = '%' + newName();
    emit(fmt::format("{} = {}", name, instruction));
    return name;
  }
  void startBlock(std::string_view name) { body_ += fmt::format("{}:\n", name); }
  /// What follows a jump has a block, though nothing may reach it.
  void endBlock(std::string_view terminator) {
    emit(terminator);
    startBlock(newName());
  }

  std::string load(size_t index) {
    const Local& local = routine_.locals[index];
    return compute(fmt::format("load {}, ptr addrspace(5) %l.{}, align {}", typeOf(local), index, alignmentOf(local)));
  }
  void store(size_t index, std::string_view value) {
    const Local& local = routine_.locals[index];
    emit(fmt::format("store {} {}, ptr addrspace(5) %l.{}, align {}", typeOf(local), value, index, alignmentOf(local)));
  }

  std::string convert(std::string value, Type from, Type to, bool withSign) {
    const auto cast = [&](std::string_view how, Type next) {
      if (llvmName(from) != llvmName(next))
        value = compute(fmt::format("{} {} {} to {}", how, llvmName(from), value, llvmName(next)));
      from = next;
    };
    if (bitsOf(from) != bitsOf(to)) {
      cast("bitcast", integerType(bitsOf(from)));
      cast(bitsOf(to) < bitsOf(from) ? "trunc" : withSign ? "sext" : "zext", integerType(bitsOf(to)));
    }
    cast("bitcast", to);
    return value;
  }

  bool isBlock(const Value& value) const {
    return value.kind == Value::Kind::Local && routine_.locals[value.index].isBlock();
  }
  std::string typeOfValue(const Value& value) const {
    return isBlock(value) ? typeOf(routine_.locals[value.index]) : std::string(llvmName(value.type));
  }

  std::string read(const Value& value) {
    switch (value.kind) {
    case Value::Kind::Local:
      return isBlock(value) ? load(value.index)
                            : convert(load(value.index), routine_.locals[value.index].type, value.type, false);
    case Value::Kind::LocalAddress:
      return compute(fmt::format("ptrtoint ptr addrspace(5) %l.{} to {}", value.index, llvmName(value.type)));
    case Value::Kind::GlobalAddress:
    case Value::Kind::FunctionAddress:
      return compute(fmt::format("ptrtoint {} to {}", module_.pointerTo(value), llvmName(value.type)));
    default:
      return isNativeFloat(value.type)
                 ? fmt::format("bitcast (i{} {} to {})", bitsOf(value.type), value.index, llvmName(value.type))
                 : std::to_string(value.index);
    }
  }

  void write(const Value& result, const std::string& value) {
    if (result.kind != Value::Kind::Local)
      return;
    const Type stored = routine_.locals[result.index].type;
    store(result.index, isBlock(result) ? value : convert(value, result.type, stored, isSigned(result.type)));
  }

  void call(std::string_view callee, std::span<const Value> inputs, std::span<const Value> results) {
    Words arguments, places;
    for (const Value& input : inputs)
      arguments.push_back(typeOfValue(input) + ' ' + read(input));
    if (results.size() == 1)
      return write(results[0],
                   compute(fmt::format("call {} {}({}) convergent", typeOfValue(results[0]), callee, join(arguments))));

    for (const Value& result : results) {
      places.push_back('%' + newName());
      allocas_ += fmt::format("  {} = alloca {}, addrspace(5)\n", places.back(), typeInMemory(result));
      arguments.push_back("ptr addrspace(5) " + places.back());
    }
    emit(fmt::format("call void {}({}) convergent", callee, join(arguments)));
    for (size_t i = 0; i < results.size(); ++i) {
      const std::string value =
          compute(fmt::format("load {}, ptr addrspace(5) {}", typeInMemory(results[i]), places[i]));
      write(results[i], results[i].type == Type::Pred ? convert(value, Type::U8, Type::Pred, false) : value);
    }
  }

  static std::string_view typeInMemory(const Value& value) {
    return llvmName(value.type == Type::Pred ? Type::U8 : value.type);
  }

  /// Ends what either of them looks at in one piece, and leaves no instruction.
  void cut() {
    emit(R"(call void asm sideeffect "", ""() nounwind memory(inaccessiblemem: readwrite))");
    emit("call void @llvm.amdgcn.sched.barrier(i32 0)");
  }

  void printSwitch(const Statement& statement) {
    std::string cases;
    for (size_t i = 0; i < statement.labels.size(); ++i)
      cases += fmt::format(" i32 {}, label %label.{}", i, statement.labels[i]);
    const std::string index = read(statement.inputs[0]), otherwise = newName();
    emit(fmt::format("switch i32 {}, label %{} [{} ]", index, otherwise, cases));
    startBlock(otherwise);
    call(module_.operationFor({.expression = "trap()"}), {}, {});
    endBlock("unreachable");
  }

  void printGuarded(const Statement& statement) {
    const std::string condition = read(*statement.guard), taken = newName(), skipped = newName();
    emit(fmt::format("br i1 {}, label %{}, label %{}", condition, statement.guardIsNegated ? skipped : taken,
                     statement.guardIsNegated ? taken : skipped));
    startBlock(taken);
    printStatement(statement);
    emit("br label %" + skipped);
    startBlock(skipped);
  }

  void printStatement(const Statement& statement) {
    const std::vector<Value>&inputs = statement.inputs, &results = statement.results;
    switch (statement.kind) {
    case Statement::Kind::Label:
      emit(fmt::format("br label %label.{}", statement.labels[0]));
      return startBlock(fmt::format("label.{}", statement.labels[0]));
    case Statement::Kind::Evaluate:
      if (statement.expression == "$0" && results.size() == 1 && llvmName(inputs[0].type) == llvmName(results[0].type))
        return write(results[0], read(inputs[0]));
      return call(module_.operationFor(statement), inputs, results);
    case Statement::Kind::Jump:
      return endBlock(fmt::format("br label %label.{}", statement.labels[0]));
    case Statement::Kind::Switch:
      return printSwitch(statement);
    case Statement::Kind::Call:
      return call(inputs[0].kind == Value::Kind::FunctionAddress
                      ? module_.symbolOf(module_.program().routines[inputs[0].index])
                      : compute(fmt::format("inttoptr i64 {} to ptr", read(inputs[0]))),
                  std::span(inputs).subspan(1), results);
    case Statement::Kind::Return:
      return endBlock(routine_.result ? fmt::format("ret {} {}", resultType(), load(*routine_.result)) : "ret void");
    }
  }

  LlvmModulePrinter& module_;
  const Routine& routine_;
  std::string allocas_, body_;
  std::string description_, location_;
  size_t names_ = 0;
};

} // namespace

std::string printLlvmRoutine(LlvmModulePrinter& module, const Routine& routine) {
  return RoutinePrinter(module, routine).print();
}

} // namespace drywave::ptx

// Branches, calls and ends.
#include "ptx/lowering.h"
#include "ptx/table.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::ptx {
namespace {

using Kind = Operand::Kind;

const std::string& nameIn(const Operand& operand) {
  if (operand.kind != Kind::Name || operand.prefix != 0 || operand.bits != 0 || !operand.component.empty())
    throw invalidInput("a name is needed where another kind of operand stands");
  return operand.name;
}

/// A register or a constant, where a statement takes no expression.
Value plainValue(Operation& op, const Operand& operand, Type type) {
  if (operand.isConstant())
    return {Value::Kind::Constant, type, operand.bitsAs(type)};
  nameIn(operand);
  return op.destination(operand, type);
}

// .uni promises that all of a warp goes one way. The compiler finds that out for itself, and for a whole wave.
void branch(Operation& op) {
  op.take("uni");
  op.append({.kind = Statement::Kind::Jump, .labels = {op.lowering().codeLabel(nameIn(op.operand(0)))}});
}

void branchByIndex(Operation& op) {
  op.requireOne("idx");
  op.take("uni");
  Statement statement{.kind = Statement::Kind::Switch, .inputs = {plainValue(op, op.operand(0), Type::U32)}};
  const Label* list = op.lowering().findLabel(nameIn(op.operand(1)));
  if (list == nullptr || list->kind != Label::Kind::BranchTargets)
    throw invalidInput("{} is not a .branchtargets list", op.operand(1).name);
  for (const std::string& target : list->targets)
    statement.labels.push_back(op.lowering().codeLabel(target));
  op.append(std::move(statement));
}

void returnToCaller(Operation& op) {
  op.take("uni");
  op.append({.kind = Statement::Kind::Return});
}

/// The local address of the flag that says that this thread has exited.
Value exitFlag(Operation& op) {
  if (!op.routine().isKernel)
    return op.state("exitFlag", Type::U32);
  return {Value::Kind::LocalAddress, Type::U32, op.state("hasExited", Type::U32).index};
}

/// The instruction that ends a program would end the whole wave, so a thread returns through all its callers.
void exitThread(Operation& op) {
  if (!op.routine().isKernel)
    op.perform(fmt::format("store(at<Local>({}), 1u)", op.input(exitFlag(op))));
  op.append({.kind = Statement::Kind::Return});
}

/// It needs no guard: a call that was skipped has set no flag.
void returnIfExited(Operation& op) {
  const Value hasExited = op.state("calleeExited", Type::Pred);
  const unsigned line = op.instruction().line;
  op.routine().statements.push_back(
      {.line = line, .expression = "load<U32>(at<Local>($0)) != 0", .inputs = {exitFlag(op)}, .results = {hasExited}});
  op.routine().statements.push_back({.kind = Statement::Kind::Return, .line = line, .guard = hasExited});
}

/// An argument or a result, as the type that the callee declares.
Value argumentFor(Operation& op, const Operand& operand, const Variable& declared) {
  const Local formal = shapeOfArgument(declared);
  const Variable* variable = operand.kind == Kind::Name ? op.lowering().findVariable(operand.name) : nullptr;
  if (variable == nullptr || variable->space != Space::Parameter) {
    if (formal.isBlock())
      throw invalidInput("a .param variable of {} bytes is needed", declared.size());
    return plainValue(op, operand, formal.type);
  }
  const size_t index = op.lowering().localOf(*variable, nameIn(operand));
  const Local& actual = op.routine().locals[index];
  if (actual.blockSize != formal.blockSize || bitsOf(actual.type) != bitsOf(formal.type))
    throw invalidInput("{} has {} bytes, but {} are needed", variable->name, variable->size(), declared.size());
  if (actual.isBlock() && op.lowering().kernelParameterOffset(*variable))
    throw unsupported("passing on the kernel's own parameter {} is not supported", variable->name);
  return {Value::Kind::Local, formal.type, index};
}

std::vector<Value> argumentsFor(Operation& op, const Operand* list, std::span<const Variable> declared,
                                std::string_view what) {
  const std::span<const Operand> operands = list != nullptr ? list->elements : std::span<const Operand>();
  if (operands.size() != declared.size())
    throw invalidInput("the function has {} {}, but the call has {}", declared.size(), what, operands.size());
  std::vector<Value> values(operands.size());
  for (size_t i = 0; i < operands.size(); ++i)
    values[i] = argumentFor(op, operands[i], declared[i]);
  return values;
}

/// That of a prototype, or of the first function in a list or a table.
const Signature& signatureOfTargets(Operation& op, const std::string& name) {
  const Label* label = op.lowering().findLabel(name);
  if (label != nullptr && label->kind == Label::Kind::Prototype)
    return label->prototype;
  const Variable* table = op.lowering().findVariable(name);
  const Function* first = nullptr;
  if (label != nullptr && label->kind == Label::Kind::CallTargets && !label->targets.empty())
    first = op.lowering().module().findFunction(label->targets.front());
  else if (table != nullptr && !table->addresses.empty())
    first = op.lowering().module().findFunction(table->addresses.front().name);
  if (first == nullptr)
    throw invalidInput("{} is not a .callprototype, or a list or table of functions", name);
  return first->signature;
}

/// CUDA's driver supplies these functions. Returns false for any other.
bool callSystem(Operation& op, const Function& function, const Statement& call) {
  struct SystemCall {
    std::string_view name, replacement;
    size_t parameters;
  };
  constexpr auto calls = std::to_array<SystemCall>({{"vprintf", "printFormatted", 2},
                                                    {"__assertfail", "failAssertion", 5},
                                                    {"malloc", "allocate", 1},
                                                    {"free", "release", 1}});
  const auto* found = std::ranges::find(calls, function.name, &SystemCall::name);
  if (function.hasBody() || found == calls.end())
    return false;

  const auto isInteger64OrLess = [&](const Value& value) {
    const bool isBlock = value.kind == Value::Kind::Local && op.routine().locals[value.index].isBlock();
    return isInteger(value.type) && bitsOf(value.type) <= 64 && !isBlock;
  };
  const bool hasResult = isOneOf(function.name, "vprintf|malloc");
  if (call.inputs.size() != found->parameters || call.results.size() > size_t{hasResult} ||
      !std::ranges::all_of(call.inputs, isInteger64OrLess) || !std::ranges::all_of(call.results, isInteger64OrLess))
    throw invalidInput("{} is not declared as CUDA's function of that name is", function.name);
  std::vector<std::string> arguments(call.inputs.size());
  std::ranges::transform(call.inputs, arguments.begin(), [&](const Value& value) { return op.input(value); });
  op.assign(call.results, fmt::format("{}({})", found->replacement, join(arguments)));
  return true;
}

void appendCall(Operation& op, Statement call, const Signature& signature) {
  if (call.results.size() <= 1)
    return op.append(std::move(call));
  const size_t block = op.routine().locals.size();
  op.routine().locals.push_back(shapeOfResults(signature.results));
  const std::vector<Value> results = std::exchange(call.results, {{Value::Kind::Local, Type::B8, block}});
  op.append(std::move(call));
  for (size_t i = 0; i < results.size(); ++i)
    op.assign(results[i], fmt::format("load<{}>(at<Local>({}, {}))", hipName(results[i].type),
                                      op.input({Value::Kind::LocalAddress, Type::U32, block}), i * resultSlot));
}

void call(Operation& op) {
  op.take("uni");
  size_t next = 0;
  const auto takeList = [&] {
    return next < op.operandCount() && op.instruction().operands[next].kind == Kind::List ? &op.operand(next++)
                                                                                          : nullptr;
  };
  const Operand* results = takeList();
  const Operand& target = op.operand(next++);
  const Operand* arguments = takeList();

  ModuleLowering& module = op.lowering().module();
  const bool isIndirect = op.lowering().findVariable(nameIn(target)) != nullptr;
  const Function* function = isIndirect ? nullptr : module.findFunction(target.name);
  if (!isIndirect && (function == nullptr || function->isKernel))
    throw invalidInput("{} is not a device function", target.name);
  const Signature& signature = isIndirect ? signatureOfTargets(op, nameIn(op.operand(next))) : function->signature;

  Statement statement{.kind = Statement::Kind::Call,
                      .inputs = argumentsFor(op, arguments, signature.parameters, "parameters"),
                      .results = argumentsFor(op, results, signature.results, "results")};
  if (std::ranges::count(statement.results, Value::Kind::Constant, &Value::kind) != 0)
    throw invalidInput("a result must go to a register or a .param variable");
  if (!isIndirect && callSystem(op, *function, statement))
    return;
  if (module.exitsFromFunctions())
    statement.inputs.insert(statement.inputs.begin(), exitFlag(op));
  statement.inputs.insert(statement.inputs.begin(),
                          isIndirect ? plainValue(op, target, Type::U64) : module.addressOf(*function));
  appendCall(op, std::move(statement), signature);
  if (module.exitsFromFunctions())
    returnIfExited(op);
}

} // namespace

void addControlFlow(Table& table) {
  table.add("bra", branch);
  table.add("brx", branchByIndex);
  table.add("call", call);
  table.add("ret", returnToCaller);
  table.add("exit", exitThread);
  table.add("trap", "", "trap()");
  table.add("brkpt", "", "__builtin_debugtrap()");
  // The event is for NVIDIA's profilers alone.
  table.add("pmevent", [](Operation& op) {
    op.take("mask");
    op.integer(0);
  });
  // A sleep may be as short as it likes.
  table.add("nanosleep u32", "= T", "__builtin_amdgcn_s_sleep(1)");
}

} // namespace drywave::ptx

// mov, and the instructions about addresses.
#include "ptx/lowering.h"
#include "ptx/table.h"
#include "support/text.h"

namespace drywave::ptx {
namespace {

/// How many elements an operand has, as {a, b} or as a vector register; zero for a scalar.
size_t lengthOf(Operation& op, const Operand& operand) {
  if (operand.kind == Operand::Kind::Vector)
    return operand.elements.size();
  const Variable* variable = operand.component.empty() ? op.lowering().findVariable(operand.name) : nullptr;
  const bool isVector = variable != nullptr && variable->space == Space::Register && variable->vectorLength > 1;
  return isVector ? variable->vectorLength : 0;
}

Type partOf(Type whole, size_t parts) {
  if (!isUntyped(whole) || (parts != 1 && parts != 2 && parts != 4) || bitsOf(whole) / parts < 8)
    throw invalidInput("a .{} value cannot have {} parts", nameOf(whole), parts);
  return *findType(fmt::format("b{}", bitsOf(whole) / parts));
}

void move(Operation& op) {
  const unsigned length = op.takeVectorLength();
  const Type type = op.requireType("pred|b16|b32|b64|b128|u16|u32|u64|s16|s32|s64|f32|f64");
  const Operand &to = op.operand(0), &from = op.operand(1);
  if (length > 1)
    return op.assign(op.destinations(to, type, length), op.vectorSource(from, type, length));

  if (const size_t parts = lengthOf(op, to); parts > 1) {
    const Type part = partOf(type, parts);
    return op.assign(op.destinations(to, part, parts),
                     fmt::format("as<Vector<{}, {}>>({})", hipName(part), parts, op.source(from, type)));
  }
  const Value result = op.destinations(to, type, 1).front();
  if (const size_t parts = lengthOf(op, from); parts > 1)
    return op.assign(result,
                     fmt::format("as<{}>({})", hipName(type), op.vectorSource(from, partOf(type, parts), parts)));
  op.assign(result, op.sources(from, type, 1).front());
}

constexpr std::string_view windows = "global|const|shared|shared::cta|local|param|param::entry";

/// A kernel's parameters lie in constant memory, and a device function's in local memory.
Space takeWindow(Operation& op) {
  const Space space = *findSpace(op.requireOne(windows));
  return space == Space::Parameter ? Space::Constant : space;
}

void convertAddress(Operation& op) {
  const bool leavesGeneric = op.take("to");
  const Space space = takeWindow(op);
  if (op.requireType("u32|u64") == Type::U32)
    throw unsupported("32-bit generic addresses are not supported");
  const Value result = op.destination(0, Type::U64);
  const std::string address = op.source(1, Type::U64);
  if (space == Space::Global || space == Space::Constant)
    op.assign(result, address);
  else
    op.assign(result, fmt::format("{}<{}>({})", leavesGeneric ? "fromGeneric" : "toGeneric", hipName(space), address));
}

/// Constant memory is a part of global memory here, so it is told by the variables that lie in it.
std::string isConstantAddress(Operation& op, const std::string& address) {
  std::vector<std::string> tests;
  ModuleLowering& module = op.lowering().module();
  for (const Variable& variable : module.module().variables)
    if (variable.space == Space::Constant && variable.linkage != Linkage::External)
      tests.push_back(fmt::format("{} - {} < {}", address, op.input(module.addressOf(variable)), variable.size()));
  return tests.empty() ? "false" : join(tests, " || ");
}

void testSpace(Operation& op) {
  const Space space = *findSpace(op.requireOne(windows));
  const Value result = op.destination(0, Type::Pred);
  const std::string address = op.source(1, Type::U64);
  if (space == Space::Shared || space == Space::Local)
    return op.assign(result, fmt::format("isIn<{}>({})", hipName(space), address));
  if (space == Space::Constant)
    return op.assign(result, isConstantAddress(op, address));
  if (space == Space::Global)
    return op.assign(result, fmt::format("isIn<Global>({}) && !({})", address, isConstantAddress(op, address)));

  const std::vector<Variable>& parameters = op.lowering().function().signature.parameters;
  if (!op.routine().isKernel)
    throw unsupported("this is supported only in a kernel");
  const uint64_t size =
      parameters.empty() ? 0 : *op.lowering().kernelParameterOffset(parameters.back()) + parameters.back().size();
  op.assign(result, fmt::format("{} - kernelParameters() < {}", address, size));
}

} // namespace

void addMoves(Table& table) {
  table.add("mov", move);
  table.add("cvta", convertAddress);
  table.add("isspacep", testSpace);
}

void addSpecialRegisters(Table& table) {
  for (const auto& [name, function] : {std::pair{"%tid", "threadIndex"}, std::pair{"%ntid", "blockSize"},
                                       std::pair{"%ctaid", "blockIndex"}, std::pair{"%nctaid", "gridSize"}}) {
    for (const std::string_view axis : {"x", "y", "z"})
      table.addSpecialRegister(fmt::format("{}.{}", name, axis), Type::U32,
                               fmt::format("{}<{}>()", function, enumerator(axis)));
    table.addSpecialRegister(fmt::format("{}.w", name), Type::U32, "0u");
  }
  table.addSpecialRegister("%smid", Type::U32, "processorId()");
  table.addSpecialRegister("%nsmid", Type::U32, "processorIds");
  table.addSpecialRegister("%clock", Type::U32, "U32(cycles())");
  table.addSpecialRegister("%clock_hi", Type::U32, "U32(cycles() >> 32)");
  table.addSpecialRegister("%clock64", Type::U64, "cycles()");
  table.addSpecialRegister("%globaltimer", Type::U64, "nanoseconds()");
  table.addSpecialRegister("%globaltimer_lo", Type::U32, "U32(nanoseconds())");
  table.addSpecialRegister("%globaltimer_hi", Type::U32, "U32(nanoseconds() >> 32)");
  table.addSpecialRegister("%total_smem_size", Type::U32, "sharedBytes()");
  table.addSpecialRegister("%dynamic_smem_size", Type::U32, "dynamicSharedBytes()");
}

} // namespace drywave::ptx

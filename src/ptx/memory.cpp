// Loads, stores, atomics and fences. Their functions are in share/ptx/memory.h.
#include "ptx/lowering.h"
#include "ptx/table.h"

namespace drywave::ptx {
namespace {

constexpr std::string_view accessTypes = "b8|b16|b32|b64|b128|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64";
constexpr std::string_view scopes = "cta|gpu|sys";

/// These say what NVIDIA's caches had best keep or fetch. PTX gives them no effect on any result.
void takeCacheHints(Operation& op, size_t policyOperand) {
  op.take("L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate");
  op.take("L2::64B|L2::128B|L2::256B");
  if (op.take("L2::cache_hint") && op.operandCount() > policyOperand)
    op.source(policyOperand, Type::B64);
}

/// What a load or a store is made of.
struct Access {
  Access(Operation& op, std::string_view spaces)
      : space(op.takeSpace(spaces)), length(op.takeVectorLength()), type(op.requireType(accessTypes)) {
    if (length * bytesOf(type) > 16)
      throw unsupported("an access of more than 16 bytes is not supported: it is newer than sm_89");
  }

  std::string typeName() const {
    return length == 1 ? std::string(hipName(type)) : fmt::format("Vector<{}, {}>", hipName(type), length);
  }

  Space space;
  unsigned length;
  Type type;
};

/// The template arguments of an access that other threads may observe, or nothing for a plain one.
std::string takeOrdering(Operation& op, std::string_view orders) {
  op.take("weak");
  const bool isDevice = op.take("mmio");
  const std::string_view order = op.takeOne(orders);
  if (!order.empty() && !isDevice)
    return fmt::format("{}, {}", enumerator(order), enumerator(op.requireOne(scopes)));
  if (isDevice)
    op.requireOne("sys");
  return isDevice || op.take("volatile|cv|wt") ? "Volatile" : "";
}

/// A parameter that is one scalar is kept as a register. This is that register, if the access starts at it.
std::optional<Value> scalarParameter(Operation& op, const Operand& operand, const Access& access, bool mayBePart) {
  if (access.space != Space::Parameter || access.length != 1 || operand.kind != Operand::Kind::Address ||
      operand.elements.size() != 1 || operand.elements[0].kind != Operand::Kind::Name || operand.elements[0].bits != 0)
    return std::nullopt;
  const Variable* variable = op.lowering().findVariable(operand.elements[0].name);
  if (variable == nullptr || variable->space != Space::Parameter)
    return std::nullopt;
  const size_t index = op.lowering().localOf(*variable, variable->name);
  const Local& local = op.routine().locals[index];
  const bool fits = mayBePart ? bitsOf(access.type) <= bitsOf(local.type) : bitsOf(access.type) == bitsOf(local.type);
  return fits && !local.isBlock() ? std::optional(Value{Value::Kind::Local, access.type, index}) : std::nullopt;
}

void load(Operation& op) {
  const bool isUniform = op.instruction().opcode == "ldu";
  const Access access(op,
                      isUniform ? "global" : "global|const|shared|shared::cta|local|param|param::entry|param::func");
  const bool isReadOnly = isUniform || (access.space == Space::Global && op.take("nc"));
  std::string ordering = isReadOnly ? "" : takeOrdering(op, "relaxed|acquire");
  // PTX calls .cg a hint, but programs count on it to pass the first-level cache and see what other blocks wrote.
  if (!isUniform && op.takeOne("ca|cg|cs|lu") == "cg" && !isReadOnly && ordering.empty())
    ordering = "Relaxed, Gpu";
  takeCacheHints(op, 2);

  const std::vector<Value> results = op.destinations(op.operand(0), access.type, access.length, Fit::OrWider);
  if (const std::optional<Value> parameter = scalarParameter(op, op.operand(1), access, true))
    return op.assign(results, op.input(*parameter));
  Address address = op.address(op.operand(1), access.space);
  if (isReadOnly && address.space == Space::Global)
    address.space = Space::Constant;
  if (ordering.empty() || address.space == Space::Local || address.space == Space::Constant)
    op.assign(results, fmt::format("load<{}>({})", access.typeName(), address.pointer()));
  else
    op.assign(results, fmt::format("loadOrdered<{}, {}>({})", access.typeName(), ordering, address.pointer()));
}

void store(Operation& op) {
  const Access access(op, "global|shared|shared::cta|local|param|param::func");
  const std::string ordering = takeOrdering(op, "relaxed|release");
  op.take("wb|cg|cs");
  takeCacheHints(op, 2);

  const std::string value = access.length == 1
                                ? op.sources(op.operand(1), access.type, 1, Fit::OrWider).front()
                                : op.vectorSource(op.operand(1), access.type, access.length, Fit::OrWider);
  const Address address = op.address(op.operand(0), access.space);
  if (address.space == Space::Constant)
    throw invalidInput("constant memory and a kernel's parameters cannot be written");
  if (const std::optional<Value> parameter = scalarParameter(op, op.operand(0), access, false))
    op.assign(*parameter, value);
  else if (ordering.empty() || address.space == Space::Local)
    op.perform(fmt::format("store({}, {})", address.pointer(), value));
  else
    op.perform(fmt::format("storeOrdered<{}>({}, {})", ordering, address.pointer(), value));
}

std::string_view typesOfAtomic(std::string_view action, bool keepsDenormals) {
  if (action == "add")
    return keepsDenormals ? "f16|f16x2" : "u32|s32|u64|s64|f32|f64";
  if (isOneOf(action, "min|max"))
    return "u32|s32|u64|s64";
  return isOneOf(action, "inc|dec") ? "u32" : action == "cas" ? "b16|b32|b64" : "b32|b64";
}

/// atom, and red, which is the same without a result.
void atomic(Operation& op) {
  const bool hasResult = op.instruction().opcode == "atom";
  const std::string_view order = op.takeOne(hasResult ? "relaxed|acquire|release|acq_rel" : "relaxed|release");
  const std::string_view scope = op.takeOne(scopes);
  const Space space = op.takeSpace("global|shared|shared::cta");
  const std::string_view action =
      op.requireOne(hasResult ? "and|or|xor|add|inc|dec|min|max|exch|cas" : "and|or|xor|add|inc|dec|min|max");
  const Type type = op.requireType(typesOfAtomic(action, action == "add" && op.take("noftz")));
  if (op.takeVectorLength() != 1)
    throw unsupported("atomics on vectors are not supported: they are newer than sm_89");

  size_t next = 0;
  const std::vector<Value> results = hasResult ? std::vector{op.destination(next++, type)} : std::vector<Value>{};
  const Address address = op.address(op.operand(next++), space);
  if (address.space == Space::Constant || address.space == Space::Local)
    throw invalidInput("atomics work on global and shared memory only");
  std::string operands = op.source(next++, type);
  if (action == "cas")
    operands += ", " + op.source(next++, type);
  takeCacheHints(op, next);
  op.assign(results,
            fmt::format("atom{}<{}, {}>({}, {})", enumerator(action), order.empty() ? "Relaxed" : enumerator(order),
                        address.space == Space::Shared ? "Cta"
                        : scope.empty()                ? "Gpu"
                                                       : enumerator(scope),
                        address.pointer(), operands));
}

/// An instruction that only advises the caches. It is checked, and does nothing.
void advise(Operation& op, std::string_view spaces, std::string_view levels, bool hasSize) {
  op.requireOne(levels);
  op.address(op.operand(0), op.takeSpace(spaces));
  if (hasSize)
    op.integer(1);
}

void createPolicy(Operation& op) {
  const std::string_view kind = op.requireOne("range|fractional|cvt");
  op.requireOne(kind == "cvt" ? "L2" : "L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged");
  op.take("L2::evict_first|L2::evict_unchanged");
  if (kind == "range") {
    op.address(op.operand(1), op.takeSpace("global"));
    op.source(2, Type::U32);
    op.source(3, Type::U32);
  } else if (kind == "cvt" || op.operandCount() > 1) {
    op.source(1, kind == "cvt" ? Type::B64 : Type::F32);
  }
  op.assign(op.destination(0, op.requireType("b64")), "0");
}

} // namespace

void addMemoryInstructions(Table& table) {
  table.add("ld", load);
  table.add("ldu", load);
  table.add("st", store);
  table.add("atom", atomic);
  table.add("red", atomic);

  table.add("fence sc cta|gpu|sys", "", "fence<Sequential, $M>()");
  table.add("fence cta|gpu|sys", "", "fence<AcqRel, $M>()");
  table.add("fence acq_rel cta|gpu|sys", "", "fence<AcqRel, $M>()");
  table.add("fence acquire cta|gpu|sys", "", "fence<Acquire, $M>()");
  table.add("fence release cta|gpu|sys", "", "fence<Release, $M>()");
  table.add("fence proxy alias", "", "fence<Sequential, Sys>()");
  table.add("membar cta|sys", "", "fence<Sequential, $M>()");
  table.add("membar gl", "", "fence<Sequential, Gpu>()");
  table.add("membar proxy alias", "", "fence<Sequential, Sys>()");

  table.add("prefetch",
            [](Operation& op) { advise(op, "global|local", "L1|L2|L2::evict_last|L2::evict_normal", false); });
  table.add("prefetchu", [](Operation& op) { advise(op, "", "L1", false); });
  table.add("applypriority", [](Operation& op) { advise(op, "global", "L2::evict_normal", true); });
  table.add("discard", [](Operation& op) { advise(op, "global", "L2", true); });
  table.add("createpolicy", createPolicy);
}

} // namespace drywave::ptx

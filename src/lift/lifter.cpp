// The course of one instruction: its modifiers, its accesses to memory, and where control goes next.

#include "lift/lifter.h"

#include "lift/table.h"

namespace drywave::lift {

using ir::Op, ir::Type;

namespace {

/// MODE has one rounding and one denormal field for f32, and one of each for f16 and f64 together.
void applyMode(ir::Builder& builder, uint32_t mode) {
  for (ir::FloatMode& each : builder.modes) {
    const uint32_t fields = mode >> (each.format == ir::Format::F32 ? 0 : 2);
    each.rounding = static_cast<ir::Rounding>(fields & 3);
    each.flushInputs = (fields >> 4 & 1) == 0;
    each.flushResult = (fields >> 5 & 1) == 0;
  }
}

bool isSkipped(const isa::Instruction& instruction, State state, const target::Target& target) {
  return (state.mode & State::skipsVectors) != 0 && target.generation == target::Generation::Gfx9 &&
         instruction.encoding >= isa::Encoding::Vop1;
}

} // namespace

Error at(const isa::Instruction& instruction, const Error& error) {
  return {error.kind(), fmt::format("{}: `{}` at {:#x}", error.what(), instruction.text, instruction.address)};
}

Lifter::Lifter(ir::Builder& builder, const Machine& machine, State state)
    : builder_(&builder), machine_(&machine), flow_{.state = state} {}

Flow Lifter::lift(const isa::Instruction& instruction) {
  flow_ = {.state = flow_.state};
  if (isSkipped(instruction, flow_.state, target()))
    return flow_;
  exec_ = ir::none;
  writes_.clear();
  builder_->address = static_cast<uint32_t>(instruction.address);
  applyMode(*builder_, flow_.state.mode);
  try {
    liftHalf(instruction);
    if (instruction.partner)
      liftHalf(*instruction.partner);
  } catch (const Error& error) {
    throw at(instruction, error);
  }
  for (const Write& write : writes_)
    commit(write);
  return flow_;
}

void Lifter::liftHalf(const isa::Instruction& instruction) {
  const Entry* entry = Table::instance().find(instruction.mnemonic);
  if (entry == nullptr)
    throw unsupported("{} is not implemented", instruction.mnemonic);
  instruction_ = &instruction;
  modifiersRead_ = 0;
  entry->semantics(*this);
  for (unsigned i = 0; i < instruction.modifiers.size(); ++i)
    if ((modifiersRead_ >> i & 1) == 0)
      throw unsupported("the modifier {} of {} is not implemented", instruction.modifiers[i].name,
                        instruction.mnemonic);
}

const isa::Operand& Lifter::operand(unsigned index) const {
  if (index >= operandCount())
    throw unsupported("{} with {} operands is not implemented", instruction_->mnemonic, operandCount());
  return instruction_->operands[index];
}

const isa::Modifier* Lifter::findModifier(std::string_view name) {
  for (unsigned i = 0; i < instruction_->modifiers.size(); ++i)
    if (instruction_->modifiers[i].name == name) {
      modifiersRead_ |= uint64_t{1} << i;
      return &instruction_->modifiers[i];
    }
  return nullptr;
}

std::optional<int64_t> Lifter::modifier(std::string_view name) {
  const isa::Modifier* found = findModifier(name);
  return found ? std::optional(found->value) : std::nullopt;
}

std::string_view Lifter::word(std::string_view name) {
  const isa::Modifier* found = findModifier(name);
  return found ? found->word : std::string_view();
}

ir::Operands Lifter::accessOperands(Mask lanes, ir::Handle address, U32::Arg room) {
  return {lanes.value, builder_->constant(Type::B64, 0), address.value,
          builder_->constant((*builder_)[address.value].type, 0), room.in(builder_)};
}

Dwords Lifter::load(ir::Access access, Mask lanes, ir::Handle address, U32::Arg room) {
  const ir::Value whole =
      builder_->add(Op::Load, Type::None, accessOperands(lanes, address, room), immediateOf(access));
  Dwords dwords;
  for (unsigned i = 0; i < access.dwords(); ++i)
    dwords.push_back(ir::make<U32>(builder_, Op::Part, {whole}, i));
  return dwords;
}

void Lifter::store(ir::Access access, Mask lanes, ir::Handle address, std::span<const U32> dwords, U32::Arg room) {
  ir::Operands operands = accessOperands(lanes, address, room);
  for (U32 dword : dwords.first(access.dwords()))
    operands.push_back(dword.value);
  builder_->add(Op::Store, Type::None, std::move(operands), immediateOf(access));
}

U64 Lifter::atomic(ir::Access access, Mask lanes, ir::Handle address, U64 data, U64::Arg second) {
  ir::Operands operands = accessOperands(lanes, address, ~0U);
  const bool wide = access.bytes == 8;
  for (U64 each : {data, U64{{builder_, second.in(builder_)}}})
    operands.push_back(wide ? each.value : low(each).value);
  if (wide)
    return ir::make<U64>(builder_, Op::Atomic, std::move(operands), immediateOf(access));
  return widen(ir::make<U32>(builder_, Op::Atomic, std::move(operands), immediateOf(access)));
}

void Lifter::branch(Bool condition, uint64_t address) {
  flow_.op = Op::Branch;
  flow_.operand = condition.value;
  flow_.target = address;
}

void Lifter::exit(U64 absoluteAddress) {
  flow_.op = Op::Exit;
  flow_.operand = absoluteAddress.value;
  writes_.push_back({{.number = ir::Register::State}, constant<U64>(std::bit_cast<uint64_t>(flow_.state)).value});
}

void Lifter::setMode(U32 mode) {
  exit(absolute(instruction_->next()));
  writes_.back().value = pack(mode, std::bit_cast<uint64_t>(flow_.state) >> 32).value;
}

void Lifter::stopIf(Bool condition, const Error& error) {
  if (builder_->region().isConstant(condition.value, 0))
    return;
  std::vector<Error>& errors = builder_->region().errors;
  builder_->add(Op::StopIf, Type::None, {condition.value}, errors.size());
  errors.push_back(at(*instruction_, error));
}

} // namespace drywave::lift

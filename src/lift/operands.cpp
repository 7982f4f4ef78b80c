// How a Lifter reads and writes registers and constants.

#include "lift/lifter.h"

namespace drywave::lift {

using ir::Op, ir::Register, ir::Type;
using isa::Special;
using Kind = isa::Operand::Kind;

namespace {

/// The bits of an inline constant such as 0.5. Integer instructions get those of a float.
uint64_t inlineFloatBits(const isa::Operand& operand, Reading reading) {
  const auto number = std::bit_cast<double>(operand.value);
  switch (reading) {
  case Reading::F16:
    return encodeFloat(number, ir::Format::F16);
  case Reading::Bf16:
    return encodeFloat(number, ir::Format::F32) >> 16;
  case Reading::B16:
  case Reading::B32:
    return encodeFloat(number, ir::Format::F32);
  default:
    return operand.value;
  }
}

/// The first of the scalar file's registers that a name stands for.
std::optional<uint16_t> storedAs(Special special) {
  switch (special) {
  case Special::Vcc:
    return Register::VccLow;
  case Special::VccHi:
    return Register::VccHigh;
  case Special::FlatScratch:
    return Register::FlatScratchLow;
  case Special::FlatScratchHi:
    return Register::FlatScratchHigh;
  case Special::XnackMask:
    return Register::XnackMaskLow;
  case Special::XnackMaskHi:
    return Register::XnackMaskHigh;
  case Special::M0:
    return Register::M0;
  default:
    return std::nullopt;
  }
}

bool isSpecial(const isa::Operand& operand, Special special) {
  return operand.kind == Kind::Special && operand.special == special;
}

constexpr Register execRegister{.number = Register::Exec}, sccRegister{.number = Register::Scc};

} // namespace

isa::Operand Lifter::special(Special which, unsigned dwords) {
  return {.kind = Kind::Special, .special = which, .dwords = static_cast<uint8_t>(dwords)};
}

Register Lifter::place(const isa::Operand& operand, unsigned dword) const {
  const object::KernelDescriptor& descriptor = machine_->descriptor;
  const unsigned index = operand.index + dword;
  auto within = [&](std::string_view file, unsigned count, unsigned first) {
    if (index >= count)
      throw Error(
          ErrorKind::KernelFault,
          fmt::format("{}{} is past the {} registers that the kernel's descriptor asks for", file, index, count));
    return static_cast<uint16_t>(first + index);
  };
  switch (operand.kind) {
  case Kind::Sgpr:
    return {.number = within("s", std::min<unsigned>(descriptor.sgprs, Register::VccLow), 0)};
  case Kind::Ttmp:
    return {.number = within("ttmp", Register::M0 - Register::Ttmp0, Register::Ttmp0)};
  case Kind::Vgpr:
    return {Register::File::Vector, within("v", machine_->nameableVgprs(), 0)};
  case Kind::AccVgpr:
    return {Register::File::Vector, within("a", descriptor.accVgprs, descriptor.vgprs)};
  default:
    if (auto first = storedAs(operand.special); first && operand.kind == Kind::Special && dword < 2)
      return {.number = static_cast<uint16_t>(*first + dword)};
    throw unsupported("an operand of this kind is not implemented here");
  }
}

Register Lifter::indexedPlace(const isa::Operand& operand, unsigned dword) const {
  if (operand.kind != Kind::Sgpr && operand.kind != Kind::Vgpr && operand.kind != Kind::AccVgpr)
    throw unsupported("indexing an operand of this kind is not implemented");
  Register first = place(operand, dword);
  const unsigned end = operand.kind == Kind::Sgpr   ? Register::VccLow
                       : operand.kind == Kind::Vgpr ? machine_->nameableVgprs()
                                                    : machine_->vectorRegisters();
  first.reach = end - first.number;
  return first;
}

ir::Value Lifter::get(Register place, Type type, ir::Value index) {
  return builder_->add(Op::GetRegister, type, index == ir::none ? ir::Operands{} : ir::Operands{index},
                       immediateOf(place));
}

U32 Lifter::read(const isa::Operand& operand, Reading reading, unsigned dword) {
  switch (operand.kind) {
  case Kind::InlineFloat:
    return constant(inlineFloatBits(operand, reading));
  case Kind::InlineInteger:
  case Kind::Literal:
  case Kind::Literal64:
  case Kind::Immediate:
    return constant(operand.value);
  case Kind::Off:
    return constant(0);
  case Kind::Special:
    return readSpecial(operand, dword);
  default:
    return {{builder_, get(place(operand, dword), Type::B32)}};
  }
}

U32 Lifter::readSpecial(const isa::Operand& operand, unsigned dword) {
  auto halfOf = [&](uint64_t bits) { return constant(bits >> 32 * dword); };
  // Read as one dword, an aperture gives its high half, the only one that says anything.
  auto aperture = [&](uint64_t address) { return operand.dwords == 1 ? constant(address >> 32) : halfOf(address); };
  const bool isScratchBase = operand.special == Special::FlatScratch || operand.special == Special::FlatScratchHi;
  if (isScratchBase && target().has(target::Feature::ArchitectedFlatScratch)) {
    const U64 base = ir::input(*builder_, ir::Input::ScratchAddress);
    return operand.special == Special::FlatScratch && dword == 0 ? low(base) : high(base);
  }
  switch (operand.special) {
  case Special::Exec:
    return dword == 0 ? low(exec().bits()) : high(exec().bits());
  case Special::ExecHi:
    return high(exec().bits());
  case Special::Null:
    return constant(0);
  case Special::Scc:
    return select<U32>(scc(), dword == 0, 0);
  case Special::Vccz:
    return select<U32>(vcc().empty(), dword == 0, 0);
  case Special::Execz:
    return select<U32>(exec().empty(), dword == 0, 0);
  case Special::SharedBase:
    return aperture(ir::ldsAperture);
  case Special::SharedLimit:
    return aperture(ir::ldsAperture + 0xffff'ffff);
  case Special::PrivateBase:
    return aperture(ir::scratchAperture);
  case Special::PrivateLimit:
    return aperture(ir::scratchAperture + 0xffff'ffff);
  case Special::FlatScratchBaseLo:
    return halfOf(ir::scratchAperture);
  case Special::FlatScratchBaseHi:
    return constant(ir::scratchAperture >> 32);
  default:
    return {{builder_, get(place(operand, dword), Type::B32)}};
  }
}

U64 Lifter::read64(const isa::Operand& operand, Reading reading) {
  const auto word = static_cast<uint32_t>(operand.value);
  switch (operand.kind) {
  case Kind::InlineFloat:
  case Kind::InlineInteger:
  case Kind::Literal64:
  case Kind::Immediate:
    return constant<U64>(operand.value);
  case Kind::Literal:
    return reading == Reading::F64   ? constant<U64>(uint64_t{word} << 32)
           : reading == Reading::I64 ? constant<U64>(static_cast<int32_t>(word))
                                     : constant<U64>(word);
  default:
    isa::Operand pair = operand;
    pair.dwords = 2;
    const U32 lowHalf = read(pair);
    return pack(lowHalf, read(pair, Reading::B32, 1));
  }
}

Dwords Lifter::readDwords(const isa::Operand& operand) {
  Dwords dwords;
  for (unsigned i = 0; i < operand.dwords; ++i)
    dwords.push_back(read(operand, Reading::B32, i));
  return dwords;
}

Mask Lifter::readMask(const isa::Operand& operand) {
  return {{builder_, waveSize() == 64 ? read64(operand).value : read(operand).value}};
}

U32 Lifter::readIndexed(const isa::Operand& operand, U32 index, unsigned dword) {
  return {{builder_, get(indexedPlace(operand, dword), Type::B32, index.value)}};
}

void Lifter::write(const isa::Operand& operand, std::span<const U32> dwords, std::optional<Mask> lanes) {
  if (isSpecial(operand, Special::Null) || operand.kind == Kind::Off)
    return;
  if (isSpecial(operand, Special::Exec) && dwords.size() == 2)
    return setExec(Mask::fromBits(pack(dwords[0], dwords[1])));
  if (isSpecial(operand, Special::Exec) || isSpecial(operand, Special::ExecHi))
    return writeExecHalf(operand.special == Special::ExecHi, dwords[0]);
  const ir::Value mask = !operand.isVector() ? ir::none : lanes ? lanes->value : exec().value;
  for (unsigned i = 0; i < dwords.size(); ++i)
    writes_.push_back({place(operand, i), dwords[i].value, mask});
}

void Lifter::write(const isa::Operand& operand, U32 value, std::optional<Mask> lanes) {
  write(operand, std::array{value}, lanes);
}

void Lifter::write(const isa::Operand& operand, U64 value, std::optional<Mask> lanes) {
  write(operand, std::array{low(value), high(value)}, lanes);
}

void Lifter::writeMask(const isa::Operand& operand, Mask mask) {
  if (waveSize() == 64)
    write(operand, U64{mask});
  else
    write(operand, U32{mask});
}

void Lifter::writeIndexed(const isa::Operand& operand, U32 index, U32 value, unsigned dword,
                          std::optional<Mask> lanes) {
  const ir::Value mask = !operand.isVector() ? ir::none : lanes ? lanes->value : exec().value;
  writes_.push_back({indexedPlace(operand, dword), value.value, mask, index.value});
}

std::optional<U32> Lifter::registerIndex(const isa::Operand& operand, unsigned role) {
  if (operand.kind != Kind::Vgpr || (state().indexedRoles >> role & 1) == 0)
    return std::nullopt;
  return m0() & 0xff;
}

void Lifter::writeExecHalf(bool highHalf, U32 value) {
  const U64 old = exec().bits();
  setExec(Mask::fromBits(highHalf ? pack(low(old), value) : pack(value, high(old))));
}

void Lifter::commit(const Write& write) {
  ir::Operands operands{write.value};
  if (write.lanes != ir::none)
    operands[0] =
        builder_->add(Op::Merge, Type::B32, {write.lanes, write.value, get(write.place, Type::B32, write.index)});
  if (write.index != ir::none)
    operands.push_back(write.index);
  builder_->add(Op::SetRegister, Type::None, std::move(operands), immediateOf(write.place));
}

Mask Lifter::exec() {
  if (exec_ == ir::none)
    exec_ = get(execRegister, builder_->region().maskType());
  return {{builder_, exec_}};
}

void Lifter::setExec(Mask mask) { writes_.push_back({execRegister, mask.value}); }
Bool Lifter::scc() { return {{builder_, get(sccRegister, Type::B1)}}; }
void Lifter::setScc(Bool value) { writes_.push_back({sccRegister, value.value}); }

} // namespace drywave::lift

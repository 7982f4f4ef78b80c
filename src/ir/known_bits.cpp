#include "ir/known_bits.h"

namespace drywave::ir {
namespace {

/// The bits of any multiple of 2^zeros that is at most `largest`.
uint64_t bitsUpTo(__uint128_t largest, int zeros) {
  if (largest == 0 || zeros >= 64)
    return 0;
  const uint64_t reach = largest >> 64 != 0 ? ~0ULL : ~0ULL >> std::countl_zero(static_cast<uint64_t>(largest));
  return reach & ~0ULL << zeros;
}

uint64_t unmaskedBits(const Builder& builder, const Node& node) {
  auto bits = [&](unsigned index) { return builder.possibleBits(node[index]); };
  auto count = [&] { return builder[node[1]].immediate % bitsOf(node.type); };
  auto hasConstantCount = [&] { return builder.region().isConstant(node[1]); };

  switch (node.op) {
  case Op::Constant:
    return node.immediate;
  case Op::LaneId:
    return builder.region().waveSize - 1;
  case Op::Add:
    return bitsUpTo(__uint128_t{bits(0)} + bits(1), std::countr_zero(bits(0) | bits(1)));
  case Op::Mul:
    return bitsUpTo(__uint128_t{bits(0)} * bits(1), std::countr_zero(bits(0)) + std::countr_zero(bits(1)));
  case Op::And:
    return bits(0) & bits(1);
  case Op::Or:
  case Op::Xor:
  case Op::MinS:
  case Op::MaxU:
  case Op::MaxS:
    return bits(0) | bits(1);
  case Op::MinU:
    return bitsUpTo(std::min(bits(0), bits(1)), 0);
  case Op::Shl:
    return hasConstantCount() ? bits(0) << count() : ~0ULL;
  case Op::ShrU:
    return hasConstantCount() ? bits(0) >> count() : bitsUpTo(bits(0), 0);
  case Op::Select:
  case Op::Merge:
    return bits(1) | bits(2);
  case Op::ExtendU:
  case Op::Low:
  case Op::ReadLane:
  case Op::Shuffle:
    return bits(0);
  case Op::High:
    return bits(0) >> 32;
  case Op::Pack:
    return bits(1) << 32 | bits(0);
  case Op::PopCount:
  case Op::LeadingZeros:
  case Op::TrailingZeros:
    return 127;
  case Op::Ballot:
    return bits(1);
  case Op::Part: {
    const Node& whole = builder[node[0]];
    return whole.op == Op::Load && whole.as<Access>().bytes < 4 ? (1U << 8 * whole.as<Access>().bytes) - 1 : ~0ULL;
  }
  case Op::FToU32:
  case Op::FToS32:
    return ~0ULL;
  default:
    return isFloat(node.op) && node.mode.format == Format::F16 ? 0xffff : ~0ULL;
  }
}

} // namespace

uint64_t possibleBitsOf(const Builder& builder, const Node& node) {
  return unmaskedBits(builder, node) & allOnes(node.type);
}

} // namespace drywave::ir

#include "lift/memory/atomics.h"

namespace drywave::lift::memory {
namespace {

using enum ir::AtomicOp;

constexpr AtomicShape integers[] = {
    {"swap swap_b32", 4, Swap},
    {"swap_x2 swap_b64", 8, Swap},
    {"cmpswap cmpswap_b32", 4, CompareSwap},
    {"cmpswap_x2 cmpswap_b64", 8, CompareSwap},
    {"add add_u32", 4, Add},
    {"add_x2 add_u64", 8, Add},
    {"sub sub_u32", 4, Subtract},
    {"sub_x2 sub_u64", 8, Subtract},
    {"smin min_i32", 4, MinSigned},
    {"smin_x2 min_i64", 8, MinSigned},
    {"umin min_u32", 4, MinUnsigned},
    {"umin_x2 min_u64", 8, MinUnsigned},
    {"smax max_i32", 4, MaxSigned},
    {"smax_x2 max_i64", 8, MaxSigned},
    {"umax max_u32", 4, MaxUnsigned},
    {"umax_x2 max_u64", 8, MaxUnsigned},
    {"and and_b32", 4, And},
    {"and_x2 and_b64", 8, And},
    {"or or_b32", 4, Or},
    {"or_x2 or_b64", 8, Or},
    {"xor xor_b32", 4, Xor},
    {"xor_x2 xor_b64", 8, Xor},
    {"inc inc_u32", 4, Increment},
    {"inc_x2 inc_u64", 8, Increment},
    {"dec dec_u32", 4, Decrement},
    {"dec_x2 dec_u64", 8, Decrement},
};

constexpr AtomicShape others[] = {
    {"sub_clamp_u32", 4, SubtractClamped},
    {"cond_sub_u32", 4, SubtractIfFits},
    {"add_f32", 4, FloatAdd},
    {"add_f64", 8, FloatAdd},
    {"fmin min_f32 min_num_f32", 4, FloatMin},
    {"fmin_x2 min_f64 min_num_f64", 8, FloatMin},
    {"fmax max_f32 max_num_f32", 4, FloatMax},
    {"fmax_x2 max_f64 max_num_f64", 8, FloatMax},
    {"fcmpswap cmpswap_f32", 4, FloatCompareSwap},
    {"fcmpswap_x2", 8, FloatCompareSwap},
    {"pk_add_f16", 4, PackedHalfAdd},
    {"pk_add_bf16", 4, PackedBfloatAdd},
};

} // namespace

std::span<const AtomicShape> integerAtomics() { return integers; }

std::vector<AtomicShape> vectorAtomics() {
  std::vector<AtomicShape> shapes(std::begin(integers), std::end(integers));
  shapes.insert(shapes.end(), std::begin(others), std::end(others));
  return shapes;
}

U64 readAtomicData(Lifter& lifter, const isa::Operand& operand, unsigned bytes, unsigned first) {
  const U32 lowHalf = lifter.read(operand, Reading::B32, first);
  return bytes == 8 ? pack(lowHalf, lifter.read(operand, Reading::B32, first + 1)) : widen(lowHalf);
}

void writeAtomicResult(Lifter& lifter, isa::Operand destination, unsigned bytes, U64 old) {
  // A compare-and-swap may name twice as many registers as it fills.
  destination.dwords = bytes / 4;
  if (bytes == 8)
    lifter.write(destination, old);
  else
    lifter.write(destination, low(old));
}

U64 performAtomic(Lifter& lifter, ir::Access access, Mask lanes, U64 address, const isa::Operand& data) {
  if (access.atomic == FloatAdd && access.bytes == 4 && lifter.target().has(target::Feature::FlushingAtomicAdd))
    access.atomic = FloatAddFlushed;
  const U64 first = readAtomicData(lifter, data, access.bytes);
  if (access.atomic != CompareSwap && access.atomic != FloatCompareSwap)
    return lifter.atomic(access, lanes, address, first);
  return lifter.atomic(access, lanes, address, first, readAtomicData(lifter, data, access.bytes, access.dwords()));
}

} // namespace drywave::lift::memory

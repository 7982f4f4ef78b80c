// Instructions made for video and textures: sums of absolute differences, byte averages and cube-map coordinates.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

U32 distance(U32 a, U32 b) { return max(a, b) - min(a, b); }

/// A masked sum leaves out the fields that are zero in `reference`.
U32 sumOfDistances(U32 a, U32 reference, unsigned width, bool masked = false) {
  U32 sum = ir::constant<U32>(*a.builder, 0);
  for (unsigned offset = 0; offset < 32; offset += width) {
    U32 x = field(a, offset, width), y = field(reference, offset, width);
    sum = sum + (masked ? select(y == 0, 0, distance(x, y)) : distance(x, y));
  }
  return sum;
}

U32 accumulate(VectorAlu& alu, U32 sum, U32 total) { return alu.clamps() ? addSaturating(sum, total) : sum + total; }

/// The quad forms slide a window of four bytes over the first source.
U32 windowSum(U64 bytes, unsigned position, U32 reference, bool masked) {
  return sumOfDistances(low(bytes >> position * 8), reference, 8, masked);
}

template <bool Masked>
U64 quadSumsInHalves(VectorAlu& alu, U64 bytes, U32 reference, U64 totals) {
  auto at = [&](unsigned i) {
    U32 total = windowSum(bytes, i, reference, Masked) + (low(totals >> i * 16) & 0xffff);
    return alu.clamps() ? min(total, UINT16_MAX) : total;
  };
  return pack(packHalves(at(0), at(1)), packHalves(at(2), at(3)));
}

void quadSumsInDwords(Lifter& lifter) {
  VectorAlu alu(lifter);
  Dwords totals;
  for (unsigned i = 0; i < 4; ++i)
    totals.push_back(
        accumulate(alu, windowSum(alu.source<U64>(0), i, alu.source<U32>(1), true), alu.sourceDword(2, i)));
  alu.writeDwords(totals);
}

/// The mean of each pair of bytes, rounded up where the byte of `roundUp` is odd.
U32 averageBytes(U32 a, U32 b, U32 roundUp) {
  U32 unlike = a ^ b;
  return (a & b) + ((unlike >> 1) & 0x7f7f7f7f) + (unlike & roundUp & 0x01010101);
}

/// The choice for the longest axis of a direction. Ties go to the later axis.
F32 byMajorAxis(F32 x, F32 y, F32 z, F32 forX, F32 forY, F32 forZ) {
  return flushedByMode(select((abs(z) >= abs(x)) & (abs(z) >= abs(y)), forZ, select(abs(y) >= abs(x), forY, forX)));
}

F32 mirroredBy(F32 axis, F32 coordinate) { return select(axis < 0, -coordinate, coordinate); }

} // namespace

void addMediaOperations(VectorTable& table) {
  table.vector("v_sad_u8",
               [](VectorAlu& alu, U32 a, U32 b, U32 c) { return accumulate(alu, sumOfDistances(a, b, 8), c); });
  table.vector("v_sad_hi_u8",
               [](VectorAlu& alu, U32 a, U32 b, U32 c) { return accumulate(alu, sumOfDistances(a, b, 8) << 16, c); });
  table.vector("v_sad_u16",
               [](VectorAlu& alu, U32 a, U32 b, U32 c) { return accumulate(alu, sumOfDistances(a, b, 16), c); });
  table.vector("v_sad_u32", [](VectorAlu& alu, U32 a, U32 b, U32 c) { return accumulate(alu, distance(a, b), c); });
  table.vector("v_msad_u8",
               [](VectorAlu& alu, U32 a, U32 b, U32 c) { return accumulate(alu, sumOfDistances(a, b, 8, true), c); });
  table.vector("v_qsad_pk_u16_u8", quadSumsInHalves<false>);
  table.vector("v_mqsad_pk_u16_u8", quadSumsInHalves<true>);
  table.add("v_mqsad_u32_u8", quadSumsInDwords);
  table.vector("v_lerp_u8", averageBytes);

  table.vector("v_cubeid_f32", [](F32 x, F32 y, F32 z) {
    return byMajorAxis(x, y, z, select<F32>(x < 0, 1, 0), select<F32>(y < 0, 3, 2), select<F32>(z < 0, 5, 4));
  });
  table.vector("v_cubesc_f32",
               [](F32 x, F32 y, F32 z) { return byMajorAxis(x, y, z, mirroredBy(x, -z), x, mirroredBy(z, x)); });
  table.vector("v_cubetc_f32", [](F32 x, F32 y, F32 z) { return byMajorAxis(x, y, z, -y, mirroredBy(y, z), -y); });
  table.vector("v_cubema_f32", [](F32 x, F32 y, F32 z) { return byMajorAxis(x, y, z, x, y, z) * 2; });
}

} // namespace drywave::lift

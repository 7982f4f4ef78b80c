// One product of 16 rows by 8 columns, from the registers of a warp as PTX lays them out.
//
// Lane 4g + t holds a quarter of row g, of row g + 8 and of column g: the t-th word of each `depth` groups of four.
// It gets the sums of those two rows with columns 2t and 2t + 1. A sum does not care for the order of its terms, so
// words can go to a matrix unit in any order, as long as rows and columns have the same.
//
// AMD's units are given the transposed product. Lane 16h + r supplies row r and gets its sums with columns 4h to
// 4h + 3. On CDNA that takes the instructions of sixteen 4 x 4 blocks: each keeps to four lanes, so the two warps of a
// wave do not mix, and neither needs the other to exist.
#pragma once

#include "barriers.h"
#include "base.h"
#include "warp.h"

namespace ptx {

/// What the words of a row or a column hold. The two kinds of bits differ in what stands for a product.
enum class Element { F16, Bf16, Tf32, E4m3, E5m2, S8, U8, S4, U4, XorBits, AndBits };

template <Element element>
using SumOf = Choose<(element < Element::S8), F32, S32>;

template <U32 count>
using Words = Vector<U32, count>;

enum class MatrixUnit { None, Cdna, Rdna3, Rdna4, Gfx1250 };

__device__ constexpr MatrixUnit matrixUnit() {
#if defined(__gfx1250__)
  return MatrixUnit::Gfx1250;
#elif defined(__GFX12__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)
  return MatrixUnit::Rdna4;
#elif defined(__GFX11__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
  return MatrixUnit::Rdna3;
#elif defined(__GFX9__) && !defined(__gfx908__) && __has_builtin(__builtin_amdgcn_mfma_f32_4x4x4f16)
  return MatrixUnit::Cdna;
#else
  return MatrixUnit::None;
#endif
}

/// How many groups of four words one of the target's instructions takes. Zero if none fits.
__device__ constexpr U32 nativeDepth(Element element) {
  constexpr MatrixUnit unit = matrixUnit();
  switch (element) {
  case Element::F16:
  case Element::Bf16:
    return unit == MatrixUnit::Gfx1250 ? 4 : unit == MatrixUnit::None ? 0 : 2;
  case Element::S8:
  case Element::U8:
    return unit == MatrixUnit::Gfx1250 ? 4 : unit == MatrixUnit::None ? 0 : 1;
  case Element::Tf32:
    return unit == MatrixUnit::Gfx1250 || unit == MatrixUnit::Cdna;
  case Element::E4m3:
  case Element::E5m2:
    return unit == MatrixUnit::Rdna4;
  default:
    return 0;
  }
}

/// Some of the words, as an instruction's operand.
template <typename T, U32 length = 1>
__device__ auto operandOf(Words<8> words, U32 first = 0) {
  Choose<length == 1, T, Vector<T, length>> operand;
  __builtin_memcpy(&operand, (U32*)&words + first, sizeof(operand));
  return operand;
}

/// Adds the products with one quarter of the rows, whose columns are in that quad of each sixteen lanes.
template <Element element, U32 quarter, typename Sums>
__device__ Sums multiplyOnCdna(Words<8> columns, Words<8> rows, Sums sums) {
#if defined(__GFX9__) && !defined(__gfx908__) && __has_builtin(__builtin_amdgcn_mfma_f32_4x4x4f16)
  if constexpr (element == Element::F16)
    sums = __builtin_amdgcn_mfma_f32_4x4x4f16(operandOf<F16, 4>(columns), operandOf<F16, 4>(rows, 2 * quarter), sums, 2,
                                              quarter, 0);
  else if constexpr (element == Element::Bf16)
    sums = __builtin_amdgcn_mfma_f32_4x4x4bf16_1k(operandOf<S16, 4>(columns), operandOf<S16, 4>(rows, 2 * quarter),
                                                  sums, 2, quarter, 0);
  else if constexpr (element == Element::Tf32)
    sums =
        __builtin_amdgcn_mfma_f32_4x4x1f32(operandOf<F32>(columns), operandOf<F32>(rows, quarter), sums, 2, quarter, 0);
  else
    sums = __builtin_amdgcn_mfma_i32_4x4x4i8(columns[0], rows[quarter], sums, 2, quarter, 0);
#endif
  if constexpr (quarter < 3)
    return multiplyOnCdna<element, quarter + 1>(columns, rows, sums);
  return sums;
}

template <Element row, Element column, typename Sums>
__device__ Sums multiplyOnRdna(Words<8> x, Words<8> y, Sums sums) {
  [[maybe_unused]] constexpr bool xIsSigned = column == Element::S8, yIsSigned = row == Element::S8;
#if defined(__gfx1250__)
  if constexpr (row == Element::F16)
    return __builtin_amdgcn_wmma_f32_16x16x32_f16(0, operandOf<F16, 16>(x), 0, operandOf<F16, 16>(y), 0, sums, 0, 0);
  else if constexpr (row == Element::Bf16)
    return __builtin_amdgcn_wmma_f32_16x16x32_bf16(0, operandOf<__bf16, 16>(x), 0, operandOf<__bf16, 16>(y), 0, sums, 0,
                                                   0);
  else if constexpr (row == Element::Tf32)
    return __builtin_amdgcn_wmma_f32_16x16x4_f32(0, operandOf<F32, 2>(x), 0, operandOf<F32, 2>(y), 0, sums, 0, 0);
  else
    return __builtin_amdgcn_wmma_i32_16x16x64_iu8(xIsSigned, operandOf<S32, 8>(x), yIsSigned, operandOf<S32, 8>(y),
                                                  sums, 0, 0, 0);
#elif defined(__GFX12__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)
  const auto xBytes = operandOf<S32, 2>(x), yBytes = operandOf<S32, 2>(y);
  if constexpr (row == Element::F16)
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(operandOf<F16, 8>(x), operandOf<F16, 8>(y), sums);
  else if constexpr (row == Element::Bf16)
    return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(operandOf<S16, 8>(x), operandOf<S16, 8>(y), sums);
  else if constexpr (column == Element::E4m3 && row == Element::E4m3)
    return __builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12(xBytes, yBytes, sums);
  else if constexpr (column == Element::E4m3)
    return __builtin_amdgcn_wmma_f32_16x16x16_fp8_bf8_w32_gfx12(xBytes, yBytes, sums);
  else if constexpr (row == Element::E4m3)
    return __builtin_amdgcn_wmma_f32_16x16x16_bf8_fp8_w32_gfx12(xBytes, yBytes, sums);
  else if constexpr (row == Element::E5m2)
    return __builtin_amdgcn_wmma_f32_16x16x16_bf8_bf8_w32_gfx12(xBytes, yBytes, sums);
  else
    return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(xIsSigned, xBytes, yIsSigned, yBytes, sums, false);
#elif defined(__GFX11__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
  if constexpr (row == Element::F16)
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(operandOf<F16, 16>(x), operandOf<F16, 16>(y), sums);
  else if constexpr (row == Element::Bf16)
    return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(operandOf<S16, 16>(x), operandOf<S16, 16>(y), sums);
  else
    return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(xIsSigned, operandOf<S32, 4>(x), yIsSigned, operandOf<S32, 4>(y),
                                                      sums, false);
#else
  __builtin_trap();
#endif
}

/// One of two registers, from `lane` and from `lane + distance`. Each sender offers a different one in each round, so
/// two rounds serve the readers of both.
template <typename T>
__device__ Pair<T> readTwoLanes(T first, T second, bool wantsSecond, U32 lane, U32 distance) {
  const bool isFar = (laneId() & distance) != 0;
  const T one = readLane(isFar ? second : first, wantsSecond ? lane + distance : lane);
  const T other = readLane(isFar ? first : second, wantsSecond ? lane : lane + distance);
  return {wantsSecond ? other : one, wantsSecond ? one : other};
}

template <Element row, Element column, U32 depth>
__device__ Vector<SumOf<row>, 4> nativeProduct(Words<depth> upper, Words<depth> lower, Words<depth> right) {
  constexpr MatrixUnit unit = matrixUnit();
  constexpr bool isCdna = unit == MatrixUnit::Cdna, hasWholeRows = isCdna || unit == MatrixUnit::Rdna3;
  constexpr U32 step = nativeDepth(row), quarters = hasWholeRows ? 4 : 2;
  const U32 lane = laneId(), firstQuarter = hasWholeRows ? 0 : lane / 16 * 2;
  // The lane with the first of this lane's words of a column.
  const U32 columnLane = isCdna                      ? (lane & 16) + lane % 4 * 4 + lane / 4 % 4
                         : unit == MatrixUnit::Rdna3 ? lane % 2 * 16 + lane / 2 % 4 * 4
                                                     : (lane & 8) * 2 + lane % 4 * 4 + firstQuarter;
  Vector<SumOf<row>, isCdna ? 4 : 8> sums = {};
#pragma unroll
  for (U32 start = 0; start < depth; start += step) {
    Words<8> rows = {}, columns = {};
#pragma unroll
    for (U32 i = 0; i < step * quarters; ++i) {
      const U32 group = start + i % step, quarter = i / step;
      if (group < depth && (quarter == 0 || !isCdna))
        columns[i] = readLane<U32>(right[group], columnLane + quarter);
      if (group < depth && quarter % 2 == 0) {
        const auto [even, odd] =
            readTwoLanes<U32>(upper[group], lower[group], lane & 8, lane % 8 * 4 + firstQuarter + quarter, 1);
        rows[i] = even;
        rows[i + step] = odd;
      }
    }
    if constexpr (isCdna)
      sums = multiplyOnCdna<row, 0>(columns, rows, sums);
    else
      sums = multiplyOnRdna<row, column>(columns, rows, sums);
  }
  const U32 home = (lane & 2) * 8 + lane / 4;
  const auto even = readTwoLanes<SumOf<row>>(sums[0], sums[2], lane & 1, home, 8);
  const auto odd = readTwoLanes<SumOf<row>>(sums[1], sums[3], lane & 1, home, 8);
  return {even.first, odd.first, even.second, odd.second};
}

/// Adds the products of the elements of two words.
template <Element row, Element column>
__device__ SumOf<row> addProducts(U32 a, U32 b, SumOf<row> sum) {
  if constexpr (row == Element::XorBits || row == Element::AndBits)
    return sum + __builtin_popcount(row == Element::XorBits ? a ^ b : a & b);
  else if constexpr (row == Element::Tf32)
    return __builtin_fmaf(as<F32>(a), as<F32>(b), sum);
  else if constexpr (row == Element::Bf16)
    return __builtin_fmaf(as<F32>(a & 0xffff0000), as<F32>(b & 0xffff0000),
                          __builtin_fmaf(as<F32>(a << 16), as<F32>(b << 16), sum));
  else if constexpr (row == Element::F16)
    return __builtin_fmaf(as<F16x2>(a)[1], as<F16x2>(b)[1], __builtin_fmaf(as<F16x2>(a)[0], as<F16x2>(b)[0], sum));
  else {
#pragma unroll
    for (U32 shift = 0; shift < 32; shift += 8)
      sum += Choose<row == Element::S8, S8, U8>(a >> shift) * Choose<column == Element::S8, S8, U8>(b >> shift);
    return sum;
  }
}

/// With no matrix unit.
template <Element row, Element column, U32 depth>
__device__ Vector<SumOf<row>, 4> plainProduct(Words<depth> upper, Words<depth> lower, Words<depth> right) {
  Vector<SumOf<row>, 4> sums = {};
#pragma nounroll
  for (U32 quarter = 0; quarter < 4; ++quarter) {
    const U32 rowLane = laneId() / 4 * 4 + quarter, columnLane = laneId() % 4 * 8 + quarter;
#pragma unroll
    for (U32 group = 0; group < depth; ++group) {
      const U32 rows[] = {readLane<U32>(upper[group], rowLane), readLane<U32>(lower[group], rowLane)};
      const U32 columns[] = {readLane<U32>(right[group], columnLane), readLane<U32>(right[group], columnLane + 4)};
#pragma unroll
      for (U32 i = 0; i < 4; ++i)
        sums[i] = addProducts<row, column>(rows[i / 2], columns[i % 2], sums[i]);
    }
  }
  return sums;
}

/// The same numbers in twice the words: 8-bit floats as F16, and 4-bit integers as S8.
template <Element element, U32 depth>
__device__ Words<2 * depth> widened(Words<depth> words) {
  Words<2 * depth> wide;
#pragma unroll
  for (U32 i = 0; i < 2 * depth; ++i) {
    const U32 word = words[i / 2], nibbles = (word >> i % 2 * 4) & 0x0f0f0f0f, bytes = (word << i % 2 * 8) & 0xff00ff00;
    if constexpr (element == Element::E4m3) {
      const U32 magnitudes = (bytes & 0x7f007f00) >> 1, nans = (magnitudes + 0x00800080) & 0x40004000;
      wide[i] = as<U32>(as<F16x2>((bytes & 0x80008000) | magnitudes | nans) * F16(256));
    } else {
      wide[i] = element == Element::E5m2 ? bytes
                : element == Element::U4 ? nibbles
                                         : nibbles | (nibbles & 0x08080808) * 30;
    }
  }
  return wide;
}

/// CDNA's matrix instructions write to all lanes, active or not. So they must not run while the wave's other warp is
/// somewhere else, with values of its own in those registers.
__device__ inline bool waveIsWhole() {
  return waveBallot(true) == ~0ul || __builtin_amdgcn_readfirstlane((warpId() | 1) * 32) >= blockThreads();
}

/// The sums of the upper row with the lane's two columns, then those of the lower. `isWhole` promises `waveIsWhole`.
template <Element row, Element column, U32 depth>
__device__ Vector<SumOf<row>, 4> tileProduct(Words<depth> upper, Words<depth> lower, Words<depth> right, bool isWhole) {
  constexpr bool isCdna = matrixUnit() == MatrixUnit::Cdna;
  constexpr bool isNibble = row == Element::S4 || row == Element::U4;
  constexpr U32 ones = 0x01010101, signs = 0x80808080, tf32Bits = 0xffffe000;
  if constexpr (row == Element::Tf32)
    upper &= tf32Bits, lower &= tf32Bits, right &= tf32Bits;

  if constexpr (isNibble || ((row == Element::E4m3 || row == Element::E5m2) && nativeDepth(row) == 0)) {
    constexpr Element wide = isNibble ? Element::S8 : Element::F16;
    return tileProduct<wide, wide, 2 * depth>(widened<row, depth>(upper), widened<row, depth>(lower),
                                              widened<column, depth>(right), isWhole);
  } else if constexpr (isCdna && row == Element::U8) { // CDNA has only signed bytes, and u = (u - 128) + 128 * 1.
    return tileProduct<Element::S8, column, depth>(upper ^ signs, lower ^ signs, right, isWhole) +
           tileProduct<Element::S8, column, depth>(ones, ones, right, isWhole) * 128;
  } else if constexpr (isCdna && column == Element::U8) {
    return tileProduct<row, Element::S8, depth>(upper, lower, right ^ signs, isWhole) +
           tileProduct<row, Element::S8, depth>(upper, lower, ones, isWhole) * 128;
  } else if constexpr (nativeDepth(row) == 0) {
    return plainProduct<row, column, depth>(upper, lower, right);
  } else {
    if constexpr (isCdna)
      if (!isWhole && !waveIsWhole())
        return plainProduct<row, column, depth>(upper, lower, right);
    return nativeProduct<row, column, depth>(upper, lower, right);
  }
}

} // namespace ptx

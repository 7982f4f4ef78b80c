// Matrices that are spread over the registers of a warp.
//
// A matrix is cut into tiles of eight lines, which are the rows of A and C and the columns of B. Lane 4g + t has the
// t-th quarter of line g of each tile: one word of A or B, or two elements of C. The fragments of wmma, whose layout
// PTX leaves open, are laid out as those of mma.
#pragma once

#include "base.h"
#include "floats.h"
#include "matrix_units.h"
#include "warp.h"

namespace ptx {

/// The sizes of a product, in tiles, and the order of a fragment's tiles. Rows go in bands of two tiles.
template <U32 tileRows, U32 tileColumns, U32 tileDepth>
struct Tiles {
  static constexpr U32 rows = tileRows, columns = tileColumns, depth = tileDepth, band = rows == 1 ? 1 : 2;

  __device__ static constexpr U32 ofA(U32 row, U32 k) { return (row / band * depth + k) * band + row % band; }
  __device__ static constexpr U32 ofB(U32 column, U32 k) { return column * depth + k; }
  __device__ static constexpr U32 ofC(U32 row, U32 column) {
    return (row / band * columns + column) * band + row % band;
  }
};

template <Modifiers modifiers, typename T>
__device__ T accumulate(T total, T sum) {
  if constexpr (T(0.5) != 0)
    return total + sum;
  else
    return (modifiers & Satfinite) != 0 ? __builtin_elementwise_add_sat(total, sum) : T(U32(total) + U32(sum));
}

/// A * B + C. `isWhole` promises that the wave's other warp, if it has one, is here too or has exited.
template <typename Shape, Element row, Element column, Modifiers modifiers = 0, typename A, typename B, typename C>
__device__ C multiplyAdd(A a, B b, C c, bool isWhole) {
#pragma unroll
  for (U32 i = 0; i < Shape::rows / Shape::band * Shape::columns; ++i) {
    const U32 top = i / Shape::columns * Shape::band, side = i % Shape::columns;
    Words<Shape::depth> upper, lower, right;
#pragma unroll
    for (U32 k = 0; k < Shape::depth; ++k) {
      upper[k] = a[Shape::ofA(top, k)];
      lower[k] = a[Shape::ofA(top + Shape::band - 1, k)];
      right[k] = b[Shape::ofB(side, k)];
    }
    const auto sums = tileProduct<row, column, Shape::depth>(upper, lower, right, isWhole);
#pragma unroll
    for (U32 j = 0, first = 2 * Shape::ofC(top, side); j < 2 * Shape::band; ++j)
      c[first + j] = accumulate<modifiers, SumOf<row>>(c[first + j], sums[j]);
  }
  return c;
}

/// Accumulators of F16 are summed as F32, and rounded once.
template <typename Packed>
__device__ auto unpackHalves(Packed words) {
  return __builtin_convertvector(as<Vector<F16, sizeof(Packed) / 2>>(words), Vector<F32, sizeof(Packed) / 2>);
}

template <typename Floats>
__device__ auto packHalves(Floats floats) {
  return as<Words<sizeof(Floats) / 8>>(__builtin_convertvector(floats, Vector<F16, sizeof(Floats) / 4>));
}

/// The shape m8n8k4 of F64, as a chain of fused multiply-adds.
template <Modifiers rounding>
__device__ Vector<F64, 2> multiplyAddDoubles(F64 a, F64 b, Vector<F64, 2> c) {
#pragma unroll
  for (U32 k = 0; k < 4; ++k) {
    const F64 left = readLane(a, laneId() / 4 * 4 + k);
    c[0] = fusedMultiplyAdd<rounding, F64>(left, readLane(b, laneId() % 4 * 8 + k), c[0]);
    c[1] = fusedMultiplyAdd<rounding, F64>(left, readLane(b, laneId() % 4 * 8 + 4 + k), c[1]);
  }
  return c;
}

/// The shape m8n8k4 of F16 is four products, each among two quads of lanes. This reads an element of one of the eight.
template <typename Packed>
__device__ F32 readFromQuads(Packed words, U32 member, U32 element) {
#pragma unroll
  for (U32 i = 0; i < sizeof(Packed) / 4; ++i)
    words[i] = readLane<U32>(words[i], (laneId() & 12) + member % 4 + member / 4 * 16);
  return unpackHalves(words)[element];
}

/// A lane has a row of an accumulator of F16, and pieces of two rows of one of F32.
template <bool aIsByRows, bool bIsByColumns, bool givesHalves, typename C>
__device__ Vector<F32, 8> multiplyAddInQuads(Words<2> a, Words<2> b, C c) {
  const U32 member = laneId() % 4 + laneId() / 16 * 4;
  Vector<F32, 8> sums;
#pragma unroll
  for (U32 i = 0; i < 8; ++i) {
    const U32 row = givesHalves ? member : (member & 5) + (i & 2), column = givesHalves ? i : (i & 5) + (member & 2);
    if constexpr (sizeof(C) == sizeof(sums))
      sums[i] = c[i];
    else
      sums[i] = readFromQuads(c, row, column);
#pragma unroll
    for (U32 k = 0; k < 4; ++k)
      sums[i] = __builtin_fmaf(
          aIsByRows ? readFromQuads(a, row, k) : readFromQuads(a, (row & 4) + k, row % 4),
          bIsByColumns ? readFromQuads(b, column, k) : readFromQuads(b, (column & 4) + k, column % 4), sums[i]);
  }
  return sums;
}

/// ldmatrix: each lane gives the address of a row of eight 16-bit elements, and eight lanes make a tile.
template <U32 count, bool transposed, Space space>
__device__ Words<count> loadTiles(Pointer<space> row) {
  const U32 address = (U64)(Pointer<Shared>::To<U8>*)row.address, line = laneId() / 4, quarter = laneId() % 4;
  Words<count> tiles;
#pragma unroll
  for (U32 i = 0; i < count; ++i) {
    if constexpr (transposed)
      tiles[i] = load<U16>(at<Shared>(readLane(address, 8 * i + 2 * quarter), 2 * line)) |
                 U32(load<U16>(at<Shared>(readLane(address, 8 * i + 2 * quarter + 1), 2 * line))) << 16;
    else
      tiles[i] = load<U32>(at<Shared>(readLane(address, 8 * i + line), 4 * quarter));
  }
  return tiles;
}

/// movmatrix.
__device__ inline U32 transposeTile(U32 tile) {
  const U32 line = laneId() / 4, source = laneId() % 4 * 8 + line / 2, shift = line % 2 * 16;
  return U16(readLane(tile, source) >> shift) | readLane(tile, source + 4) >> shift << 16;
}

enum class Role { A, B, C };

/// A matrix in memory, of which a lane has `run` cells in each tile. Elements of less than a byte come in cells of 32
/// bits. With `byLines`, the cells of a line follow each other.
template <Role role, typename Shape, typename Cell, U32 run, bool byLines>
struct Stored {
  static constexpr U32 lines = role == Role::B ? Shape::columns : Shape::rows;
  static constexpr U32 length = role == Role::C ? Shape::columns : Shape::depth;
  static constexpr U32 cells = lines * length * run, pieceCells = byLines ? run : 1;
  using Piece = Unsigned<sizeof(Cell) * pieceCells>;
  using Pieces = Piece[cells / pieceCells];

  /// Calls `action` with the number and the place of each piece of the lane's fragment. `stride` counts cells.
  template <Space space, typename Action>
  __device__ static void forEachPiece(Pointer<space> start, U32 stride, Action action) {
#pragma unroll
    for (U32 i = 0; i < cells; i += pieceCells) {
      const U32 across = i / run / length, along = i / run % length;
      const U32 tile = role == Role::A   ? Shape::ofA(across, along)
                       : role == Role::B ? Shape::ofB(across, along)
                                         : Shape::ofC(across, along);
      const U64 line = 8 * across + laneId() / 4, cell = (4 * along + laneId() % 4) * run + i % run;
      action((tile * run + i % run) / pieceCells,
             Pointer<space>{start.address + (byLines ? line * stride + cell : cell * stride + line) * sizeof(Cell)});
    }
  }
};

/// A fragment of F16 has eight registers whatever its shape, and repeats itself to fill them.
template <typename Matrix, typename Fragment, Space space>
__device__ Fragment loadFragment(Pointer<space> start, U32 stride) {
  typename Matrix::Pieces pieces;
  Matrix::forEachPiece(start, stride,
                       [&](U32 i, Pointer<space> place) { pieces[i] = load<typename Matrix::Piece>(place); });
  Fragment fragment;
#pragma unroll
  for (U32 offset = 0; offset < sizeof(fragment); offset += sizeof(pieces))
    __builtin_memcpy((U8*)&fragment + offset, pieces, sizeof(pieces));
  return fragment;
}

template <typename Matrix, typename Fragment, Space space>
__device__ void storeFragment(Pointer<space> start, U32 stride, Fragment fragment) {
  typename Matrix::Pieces pieces;
  __builtin_memcpy(pieces, &fragment, sizeof(pieces));
  Matrix::forEachPiece(start, stride, [&](U32 i, Pointer<space> place) { store(place, pieces[i]); });
}

} // namespace ptx

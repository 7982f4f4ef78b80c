// Plain C++ that both the host and the GPU run. LLVM chooses the GPU's instructions, so where the two agree, an
// instruction means what LLVM takes it to mean.
#pragma once

namespace drywave::test {

using U32 = unsigned;
using U64 = unsigned long long;
using I64 = long long;

/// Floats with few bits and no NaN among their sums, made from any integer.
constexpr float smallFloat(U64 x) { return static_cast<float>(static_cast<short>(x)) / 64; }
constexpr U64 bitsOf(float x) { return __builtin_bit_cast(U32, x); }
constexpr U64 bitsOf(_Float16 x) { return __builtin_bit_cast(unsigned short, x); }
constexpr _Float16 smallHalf(U64 x) { return __builtin_bit_cast(_Float16, static_cast<unsigned short>(x & 0xbfff)); }

/// `stems` are parts of the mnemonics that the formula is there to bring out.
struct ScalarFormula {
  const char* stems;
  U64 (*compute)(U64 a, U64 b);
};

inline constexpr ScalarFormula scalarFormulas[] = {
    {"s_add s_load", [](U64 a, U64 b) { return a + b; }},
    {"s_sub", [](U64 a, U64 b) { return a - b; }},
    {"s_mul s_add", [](U64 a, U64 b) { return a * b; }},
    {"s_mul", [](U64 a, U64 b) -> U64 { return I64{static_cast<int>(a)} * static_cast<int>(b); }},
    {"s_sub s_lshl", [](U64 a, U64 b) -> U64 { return static_cast<U32>(a - b) ^ static_cast<U32>((a << 2) + b); }},
    {"s_min s_max",
     [](U64 a, U64 b) -> U64 {
       return __builtin_elementwise_min(U32(a), U32(b)) + (U64{__builtin_elementwise_max(U32(a), U32(b))} << 32);
     }},
    {"s_min s_max",
     [](U64 a, U64 b) -> U64 {
       return U32(__builtin_elementwise_min(int(a), int(b))) + (U64(__builtin_elementwise_max(int(a), int(b))) << 32);
     }},
    {"s_abs", [](U64 a, U64) -> U64 { return U32(__builtin_elementwise_abs(int(a))); }},
    {"s_and s_or s_xor", [](U64 a, U64 b) { return (a & b) ^ (a | (b >> 7)); }},
    {"s_andn2 s_orn2 _not1 s_xnor", [](U64 a, U64 b) { return ((a & ~b) * 3) + (b | ~(a >> 1)) + ~(a ^ (b >> 3)); }},
    {"s_nand s_nor s_not", [](U64 a, U64 b) { return (~(a & b) * 5) ^ (~(a | b) * 3); }},
    {"s_lshl s_lshr s_ashr",
     [](U64 a, U64 b) -> U64 { return (a << (b & 63)) + (a >> (b >> 8 & 63)) + (I64(a) >> (b >> 16 & 63)); }},
    {"s_lshl s_lshr s_ashr",
     [](U64 a, U64 b) -> U64 {
       return U32((U32(a) << (b & 31)) + (U32(a) >> (b >> 8 & 31)) + (int(a) >> (b >> 16 & 31)));
     }},
    {"s_bfe s_sext",
     [](U64 a, U64 b) -> U64 {
       return (U32(a) >> 5 & 0x7ff) + U32(int(U32(b) << 3) >> 20) * U32(short(a)) + U32(static_cast<signed char>(b));
     }},
    {"s_bfm", [](U64 a, U64 b) -> U64 { return ((1U << (a & 31)) - 1) << (b & 31); }},
    {"s_brev", [](U64 a, U64 b) -> U64 { return __builtin_bitreverse64(a) + __builtin_bitreverse32(b); }},
    {"s_bcnt", [](U64 a, U64 b) -> U64 { return __builtin_popcountll(a) * 64 + __builtin_popcount(b); }},
    {"s_ff1 s_ctz", [](U64 a, U64 b) -> U64 { return __builtin_ctzg(a, 64) * 64 + __builtin_ctzg(U32(b), 32); }},
    {"s_flbit s_clz", [](U64 a, U64 b) -> U64 { return __builtin_clzg(a, 64) * 64 + __builtin_clzg(U32(b), 32); }},
    {"s_cmp s_cselect", [](U64 a, U64 b) { return a == b ? 5 : a; }},
    {"s_cmp s_cselect",
     [](U64 a, U64 b) -> U64 { return (U32(a) < U32(b) ? 7 : U32(b)) * (int(a) > int(b) ? 9 : U32(a)); }},
    {"s_cmp s_cselect",
     [](U64 a, U64 b) -> U64 { return (U32(a) > 0x1234 ? 7 : U32(b)) * (int(b) < -300 ? 9 : U32(a)); }},
    {"s_bitcmp", [](U64 a, U64 b) { return (U32(a) >> 9 & 1) != 0 ? a : b; }},
    {"movrel gpr_idx",
     [](U64 a, U64 b) -> U64 {
       using Sixteen = U32 __attribute__((ext_vector_type(16)));
       Sixteen list = Sixteen{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16} * U32(a);
       list[b & 15] = 77;
       return list[a & 15];
     }},
    {"s_add_f s_sub_f s_mul_f s_cvt",
     [](U64 a, U64 b) { return bitsOf((smallFloat(a) + smallFloat(b)) * (smallFloat(a >> 9) - smallFloat(b))); }},
    {"s_fma", [](U64 a, U64 b) { return bitsOf(__builtin_fmaf(smallFloat(a), smallFloat(b), smallFloat(a >> 5))); }},
    {"s_ceil s_floor s_trunc s_rndne",
     [](U64 a, U64 b) {
       return bitsOf(__builtin_ceilf(smallFloat(a)) - __builtin_floorf(smallFloat(b))) * 3 +
              bitsOf(__builtin_truncf(smallFloat(a >> 3)) + __builtin_rintf(smallFloat(b >> 3)));
     }},
    {"s_min s_max",
     [](U64 a, U64 b) {
       return bitsOf(__builtin_fminf(smallFloat(a), smallFloat(b)) - __builtin_fmaxf(smallFloat(a), 3));
     }},
    {"s_cmp_lt_f s_cmp_gt_f s_cvt",
     [](U64 a, U64 b) -> U64 {
       return smallFloat(a) < smallFloat(b) ? U32(int(smallFloat(a))) : U32(float(U32(b) >> 1));
     }},
    {"_f16",
     [](U64 a, U64 b) {
       return bitsOf(_Float16(smallHalf(a) * smallHalf(b))) * 3 + bitsOf(_Float16(smallHalf(a) + smallHalf(b)));
     }},
    {"s_cvt", [](U64 a, U64 b) { return bitsOf(float(smallHalf(a))) * 3 + bitsOf(_Float16(smallFloat(b))); }},
};

union Cell {
  U64 u64;
  I64 i64;
  U32 u32;
  int i32;
  float f32;
  unsigned short u16;
  short i16;
  unsigned char u8;
  signed char i8;
};

/// Changes a cell, and returns something of what it held.
struct MemoryFormula {
  const char* stems;
  U64 (*apply)(Cell& cell, U64 x);
};

constexpr int relaxed = __ATOMIC_RELAXED, device = __MEMORY_SCOPE_DEVICE;

template <auto Member>
constexpr MemoryFormula plainly{"load_ store_ read_ write_", [](Cell& cell, U64 x) -> U64 {
                                  volatile auto& place = cell.*Member;
                                  const auto old = place;
                                  place = x;
                                  return old;
                                }};

template <auto Member>
constexpr MemoryFormula atomically[] = {
    {"add", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_add(&(cell.*Member), x, relaxed, device); }},
    {"sub", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_sub(&(cell.*Member), x, relaxed, device); }},
    {"and", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_and(&(cell.*Member), x, relaxed, device); }},
    {"or", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_or(&(cell.*Member), x, relaxed, device); }},
    {"xor", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_xor(&(cell.*Member), x, relaxed, device); }},
    {"min", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_min(&(cell.*Member), x, relaxed, device); }},
    {"max", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_max(&(cell.*Member), x, relaxed, device); }},
    {"swap xchg",
     [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_exchange_n(&(cell.*Member), x, relaxed, device); }},
    {"cmp",
     [](Cell& cell, U64 x) -> U64 {
       auto expected = static_cast<__remove_cvref(decltype(cell.*Member))>(x);
       __scoped_atomic_compare_exchange_n(&(cell.*Member), &expected, x * 3 + 1, false, relaxed, relaxed, device);
       return expected;
     }},
};

constexpr MemoryFormula otherwise[] = {
    plainly<&Cell::u8>,
    plainly<&Cell::i8>,
    plainly<&Cell::u16>,
    plainly<&Cell::i16>,
    plainly<&Cell::u32>,
    plainly<&Cell::u64>,
    atomically<&Cell::i32>[5],
    atomically<&Cell::i32>[6],
    atomically<&Cell::i64>[5],
    atomically<&Cell::i64>[6],
    {"inc", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_uinc(&cell.u32, x, relaxed, device); }},
    {"dec", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_udec(&cell.u32, x, relaxed, device); }},
    {"inc", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_uinc(&cell.u64, x, relaxed, device); }},
    {"dec", [](Cell& cell, U64 x) -> U64 { return __scoped_atomic_fetch_udec(&cell.u64, x, relaxed, device); }},
};

constexpr unsigned atomicCount = sizeof atomically<&Cell::u32> / sizeof(MemoryFormula);
constexpr unsigned memoryFormulaCount = 2 * atomicCount + sizeof otherwise / sizeof(MemoryFormula);

constexpr MemoryFormula memoryFormula(unsigned index) {
  return index < atomicCount       ? atomically<&Cell::u32>[index]
         : index < 2 * atomicCount ? atomically<&Cell::u64>[index - atomicCount]
                                   : otherwise[index - 2 * atomicCount];
}

/// More values than 256 registers hold, used in the opposite order to that in which they are read.
constexpr unsigned crowdSize = 300;
constexpr U32 mixCrowd(const volatile U32* values) {
  U32 held[crowdSize];
#pragma unroll
  for (unsigned index = 0; index < crowdSize; ++index)
    held[index] = values[index];
  U32 mixed = 0;
#pragma unroll
  for (unsigned index = crowdSize; index > 0; --index)
    mixed = (mixed ^ (mixed >> 7)) + held[index - 1];
  return mixed;
}

enum Space : unsigned { Global, Flat, Lds, Scratch, SpaceCount };

} // namespace drywave::test

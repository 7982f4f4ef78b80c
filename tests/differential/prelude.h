// Opens every generated program. The same text compiles as HIP for a GPU and as C++ for the host, and each function
// here is defined for all arguments. Signed integers wrap, since both sides compile with -fwrapv.
#pragma once

template <typename T, int Lanes>
using Vector = T __attribute__((ext_vector_type(Lanes)));

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long;
using u64 = unsigned long;
using f16 = _Float16;
using f32 = float;
using f64 = double;

#ifdef __HIP__
#define KERNEL extern "C" __attribute__((global)) void
#define INLINE static __attribute__((device, always_inline))
#define CALLED static __attribute__((device, noinline))
#define SHARED __attribute__((shared))

INLINE u32 localId() {
  const u32 row =
      __builtin_amdgcn_workitem_id_z() * __builtin_amdgcn_workgroup_size_y() + __builtin_amdgcn_workitem_id_y();
  return row * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
}
INLINE u32 threadX() { return __builtin_amdgcn_workitem_id_x(); }
INLINE u32 blockX() { return __builtin_amdgcn_workgroup_id_x(); }
INLINE u32 blockY() { return __builtin_amdgcn_workgroup_id_y(); }
INLINE u32 blockZ() { return __builtin_amdgcn_workgroup_id_z(); }
INLINE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// These two work within groups of 32 threads, so that the wave size does not matter.
INLINE u32 firstLaneOfGroup() { return localId() & 32 & (__builtin_amdgcn_wavefrontsize() - 1); }
INLINE u32 shuffle(u32 value, u32 lane) {
  return __builtin_amdgcn_ds_bpermute((firstLaneOfGroup() + lane % 32) * 4, value);
}
INLINE u32 ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote) >> firstLaneOfGroup(); }

template <typename T>
INLINE T fused(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}
template <typename T>
INLINE T lesserNumber(T a, T b) {
  return __builtin_elementwise_minimumnum(a, b);
}
template <typename T>
INLINE T greaterNumber(T a, T b) {
  return __builtin_elementwise_maximumnum(a, b);
}
template <typename T>
INLINE T lesser(T a, T b) {
  return __builtin_elementwise_minimum(a, b);
}
template <typename T>
INLINE T greater(T a, T b) {
  return __builtin_elementwise_maximum(a, b);
}

#else
#define KERNEL extern "C" void
#define INLINE static
#define CALLED static
#define SHARED static

// Filled in by the test, which runs each thread as a coroutine.
struct HostThread {
  u32 localId, threadX, blockX, blockY, blockZ;
  void (*barrier)();
} hostThread;

INLINE u32 localId() { return hostThread.localId; }
INLINE u32 threadX() { return hostThread.threadX; }
INLINE u32 blockX() { return hostThread.blockX; }
INLINE u32 blockY() { return hostThread.blockY; }
INLINE u32 blockZ() { return hostThread.blockZ; }
INLINE void barrier() { hostThread.barrier(); }

static u32 lanes[1024];
INLINE u32 shuffle(u32 value, u32 lane) {
  lanes[localId()] = value;
  barrier();
  value = lanes[localId() / 32 * 32 + lane % 32];
  barrier();
  return value;
}
INLINE u32 ballot(bool vote) {
  lanes[localId()] = vote;
  barrier();
  u32 votes = 0;
  for (u32 lane = 0; lane < 32; ++lane)
    votes |= lanes[localId() / 32 * 32 + lane] << lane;
  barrier();
  return votes;
}

// Wherever a double cannot hold a sum of this kind exactly, the sum is far from a tie between two halves.
INLINE f16 fused(f16 a, f16 b, f16 c) { return f16(f64(a) * f64(b) + f64(c)); }
INLINE f32 fused(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
INLINE f64 fused(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }

template <typename T>
INLINE bool comesFirst(T a, T b) {
  return a < b || (a == b && __builtin_signbit(f64(a)));
}
template <typename T>
INLINE T lesserNumber(T a, T b) {
  return b != b || comesFirst(a, b) ? a : b;
}
template <typename T>
INLINE T greaterNumber(T a, T b) {
  return b != b || comesFirst(b, a) ? a : b;
}
template <typename T>
INLINE T lesser(T a, T b) {
  return a != a || comesFirst(a, b) ? a : b;
}
template <typename T>
INLINE T greater(T a, T b) {
  return a != a || comesFirst(b, a) ? a : b;
}
#endif

template <typename T>
constexpr int width = sizeof(T) * 8;
template <typename T>
constexpr bool isSigned = T(-1) < T(0);
template <typename T>
using Unsigned = unsigned _BitInt(width<T>);

// A value's bits, with one pattern for every NaN.
template <typename T>
INLINE u64 bits(T x) {
  return u64(x);
}
INLINE u16 bits(f16 x) { return x != x ? u16(0x7e00) : __builtin_bit_cast(u16, x); }
INLINE u32 bits(f32 x) { return x != x ? 0x7fc00000 : __builtin_bit_cast(u32, x); }
INLINE u64 bits(f64 x) { return x != x ? 0x7ff8000000000000 : __builtin_bit_cast(u64, x); }
template <typename T>
INLINE u64 bits(Vector<T, 2> v) {
  return u64(bits(v.x)) ^ __builtin_rotateleft64(bits(v.y), 32);
}
template <typename T>
INLINE u64 bits(Vector<T, 4> v) {
  return bits(v.even) ^ __builtin_rotateleft64(bits(v.odd), 16);
}

INLINE u32 fold(u64 x) { return u32(x) ^ u32(x >> 32); }

template <typename T>
INLINE T blend(T a, T b, T mask) {
  return (a & mask) | (b & ~mask);
}

template <typename T>
INLINE T divide(T a, T b) {
  return b == 0 || (isSigned<T> && b == T(-1)) ? a : T(a / b);
}
template <typename T>
INLINE T modulo(T a, T b) {
  return b == 0 || (isSigned<T> && b == T(-1)) ? a : T(a % b);
}

template <typename T>
INLINE T leadingZeros(T x) {
  return __builtin_clzg(Unsigned<T>(x), width<T>);
}
template <typename T>
INLINE T trailingZeros(T x) {
  return __builtin_ctzg(Unsigned<T>(x), -1);
}

template <typename T>
INLINE T highProduct(T a, T b) {
  if constexpr (sizeof(T) == 8)
    return isSigned<T> ? T(__int128(a) * __int128(b) >> 64) : T((unsigned __int128)a * b >> 64);
  else
    return T(i64(a) * i64(b) >> width<T>);
}

template <typename T>
INLINE T funnel(T high, T low, u32 count) {
  count %= width<T>;
  return count == 0 ? high : T(Unsigned<T>(high) << count | Unsigned<T>(low) >> (width<T> - count));
}

template <typename T>
INLINE T addWithCarry(T a, T b, T c) {
  const bool carry = __builtin_add_overflow(a, b, &a);
  return a + c + carry;
}

template <typename T>
INLINE T subtractWithBorrow(T a, T b, T c) {
  const bool borrow = __builtin_sub_overflow(a, b, &a);
  return a - c - borrow;
}

template <typename T, typename Float>
INLINE T truncateTo(Float x) {
  constexpr f64 limit = f64(1ul << (width<T> - 1)) * (isSigned<T> ? 1 : 2);
  return x > Float(isSigned<T> ? -limit : -1) && x < Float(limit) ? T(x) : T(1);
}

template <typename T>
INLINE T quiet(T x) {
  return __builtin_bit_cast(T, bits(x));
}

template <typename T>
INLINE T copySign(T a, T b) {
  return b != b ? a : __builtin_elementwise_copysign(a, b);
}

INLINE f16 scale(f16 x, int power) { return f16(__builtin_ldexpf(x, power)); }
INLINE f32 scale(f32 x, int power) { return __builtin_ldexpf(x, power); }
INLINE f64 scale(f64 x, int power) { return __builtin_ldexp(x, power); }

template <typename T>
INLINE T loadUnaligned(const u8* address) {
  T value;
  __builtin_memcpy(&value, address, sizeof value);
  return value;
}

// The callee cannot know which kind of memory it is given.
template <typename T>
CALLED T exchange(T* place, T value) {
  const T old = *place;
  *place = value;
  return old;
}

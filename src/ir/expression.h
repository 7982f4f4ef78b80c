// Typed handles on IR values, so that code which builds IR reads like the arithmetic that it describes:
//
//     U32 bitField(U32 x, U32 offset, U32 width) { return (x >> offset) & ((1 << width) - 1); }
//
// A C++ number may stand for any operand, as long as another operand is a handle.
#pragma once

#include "ir/builder.h"

#include <cassert>
#include <concepts>
#include <type_traits>

namespace drywave::ir {

struct Handle {
  Builder* builder = nullptr;
  Value value = none;
};

template <typename T>
concept Typed = std::derived_from<T, Handle>;

template <typename Result>
Result make(Builder* builder, Op op, Operands operands, uint64_t immediate = 0) {
  return {{builder, builder->add(op, Result::type, std::move(operands), immediate)}};
}

/// The same bits, seen as another type of the same storage.
template <Typed To, Typed From>
To as(From from) {
  static_assert(To::type == From::type);
  return {{from.builder, from.value}};
}

/// A handle, or a number that becomes a constant once a builder is known.
template <typename T>
class Either {
public:
  Either(T handle) : handle_(handle) {}
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Either(Number number) : bits_(T::encode(number)) {}

  Builder* builder() const { return handle_.builder; }
  Value in(Builder* builder) const { return handle_.builder ? handle_.value : builder->constant(T::type, bits_); }

private:
  T handle_;
  uint64_t bits_ = 0;
};

template <Typed T, typename Number>
T constant(Builder& builder, Number number) {
  return {{&builder, builder.constant(T::type, T::encode(number))}};
}

template <typename Result, typename A, typename B>
Result combine(Op op, const Either<A>& a, const Either<B>& b) {
  Builder* builder = a.builder() ? a.builder() : b.builder();
  return make<Result>(builder, op, {a.in(builder), b.in(builder)});
}

struct Bool : Handle {
  static constexpr Type type = Type::B1;
  static uint64_t encode(bool value) { return value; }
  using Arg = Either<Bool>;

  friend Bool operator&(Arg a, Arg b) { return combine<Bool>(Op::And, a, b); }
  friend Bool operator|(Arg a, Arg b) { return combine<Bool>(Op::Or, a, b); }
  friend Bool operator^(Arg a, Arg b) { return combine<Bool>(Op::Xor, a, b); }
  friend Bool operator!(Bool a) { return a ^ true; }
};

template <Type Storage, bool Signed>
struct Int : Handle {
  static constexpr Type type = Storage;
  static constexpr bool isSigned = Signed;
  static uint64_t encode(std::integral auto number) { return static_cast<uint64_t>(number); }
  using Arg = Either<Int>;
  using Count = Either<Int<Type::B32, false>>;

  friend Int operator+(Arg a, Arg b) { return combine<Int>(Op::Add, a, b); }
  friend Int operator-(Arg a, Arg b) { return combine<Int>(Op::Sub, a, b); }
  friend Int operator*(Arg a, Arg b) { return combine<Int>(Op::Mul, a, b); }
  friend Int operator&(Arg a, Arg b) { return combine<Int>(Op::And, a, b); }
  friend Int operator|(Arg a, Arg b) { return combine<Int>(Op::Or, a, b); }
  friend Int operator^(Arg a, Arg b) { return combine<Int>(Op::Xor, a, b); }
  friend Int operator-(Int a) { return 0 - a; }
  friend Int operator~(Int a) { return a ^ -1; }
  // As in hardware, a shift count is taken modulo the width.
  friend Int operator<<(Int a, Count n) { return combine<Int>(Op::Shl, Arg(a), n); }
  friend Int operator>>(Int a, Count n) { return combine<Int>(Signed ? Op::ShrS : Op::ShrU, Arg(a), n); }

  friend Bool operator==(Arg a, Arg b) { return combine<Bool>(Op::Eq, a, b); }
  friend Bool operator!=(Arg a, Arg b) { return !combine<Bool>(Op::Eq, a, b); }
  friend Bool operator<(Arg a, Arg b) { return combine<Bool>(Signed ? Op::LessS : Op::LessU, a, b); }
  friend Bool operator>(Arg a, Arg b) { return b < a; }
  friend Bool operator<=(Arg a, Arg b) { return !(b < a); }
  friend Bool operator>=(Arg a, Arg b) { return !(a < b); }

  friend Int min(Arg a, Arg b) { return combine<Int>(Signed ? Op::MinS : Op::MinU, a, b); }
  friend Int max(Arg a, Arg b) { return combine<Int>(Signed ? Op::MaxS : Op::MaxU, a, b); }
  friend Int mulHigh(Arg a, Arg b) { return combine<Int>(Signed ? Op::MulHighS : Op::MulHighU, a, b); }
  friend Int reverseBits(Int a) { return make<Int>(a.builder, Op::ReverseBits, {a.value}); }
};

using U32 = Int<Type::B32, false>;
using I32 = Int<Type::B32, true>;
using U64 = Int<Type::B64, false>;
using I64 = Int<Type::B64, true>;

inline U32 operator<<(uint32_t a, U32 n) { return constant<U32>(*n.builder, a) << n; }

template <Type Storage, bool Signed>
U32 popCount(Int<Storage, Signed> a) {
  return make<U32>(a.builder, Op::PopCount, {a.value});
}
template <Type Storage, bool Signed>
U32 leadingZeros(Int<Storage, Signed> a) {
  return make<U32>(a.builder, Op::LeadingZeros, {a.value});
}
template <Type Storage, bool Signed>
U32 trailingZeros(Int<Storage, Signed> a) {
  return make<U32>(a.builder, Op::TrailingZeros, {a.value});
}

inline U64 widen(U32 a) { return make<U64>(a.builder, Op::ExtendU, {a.value}); }
inline I64 widen(I32 a) { return make<I64>(a.builder, Op::ExtendS, {a.value}); }
inline U32 low(U64 a) { return make<U32>(a.builder, Op::Low, {a.value}); }
inline U32 high(U64 a) { return make<U32>(a.builder, Op::High, {a.value}); }
inline U64 pack(U32::Arg lowHalf, U32::Arg highHalf) { return combine<U64>(Op::Pack, lowHalf, highHalf); }

/// Name the type, as in `select<U32>(c, 1, 0)`, when both choices are numbers.
template <Typed T = Handle, typename A, typename B>
auto select(Bool condition, A a, B b) {
  using Result = std::conditional_t<Typed<A>, A, std::conditional_t<Typed<B>, B, T>>;
  Builder* builder = condition.builder;
  return make<Result>(builder, Op::Select,
                      {condition.value, Either<Result>(a).in(builder), Either<Result>(b).in(builder)});
}

/// The `width` bits from `offset` on, extended by the signedness of `x`.
template <bool Signed>
Int<Type::B32, Signed> field(Int<Type::B32, Signed> x, unsigned offset, unsigned width) {
  if constexpr (Signed)
    return (x << (32 - offset - width)) >> (32 - width);
  else
    return (x >> offset) & ((uint64_t{1} << width) - 1);
}

inline Bool bit(U32 word, unsigned position) { return (word & (1U << position)) != 0; }

struct Sum {
  U32 value;
  Bool carry;
};

// Carries are always built by these four, in the shape from which the simplifier recovers 64-bit arithmetic.
inline Sum addWithCarry(U32 a, U32 b) { return {a + b, (a + b) < a}; }
inline Sum subtractWithBorrow(U32 a, U32 b) { return {a - b, a < b}; }
inline Sum addWithCarry(U32 a, U32 b, Bool carry) {
  Sum first = addWithCarry(a, b), second = addWithCarry(first.value, select<U32>(carry, 1, 0));
  return {second.value, first.carry | second.carry};
}
inline Sum subtractWithBorrow(U32 a, U32 b, Bool borrow) {
  Sum first = subtractWithBorrow(a, b), second = subtractWithBorrow(first.value, select<U32>(borrow, 1, 0));
  return {second.value, first.carry | second.carry};
}

/// One bit for each lane, as in EXEC: a B32 or a B64, by the wave size.
struct Mask : Handle {
  static Mask fromBits(U64 bits) {
    return {{bits.builder, bits.builder->region().waveSize == 64 ? bits.value : low(bits).value}};
  }
  static Mask all(Builder& builder) { return {{&builder, builder.constant(builder.region().maskType(), ~0ULL)}}; }

  U64 bits() const { return builder->region().waveSize == 64 ? U64{*this} : widen(U32{*this}); }
  /// Each lane's own bit.
  Bool lane() const { return make<Bool>(builder, Op::Spread, {value}); }
  /// The lanes of this mask in which `condition` holds.
  Mask where(Bool condition) const {
    return {{builder, builder->add(Op::Ballot, (*builder)[value].type, {condition.value, value})}};
  }
  Bool empty() const { return make<Bool>(builder, Op::Eq, {value, builder->constant((*builder)[value].type, 0)}); }
};

inline U32 laneId(Builder& builder) { return make<U32>(&builder, Op::LaneId, {}); }
inline U64 input(Builder& builder, Input which) { return make<U64>(&builder, Op::Input, {}, uint64_t(which)); }
inline U32 readLane(U32 x, U32::Arg lane) { return combine<U32>(Op::ReadLane, U32::Arg(x), lane); }
inline U32 shuffle(U32 x, U32 lane) { return make<U32>(x.builder, Op::Shuffle, {x.value, lane.value}); }
inline U32 scatter(U32 x, U32 lane, Mask from) {
  return make<U32>(x.builder, Op::Scatter, {x.value, lane.value, from.value});
}

} // namespace drywave::ir

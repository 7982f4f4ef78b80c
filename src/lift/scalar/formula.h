// Turns a formula into a scalar instruction. The formula's signature says how the operands are read and written:
//
//     add(table, "s_cselect_b32", [](U32 a, U32 b, Scc scc) { return select(scc, a, b); });
//
// A value goes to the first operand, a Bool to SCC, and a WithScc to both. Parameters take the remaining operands in
// order, except for those of the types Scc and Old.
#pragma once

#include "lift/table.h"

#include <tuple>

namespace drywave::lift::scalar {

struct Scc : Bool {};

/// What the destination held before.
template <typename T>
struct Old : T {};

/// The instruction's 16-bit field, extended by the signedness of T.
template <typename T>
struct Short : T {};

template <typename T>
struct WithScc {
  T value;
  Bool scc;
};

template <typename T>
WithScc<T> testNonZero(T value) {
  return {value, value != 0};
}

template <typename T>
T read(Lifter& lifter, unsigned index) {
  if constexpr (T::type == ir::Type::B64)
    return as<T>(lifter.read64(lifter.operand(index), T::isSigned ? Reading::I64 : Reading::U64));
  else
    return as<T>(lifter.read(lifter.operand(index), std::same_as<T, F16> ? Reading::F16 : Reading::B32));
}

/// Hands out a formula's arguments.
class Sources {
public:
  Sources(Lifter& lifter, unsigned first) : lifter_(&lifter), next_(first) {}

  template <typename T>
  T take(T /*type*/) {
    return read<T>(*lifter_, next_++);
  }
  Scc take(Scc /*type*/) { return {lifter_->scc()}; }
  template <typename T>
  Old<T> take(Old<T> /*type*/) {
    return {read<T>(*lifter_, 0)};
  }
  template <typename T>
  Short<T> take(Short<T> /*type*/) {
    using Field = std::conditional_t<T::isSigned, int16_t, uint16_t>;
    return {lifter_->constant<T>(static_cast<Field>(lifter_->operand(next_++).value))};
  }

private:
  Lifter* lifter_;
  unsigned next_;
};

template <ir::Typed T>
void writeResult(Lifter& lifter, T value) {
  lifter.write(lifter.operand(0), as<ir::Int<T::type, false>>(value));
}
inline void writeResult(Lifter& lifter, Bool value) { lifter.setScc(value); }
template <typename T>
void writeResult(Lifter& lifter, WithScc<T> result) {
  writeResult(lifter, result.value);
  lifter.setScc(result.scc);
}
inline void writeResult(Lifter& lifter, ir::Sum sum) { writeResult(lifter, WithScc{sum.value, sum.carry}); }

template <typename Result, typename... Parameters>
Semantics semanticsOf(Result (*formula)(Parameters...)) {
  return [formula](Lifter& lifter) {
    Sources sources(lifter, std::same_as<Result, Bool> ? 0 : 1);
    // Braces fix the order of evaluation.
    writeResult(lifter, std::apply(formula, std::tuple<Parameters...>{sources.take(Parameters{})...}));
  };
}

void add(Table& table, std::string_view mnemonics, auto formula) { table.add(mnemonics, semanticsOf(+formula)); }

} // namespace drywave::lift::scalar

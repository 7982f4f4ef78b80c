// A case is a reference for one lane of some instructions. The runner writes the assembly, finds the targets that have
// each mnemonic, and tries edges and random values under several MODEs and EXECs.
#pragma once

#include "lift_vector/values.h"
#include "support/witness.h"

#include <cmath>
#include <functional>
#include <string>
#include <vector>

namespace drywave::test {

struct Inputs {
  Integer a = 0, b = 0, c = 0; ///< The sources, extended by their types. A float gives its bits.
  double x = 0, y = 0, z = 0;  ///< Those that are floats, flushed where MODE says so.
  bool flag = false;           ///< The lane's bit of a mask source.
  bool ieeeMode = false;
  Rounder round;        ///< To the result's type, in MODE's direction.
  bool flushes = false; ///< Whether denormals of that type are flushed.
};

/// An integer is the true result, which the runner wraps or saturates. It flushes a float where MODE says so.
struct Expected {
  Expected(double value) : real(value) {}
  template <typename T>
    requires(!std::is_floating_point_v<T>)
  Expected(T value, bool flag = false) : integer(value), flag(flag) {}

  double real = 0;
  Integer integer = 0;
  bool flag = false;
};

enum Option : uint8_t {
  Saturates = 1, ///< Also run with the clamp bit.
  KeepsDenormals = 2,
  FlushesDenormals = 4,
  RoundsToNearest = 8,
  WithinOneUlp = 16,
  ByMpfr = 32, ///< The reference is MPFR's function for the same operation.
};

struct Case {
  /// Separated by spaces. The names tell packed forms, accumulators, literals and v_cmpx.
  std::string mnemonics;
  /// The result, then the sources: "f32 f32 i32". A result "u32+mask" has a carry. In "2xf16 f32", the reference turns
  /// each of two sources into a half.
  std::string types;
  std::function<Expected(const Inputs&)> reference;
  unsigned options = 0;
  std::string modifiers;
};

using Cases = std::vector<Case>;

Cases integerCases();
Cases bitCases();
Cases comparisonCases();
Cases floatCases();
Cases conversionCases();

/// A case for each of the space-separated `types`, which replaces every `*` in the mnemonics and types of `pattern`.
void addForEach(Cases& cases, std::string_view types, const Case& pattern);

/// Runs a case, and its dual-issue form where there is one. Returns what went wrong, or nothing.
std::string failuresOf(const Case& testCase);

} // namespace drywave::test

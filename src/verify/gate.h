// How close a result must be to what is expected, and how close it is.
#pragma once

#include "verify/layout.h"

namespace drywave::verify {

/// All that is set must hold. With no tolerance set, the bytes must be identical.
struct Gate {
  std::optional<uint64_t> steps;            ///< Between neighbouring numbers: ULPs.
  const NumberType* stepsOf = nullptr;      ///< The format whose numbers those are, if not the elements' own.
  std::optional<double> absolute, relative; ///< They add up to one allowance.
  std::optional<double> psnr, peak;

  // These need no reference.
  bool noNan = false;
  bool allWritten = false;
  std::optional<uint64_t> written;

  bool isExact() const { return !steps && !absolute && !relative && !psnr; }
  /// Of the tolerances, as in "within 2 ULPs".
  std::string str() const;
};

/// Two buffers of one layout.
struct Pair {
  const Layout& layout;
  ByteView expected, actual;
  /// Unless it is empty, only elements that have a byte set here count.
  ByteView mask;

  bool counts(uint64_t index) const;
};

/// How far one element is off. A NaN or an infinity is infinitely far from anything but its like.
struct Distance {
  double error = 0;
  uint64_t steps = 0;
  bool differs = false; ///< In its bits.
  bool fails = false;   ///< A PSNR alone fails no finite element.
};

Distance distanceAt(const Gate& gate, const Pair& pair, uint64_t index);

struct Difference {
  /// The elements that fail or, if only the PSNR does, those that differ. Zero when the gate holds.
  uint64_t count = 0, first = 0;
  uint64_t compared = 0;
  double worstError = 0;
  uint64_t worstSteps = 0;
  std::optional<double> psnr; ///< If the gate asks for one.
};

Difference compare(const Gate& gate, const Pair& pair);

/// As in "1.5 (0x3fc00000)".
std::string describeElement(const Layout& layout, ByteView elements, uint64_t index);
/// As in "37", or "37 [2, 5]" when there is a shape.
std::string describePosition(const Layout& layout, uint64_t index);

} // namespace drywave::verify

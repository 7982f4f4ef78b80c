// Numbers for the tests to compare with. Floats are read and rounded by LLVM's APFloat, never by drywave.
#pragma once

#include "support/test_wave.h"

#include <string>

namespace drywave::test {

/// A format by its name in mnemonics, such as "bf16" or "fp6". "fp8" and "bf8" are the OCP ones.
class Format {
public:
  Format(std::string_view name, bool fnuz = false);

  unsigned bits() const;
  double decode(uint32_t pattern) const;
  /// To nearest, ties to even. Overflow gives infinity, or failing that NaN, or failing that the largest number.
  uint32_t encode(double number) const;
  double largest() const;
  /// The neighbours of `number` towards zero and away from it. Both are `number` itself if the format holds it.
  std::pair<double, double> bracket(double number) const;

private:
  int semantics_;
};

/// Equal with the same sign, or both NaN.
bool isSameNumber(double x, double y);

/// The same bits on every run and every host.
uint32_t randomWord(unsigned number, unsigned lane);

/// Element `index` of those that `lane` packs into the VGPRs from `first` on.
uint32_t elementOf(TestWave& wave, unsigned first, unsigned lane, unsigned index, unsigned bits);
void setElement(TestWave& wave, unsigned first, unsigned lane, unsigned index, unsigned bits, uint32_t value);

/// "v4" or "v[4:7]".
std::string vgprs(unsigned first, unsigned count);

/// The target's mnemonics that start with one of the prefixes, as LLVM knows them.
std::vector<std::string> mnemonicsOf(std::string_view target, std::initializer_list<std::string_view> prefixes);

} // namespace drywave::test

#include "matrix/reference.h"

#include "isa/catalog.h"

#include <llvm/ADT/APFloat.h>

#include <cmath>
#include <map>

namespace drywave::test {
namespace {

using llvm::APFloat;

const llvm::fltSemantics& semanticsOf(int number) {
  return APFloat::EnumToSemantics(static_cast<APFloat::Semantics>(number));
}

APFloat rounded(double number, int semantics, llvm::RoundingMode mode) {
  APFloat value(number);
  bool losesInformation = false;
  value.convert(semanticsOf(semantics), mode, &losesInformation);
  return value;
}

} // namespace

Format::Format(std::string_view name, bool fnuz) {
  const std::map<std::string_view, APFloat::Semantics> all{
      {"f32", APFloat::S_IEEEsingle},
      {"f16", APFloat::S_IEEEhalf},
      {"bf16", APFloat::S_BFloat},
      {"fp8", fnuz ? APFloat::S_Float8E4M3FNUZ : APFloat::S_Float8E4M3FN},
      {"bf8", fnuz ? APFloat::S_Float8E5M2FNUZ : APFloat::S_Float8E5M2},
      {"fp6", APFloat::S_Float6E2M3FN},
      {"bf6", APFloat::S_Float6E3M2FN},
      {"fp4", APFloat::S_Float4E2M1FN},
      {"e8m0", APFloat::S_Float8E8M0FNU},
  };
  semantics_ = all.at(name);
}

unsigned Format::bits() const { return APFloat::getSizeInBits(semanticsOf(semantics_)); }

double Format::decode(uint32_t pattern) const {
  const APFloat value(semanticsOf(semantics_), llvm::APInt(32, pattern).trunc(bits()));
  // A NaN without fraction bits would convert to infinity.
  return value.isNaN() ? std::nan("") : value.convertToDouble();
}

uint32_t Format::encode(double number) const {
  return rounded(number, semantics_, llvm::RoundingMode::NearestTiesToEven).bitcastToAPInt().getZExtValue();
}

double Format::largest() const { return APFloat::getLargest(semanticsOf(semantics_)).convertToDouble(); }

std::pair<double, double> Format::bracket(double number) const {
  const auto away = number < 0 ? llvm::RoundingMode::TowardNegative : llvm::RoundingMode::TowardPositive;
  return {rounded(number, semantics_, llvm::RoundingMode::TowardZero).convertToDouble(),
          rounded(number, semantics_, away).convertToDouble()};
}

bool isSameNumber(double x, double y) {
  return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
}

uint32_t randomWord(unsigned number, unsigned lane) {
  const uint64_t spread = (uint64_t{number} * 64 + lane + 1) * 0x9e37'79b9'7f4a'7c15;
  return ((spread ^ spread >> 31) * 0xbf58'476d'1ce4'e5b9) >> 32;
}

uint32_t elementOf(TestWave& wave, unsigned first, unsigned lane, unsigned index, unsigned bits) {
  return wave.v64(first + index * bits / 32, lane) >> (index * bits % 32) & ((uint64_t{1} << bits) - 1);
}

void setElement(TestWave& wave, unsigned first, unsigned lane, unsigned index, unsigned bits, uint32_t value) {
  const unsigned number = first + index * bits / 32, shift = index * bits % 32;
  const uint64_t change = uint64_t{elementOf(wave, first, lane, index, bits) ^ value} << shift;
  wave.v(number)[lane] ^= static_cast<uint32_t>(change);
  wave.v(number + 1)[lane] ^= change >> 32;
}

std::string vgprs(unsigned first, unsigned count) {
  return count == 1 ? fmt::format("v{}", first) : fmt::format("v[{}:{}]", first, first + count - 1);
}

std::vector<std::string> mnemonicsOf(std::string_view target, std::initializer_list<std::string_view> prefixes) {
  std::vector<std::string> mnemonics;
  for (const isa::CatalogEntry& entry : isa::catalogOf(*target::findTarget(target)))
    for (const std::string_view prefix : prefixes)
      if (entry.mnemonic.starts_with(prefix))
        mnemonics.emplace_back(entry.mnemonic);
  return mnemonics;
}

} // namespace drywave::test

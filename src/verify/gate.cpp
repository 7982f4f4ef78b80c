#include "verify/gate.h"

#include "support/text.h"
#include "support/words.h"
#include "verify/marks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace drywave::verify {
namespace {

constexpr Distance unrelated{INFINITY, UINT64_MAX, true, true};

/// Neighbouring numbers have neighbouring ranks, and both zeros have the same.
uint64_t rankOf(const NumberType& type, uint64_t bits) {
  const uint64_t sign = uint64_t{1} << (8 * type.bytes - 1);
  if (type.isFloat())
    return (bits & sign) != 0 ? sign - (bits ^ sign) : sign + bits;
  return type.isSignedInteger() ? bits ^ sign : bits;
}

uint64_t stepsBetween(const NumberType& type, uint64_t firstBits, uint64_t secondBits) {
  const uint64_t first = rankOf(type, firstBits), second = rankOf(type, secondBits);
  return std::max(first, second) - std::min(first, second);
}

/// Beyond the format's range, rounding would make any two numbers equal.
uint64_t stepsAfterRounding(const NumberType& format, double first, double second) {
  if (format.bytes <= 4) {
    const double largest = format.valueOf(numerics::encodingOf(*format.format).largestFinite());
    if (first != second && std::max(std::abs(first), std::abs(second)) > largest)
      return UINT64_MAX;
  }
  return stepsBetween(format, format.bitsOf(first), format.bitsOf(second));
}

double peakOf(const Gate& gate, const NumberType& type) {
  return gate.peak.value_or(type.isFloat() ? 1 : type.valueOf(type.bitsOf(INFINITY)));
}

} // namespace

std::string Gate::str() const {
  std::vector<std::string> parts;
  if (steps && stepsOf != nullptr)
    parts.push_back(fmt::format("within {} of {}", counted(*steps, "step"), stepsOf->name));
  else if (steps)
    parts.push_back("within " + counted(*steps, "ULP"));
  if (absolute && relative)
    parts.push_back(fmt::format("within {} plus {} relative", *absolute, *relative));
  else if (absolute || relative)
    parts.push_back(absolute ? fmt::format("within {}", *absolute) : fmt::format("within {} relative", *relative));
  if (psnr)
    parts.push_back(fmt::format("PSNR of {} dB or more", *psnr));
  return parts.empty() ? "identical bytes" : join(parts);
}

bool Pair::counts(uint64_t index) const { return mask.empty() || layout.element().bitsAt(mask, index) != 0; }

Distance distanceAt(const Gate& gate, const Pair& pair, uint64_t index) {
  const NumberType& type = pair.layout.element();
  const uint64_t expectedBits = type.bitsAt(pair.expected, index), actualBits = type.bitsAt(pair.actual, index);
  if (expectedBits == actualBits || !pair.counts(index))
    return {};
  const double expected = type.valueOf(expectedBits), actual = type.valueOf(actualBits);
  if (std::isnan(expected) && std::isnan(actual))
    return {.differs = true, .fails = gate.isExact()};
  if (!std::isfinite(expected) || !std::isfinite(actual))
    return unrelated;

  Distance distance{.steps = stepsBetween(type, expectedBits, actualBits), .differs = true};
  // A double cannot tell large neighbouring integers apart.
  distance.error = type.isFloat() ? std::abs(actual - expected) : static_cast<double>(distance.steps);
  if (gate.stepsOf != nullptr)
    distance.steps = stepsAfterRounding(*gate.stepsOf, expected, actual);
  const double allowance = gate.absolute.value_or(0) + gate.relative.value_or(0) * std::abs(expected);
  distance.fails = gate.isExact() || (gate.steps && distance.steps > *gate.steps) ||
                   ((gate.absolute || gate.relative) && distance.error > allowance);
  return distance;
}

Difference compare(const Gate& gate, const Pair& given) {
  Layout layout = given.layout;
  layout.type = &layout.element(); // Looked up once, and not for each element.
  const Pair pair{layout, given.expected, given.actual, given.mask};

  Difference difference;
  Tally failing, differing;
  double squares = 0;
  for (uint64_t index = 0, count = layout.count(); index < count; ++index) {
    difference.compared += pair.counts(index) ? 1 : 0;
    const Distance distance = distanceAt(gate, pair, index);
    if (!distance.differs)
      continue;
    differing.add(index);
    if (distance.fails)
      failing.add(index);
    squares += distance.error * distance.error;
    difference.worstError = std::max(difference.worstError, distance.error);
    difference.worstSteps = std::max(difference.worstSteps, distance.steps);
  }
  if (gate.psnr) {
    const double meanSquare = squares / static_cast<double>(std::max<uint64_t>(difference.compared, 1));
    difference.psnr = 20 * std::log10(peakOf(gate, *layout.type)) - 10 * std::log10(meanSquare);
    if (failing.count == 0 && !(*difference.psnr >= *gate.psnr))
      failing = differing;
  }
  difference.count = failing.count;
  difference.first = failing.first;
  return difference;
}

std::string describeElement(const Layout& layout, ByteView elements, uint64_t index) {
  const NumberType& type = layout.element();
  const uint64_t bits = type.bitsAt(elements, index);
  const unsigned unused = 64 - 8 * type.bytes;
  const std::string number = type.isSignedInteger() ? std::to_string(static_cast<int64_t>(bits << unused) >> unused)
                             : !type.isFloat()      ? std::to_string(bits)
                             : type.bytes == 8      ? fmt::format("{}", type.valueOf(bits))
                                                    : fmt::format("{}", static_cast<float>(type.valueOf(bits)));
  return fmt::format("{} (0x{:0{}x})", number, bits, 2 * type.bytes);
}

std::string describePosition(const Layout& layout, uint64_t index) {
  if (layout.shape.size() < 2)
    return std::to_string(index);
  std::vector<std::string> coordinates(layout.shape.size());
  uint64_t rest = index;
  for (size_t axis = coordinates.size(); axis-- != 0; rest /= layout.shape[axis])
    coordinates[axis] = std::to_string(rest % layout.shape[axis]);
  return fmt::format("{} [{}]", index, join(coordinates));
}

} // namespace drywave::verify

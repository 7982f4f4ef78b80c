#include "verify/contents.h"

#include "support/text.h"
#include "workflow/recipe.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace drywave::verify {
namespace {

/// In the order of Contents::Kind.
const Strings generatorNames{"fill", "values", "ramp", "uniform", "normal"};

/// At least zero, and less than one.
double randomFraction(uint64_t seed, uint64_t index) {
  return static_cast<double>(randomBits(seed, index) >> 11) * 0x1p-53;
}

/// A sum of twelve needs no logarithm or cosine, whose last bits differ between C libraries.
double randomDeviation(uint64_t seed, uint64_t index) {
  constexpr unsigned terms = 12;
  double sum = 0;
  for (unsigned term = 0; term < terms; ++term)
    sum += randomFraction(seed, index * terms + term);
  return sum - terms / 2.0;
}

} // namespace

uint64_t randomBits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

Contents::Contents(const Node& source, DataFiles& files, unsigned frames, uint64_t seed) : seed_(seed) {
  if (source.kind != Node::Kind::Table) {
    files_ = files.open(source, frames);
    changesEachFrame_ = namesEachFrame(source);
    return;
  }
  Strings keys = generatorNames;
  keys.insert(keys.end(), {"seed", "each-frame"});
  source.allowKeys(keys);
  generator_ = oneOf(source, generatorNames);
  if (generator_ == nullptr)
    throw source.error("a generator is one of {}", join(generatorNames));
  kind_ = static_cast<Kind>(std::ranges::find(generatorNames, generator_->key) - generatorNames.begin());
  if (kind_ < Kind::Uniform)
    source.allowKeys({generator_->key});
  if (const Node* given = source.find("seed"))
    seed_ = wholeNumber(*given, 0, UINT64_MAX);
  changesEachFrame_ = isSet(source, "each-frame");
  if (kind_ < Kind::Ramp)
    return;

  if (generator_->items().size() != 2)
    throw generator_->error("expected two numbers");
  first_ = finiteNumber(generator_->items()[0]);
  second_ = finiteNumber(generator_->items()[1]);
  if (kind_ == Kind::Uniform && !(first_ <= second_ && std::isfinite(second_ - first_)))
    throw generator_->error("expected the lowest number, then the highest");
}

void Contents::settlePattern(Layout& layout) {
  for (const Node& number : kind_ == Kind::Values ? generator_->items() : std::span(generator_, 1))
    std::ranges::copy(numberOfType(number, *layout.type), std::back_inserter(pattern_));
  if (kind_ == Kind::Values && layout.bytes == 0)
    layout.bytes = pattern_.size();
  if (pattern_.empty() || layout.bytes % pattern_.size() != 0)
    throw generator_->error("repeating {} values does not give {} elements", generator_->items().size(),
                            layout.count());
}

void Contents::settle(Layout& layout) {
  if (generator_ == nullptr)
    return;
  if (layout.type == nullptr)
    throw generator_->error("a generator needs the buffer's 'type'");
  if (kind_ < Kind::Ramp)
    settlePattern(layout);
  const NumberType& type = *layout.type;
  const auto fits = [&](double number) { return type.valueOf(type.bitsOf(number)) == number; };
  if (kind_ == Kind::Uniform && !type.isFloat() && !(fits(first_) && fits(second_)))
    throw generator_->error("the bounds are not numbers of the type {}", type.name);
}

double Contents::numberAt(uint64_t index, const NumberType& type) const {
  if (kind_ == Kind::Ramp)
    return first_ + second_ * static_cast<double>(index);
  if (kind_ == Kind::Normal)
    return first_ + second_ * randomDeviation(seed_, index);
  const double fraction = randomFraction(seed_, index);
  return first_ + (type.isFloat() ? (second_ - first_) * fraction : std::floor((second_ - first_ + 1) * fraction));
}

Blob Contents::at(unsigned frame, const Layout& layout) const {
  if (!changesEachFrame_)
    frame = 0;
  if (!files_.empty())
    return files_[frame].elements;
  Bytes bytes(layout.bytes);
  for (uint64_t offset = 0; !pattern_.empty() && offset < bytes.size(); offset += pattern_.size())
    std::ranges::copy(pattern_, &bytes[offset]);
  const NumberType& type = layout.element();
  for (uint64_t index = 0, count = layout.count(); kind_ >= Kind::Ramp && index < count; ++index) {
    const uint64_t bits = type.bitsOf(numberAt(frame * count + index, type));
    std::memcpy(&bytes[index * type.bytes], &bits, type.bytes);
  }
  return Blob::holding(std::move(bytes));
}

} // namespace drywave::verify

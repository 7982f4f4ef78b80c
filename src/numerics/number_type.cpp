#include "numerics/number_type.h"

#include "support/error.h"
#include "support/number.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace drywave::numerics {
namespace {

constexpr auto numberTypes = std::to_array<NumberType>({
    {"i8", 1, ",char,signed char,"},
    {"u8", 1, ",unsigned char,uchar,"},
    {"i16", 2, ",short,"},
    {"u16", 2, ",unsigned short,ushort,"},
    {"i32", 4, ",int,"},
    {"u32", 4, ",unsigned int,uint,"},
    {"i64", 8, ",long,long long,"},
    {"u64", 8, ",unsigned long,unsigned long long,ulong,"},
    {"f16", 2, ",half,__half,_Float16,", Element::F16},
    {"f32", 4, ",float,", Element::F32},
    {"f64", 8, ",double,", Element::F64},
    {"bf16", 2, "", Element::Bf16},
    {"fp8", 1, "", Element::Fp8},
    {"bf8", 1, "", Element::Bf8},
    {"fp8fnuz", 1, "", Element::Fp8Fnuz},
    {"bf8fnuz", 1, "", Element::Bf8Fnuz},
});

const NumberType* firstThat(auto fits) {
  const auto* found = std::ranges::find_if(numberTypes, fits);
  return found != numberTypes.end() ? found : nullptr;
}

Bytes bytesOf(auto number, size_t size) {
  Bytes bytes(size);
  std::memcpy(bytes.data(), &number, size);
  return bytes;
}

template <typename Float>
Float parseFloat(std::string_view text) {
  Float number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end())
    throw invalidInput("'{}' is not a number that fits in {} bits", text, 8 * sizeof number);
  return number;
}

Bytes parseInteger(const NumberType& type, std::string_view text) {
  const uint64_t most = UINT64_MAX >> (64 - 8 * type.bytes);
  if (type.name.starts_with('u'))
    return bytesOf(parseNumber(text, 0, most), type.bytes);
  try {
    return bytesOf(text.starts_with('-') ? -parseNumber(text.substr(1), 0, most / 2 + 1)
                                         : parseNumber(text, 0, most / 2),
                   type.bytes);
  } catch (const Error&) {
    throw invalidInput("'{}' is not a whole number from -{} to {}", text, most / 2 + 1, most / 2);
  }
}

uint64_t nearestInteger(const NumberType& type, double number) {
  const uint64_t mask = UINT64_MAX >> (64 - 8 * type.bytes), most = type.isSignedInteger() ? mask / 2 : mask;
  const double whole = std::isnan(number) ? 0 : std::nearbyint(number), end = static_cast<double>(most) + 1;
  if (whole >= 0)
    return whole >= end ? most : static_cast<uint64_t>(whole);
  if (!type.isSignedInteger())
    return 0;
  return static_cast<int64_t>(std::max(whole, -end)) & mask;
}

uint32_t nearestByteFloat(Element element, double number) {
  const Encoding& encoding = encodingOf(element);
  if (std::isnan(number))
    return encoding.quietNan();
  const double largest = decode(element, encoding.largestFinite());
  const double magnitude = std::min(std::abs(number), largest);
  const int exponent = std::max(std::ilogb(magnitude), encoding.minExponent()), point = encoding.fractionBits;
  const uint32_t bits = ((exponent - encoding.minExponent()) << point) +
                        static_cast<uint32_t>(std::nearbyint(std::ldexp(magnitude, point - exponent)));
  const bool keepsSign = bits != 0 || encoding.specials != Specials::NegativeZero;
  return std::signbit(number) && keepsSign ? bits | encoding.signBit() : bits;
}

} // namespace

std::span<const NumberType> NumberType::all() { return numberTypes; }

const NumberType* NumberType::find(std::string_view name) {
  return firstThat([&](const NumberType& type) { return type.name == name; });
}

const NumberType* NumberType::ofNumpy(std::string_view name) {
  return firstThat([&](const NumberType& type) { return type.numpyName() == name; });
}

const NumberType* NumberType::ofParameter(std::string_view spelling) {
  for (const std::string_view suffix : {"*", " const", " volatile"})
    if (spelling.ends_with(suffix))
      spelling.remove_suffix(suffix.size());
  const std::string key = fmt::format(",{},", spelling);
  return firstThat([&](const NumberType& type) { return type.spellings.contains(key); });
}

std::string NumberType::numpyName() const {
  return fmt::format("{}{}{}", bytes == 1 ? '|' : '<', spellings.empty() ? 'u' : name[0], bytes);
}

uint64_t NumberType::bitsAt(ByteView elements, uint64_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &elements[index * bytes], bytes);
  return bits;
}

double NumberType::valueOf(uint64_t bits) const {
  if (format)
    return decode(*format, bits);
  const unsigned unused = 64 - 8 * bytes;
  return isSignedInteger() ? static_cast<double>(static_cast<int64_t>(bits << unused) >> unused)
                           : static_cast<double>(bits);
}

uint64_t NumberType::bitsOf(double number) const {
  if (!format)
    return nearestInteger(*this, number);
  if (bytes == 1)
    return nearestByteFloat(*format, number);
  return bytes == 8 ? std::bit_cast<uint64_t>(number) : encode(*format, number);
}

Bytes NumberType::parse(std::string_view text) const {
  if (!format)
    return parseInteger(*this, text);
  return bytesOf(bitsOf(bytes == 8 ? parseFloat<double>(text) : parseFloat<float>(text)), bytes);
}

} // namespace drywave::numerics

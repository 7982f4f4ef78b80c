// Faults sit at the edges of a type, and where two edges meet. So of an operand's values, every second one is from a
// short list of core values, through which `a` and `b` run at different speeds until they have met in every pair.
// Every fourth is from a longer list of landmarks, where some conversion rounds or saturates. The rest are random, in
// styles that all operands of a thread share, so that sums cancel and products underflow.
#include "ptx_conformance/values.h"

#include "differential/random.h"
#include "support/error.h"
#include "support/hash.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

namespace drywave::conformance {
namespace {

using differential::Random;
using numerics::Element;
using Numbers = std::vector<uint64_t>;

uint64_t lowBits(unsigned count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

uint64_t bitsOf(Element format, double number) {
  return format == Element::F64 ? std::bit_cast<uint64_t>(number) : numerics::encode(format, number);
}

double between(Random& random, double least, double most) {
  return least + (most - least) * std::ldexp(static_cast<double>(random.next() >> 11), -53);
}

struct Edges {
  Numbers core, landmarks;
};

Edges integerEdges(unsigned bits) {
  const uint64_t least = 1ULL << (bits - 1), root = 1ULL << bits / 2;
  Edges edges{{0,
               1,
               2,
               3,
               7,
               ~0ULL,
               -2ULL,
               -7ULL,
               least,
               least + 1,
               least - 1,
               least - 2,
               root,
               root - 1,
               0x7f,
               0x80,
               0x7f'ffff,
               0x80'0000,
               0xff'ffff,
               ~0ULL / 3,
               ~0ULL / 3 * 2,
               0x0123'4567'89ab'cdef}};
  const auto addAround = [&](uint64_t number) {
    for (const uint64_t near : {number - 1, number, number + 1})
      edges.landmarks.insert(edges.landmarks.end(), {near, -near});
  };
  for (const unsigned power : {3, 4, 7, 8, 15, 16, 24, 31, 32, 53, 63})
    if (power < bits)
      addAround(1ULL << power);
  addAround(65520);
  // Halfway between two floats of each precision.
  for (const unsigned precision : {8, 11, 24, 53})
    for (const unsigned power : {precision, bits - 2, bits - 1})
      if (power >= precision && power < bits)
        for (const uint64_t halves : {1, 3})
          addAround((1ULL << power) + (halves << (power - precision)));
  return edges;
}

Edges countEdges() {
  Edges edges{{0, 1, 2, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 127, 255, 256, 257, 0x10001, 1U << 31, ~0ULL}};
  for (uint64_t count = 0; count < 70; ++count)
    edges.landmarks.push_back(count);
  return edges;
}

Edges floatEdges(Element format) {
  const numerics::Encoding& encoding = numerics::encodingOf(format);
  const uint64_t sign = 1ULL << (encoding.bits - 1), normal = 1ULL << encoding.fractionBits, infinity = sign - normal;
  const uint64_t one = bitsOf(format, 1), halfUlp = one - (encoding.fractionBits + 1) * normal;
  Edges edges{{one - 1, one + 1, halfUlp, bitsOf(format, 2), bitsOf(format, 3), bitsOf(format, -0.5),
               infinity | normal / 2, sign | infinity | 1}};
  for (const uint64_t magnitude : Numbers{0, 1, normal - 1, normal, one, infinity - 1, infinity})
    edges.core.insert(edges.core.end(), {magnitude, sign | magnitude});

  for (const double
           number : {
               0.5,       1.5,          2.5,     127.5,      128.5,       255.5,
               32767.5,   32768.5,      65535.5, 0x1p23,     0x1p31,      0x1p31 - 0.5,
               0x1p32,    0x1p52,       0x1p63,  0x1p64, // where integers tie or end
               464.0,     61440.0,      65520.0, 0x1.ffp127, 0x1.ffep127, 0x1.ffffffp127,
               0x1p126, // where floats overflow
               0x1p-10,   0x1p-17,      0x1p-25, 0x3p-25,    0x1.ffcp-15, 0x1.ffffffp-127,
               0x1p-134,  0x1p-150, // and underflow
               0x1.2p0,   0x1.1p0,      0x1.3p0, 0x1.01p0,   0x1.03p0,    0x1.002p0,
               0x1.006p0, 0x1.000001p0,        // and tie
               126.0,     128.0,        150.0, // exponents
           })
    for (const uint64_t near : {bitsOf(format, number) - 1, bitsOf(format, number), bitsOf(format, number) + 1})
      edges.landmarks.insert(edges.landmarks.end(), {near, near ^ sign});
  return edges;
}

class Generator {
public:
  Generator(const Operand& operand, uint64_t seed)
      : type_(*operand.type), range_(operand.range), letter_(operand.name[0]), random_(seed) {
    if (type_.isPredicate() || (type_.elementBits == 8 && range_.empty()))
      range_ = "random";
    else if (range_ == "count")
      edges_ = countEdges();
    else if (range_.empty() || range_ == "nonzero")
      edges_ = type_.floatFormat ? floatEdges(*type_.floatFormat) : integerEdges(type_.elementBits);
  }

  uint64_t at(size_t row) {
    if (range_ == "random")
      return type_.isPredicate() ? random_.below(2) : random_.next();
    if (range_ == "every")
      return row;
    if (range_ == "texels")
      return coordinate();
    if (edges_.core.empty())
      return inInterval();
    const uint64_t value = edgeOrRandom(row) & lowBits(type_.elementBits);
    return value == 0 && range_ == "nonzero" ? 5 : value;
  }

private:
  uint64_t edgeOrRandom(size_t row) {
    const auto& [core, landmarks] = edges_;
    if (const size_t pair = row / 2; row % 2 == 0 && pair < core.size() * core.size())
      return letter_ == 'a' ? core[pair % core.size()] : letter_ == 'b' ? core[pair / core.size()] : random_.pick(core);
    if (row % 4 == 1 && row / 4 < landmarks.size())
      return letter_ == 'a' ? landmarks[row / 4] : random_.pick(landmarks);
    if (range_ == "count")
      return random_.pick(landmarks);
    const uint64_t style = Random(row).next();
    return type_.floatFormat ? randomFloat(style) : randomInteger(style);
  }

  uint64_t randomInteger(uint64_t style) {
    const uint64_t bits = random_.next(), shorter = bits & lowBits(random_.between(1, type_.elementBits));
    return style % 2 == 0 ? bits : random_.percent(50) ? shorter : -shorter;
  }

  uint64_t randomFloat(uint64_t style) {
    const numerics::Encoding& encoding = numerics::encodingOf(*type_.floatFormat);
    const int bias = encoding.bias;
    const std::pair tiny{-bias, 3 - bias}, middling{-2, 2};
    const std::array exponents{std::pair{-bias, bias},
                               middling,
                               std::pair{-8, 8},
                               std::pair{-1, 65},
                               std::pair{-26, 16},
                               std::pair{-bias / 2 - 3, -bias / 2 + 1},
                               tiny,
                               letter_ == 'b' ? middling : tiny};
    const auto [least, most] = exponents[style % exponents.size()];
    const uint64_t field = random_.between(std::max(least + bias, 0), std::min(most, bias) + bias);
    uint64_t fraction = random_.next() & lowBits(encoding.fractionBits);
    if (random_.percent(30))
      fraction &= ~lowBits(random_.below(encoding.fractionBits));
    return uint64_t{random_.percent(50)} << (encoding.bits - 1) | field << encoding.fractionBits | fraction;
  }

  /// Inside and around a small image. It stays clear of the texels' edges and centres, at which two samplers with
  /// different fixed-point formats may choose different texels.
  uint64_t coordinate() {
    const int halves =
        random_.percent(60) ? static_cast<int>(random_.below(12)) : static_cast<int>(random_.below(80)) - 28;
    return bitsOf(*type_.floatFormat, (halves + between(random_, 0.125, 0.875)) / 2);
  }

  /// For a range such as "-8..7", or a single number.
  uint64_t inInterval() {
    const size_t dots = range_.find("..");
    const double least = std::stod(range_.substr(0, dots));
    const double most = dots == std::string::npos ? least : std::stod(range_.substr(dots + 2));
    if (!type_.floatFormat)
      return static_cast<int64_t>(std::floor(between(random_, least, most + 1)));
    if (type_.elementBits > 8)
      return bitsOf(*type_.floatFormat, between(random_, least, most));
    for (;;)
      if (const uint64_t bits = random_.below(256); type_.decode(bits) >= least && type_.decode(bits) <= most)
        return bits;
  }

  const Type& type_;
  std::string range_;
  char letter_;
  Random random_;
  Edges edges_;
};

Bytes generate(const Operand& operand) {
  Bytes bytes(operand.bytes());
  if (operand.role == Operand::Role::Result && operand.range.empty())
    return bytes;
  // Types of one width get the same random values, so that their results compress well together.
  Generator generator(operand, std::stoull(hashOf(asBytes(operand.name)).substr(0, 16), nullptr, 16));
  const size_t size = operand.type->elementBits / 8, elements = operand.type->elements;
  for (size_t index = 0; index < operand.count * elements; ++index) {
    // The elements of a packed value are far apart in the sequence.
    const uint64_t value = generator.at((index / elements + index % elements * 333) % operand.count);
    std::memcpy(&bytes[index * size], &value, size);
  }
  return bytes;
}

} // namespace

const Values& valuesOf(const Operand& operand) {
  static std::map<std::string, Values> known;
  const auto [entry, isNew] =
      known.try_emplace(fmt::format("{} {} {} {}", operand.name, operand.type->name, operand.range, operand.count));
  Values& values = entry->second;
  if (isNew) {
    values.bytes = generate(operand);
    values.hash = hashOf(values.bytes);
  }
  return values;
}

} // namespace drywave::conformance

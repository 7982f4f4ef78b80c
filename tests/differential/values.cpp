#include "values.h"

#include <fmt/core.h>

namespace drywave::differential {
namespace {

uint64_t lowBits(unsigned count) { return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

uint64_t randomIntegerBits(unsigned bits, Random& random) {
  const uint64_t power = uint64_t{1} << random.below(bits);
  const uint64_t noise = random.next();
  const uint64_t top = uint64_t{1} << (bits - 1);
  return random.pick<uint64_t>(
      {noise, noise, noise, noise % power, noise % 70, -(noise % 20), power, power - 1, top - noise % 2});
}

uint64_t randomFloatBits(unsigned bits, Random& random) {
  const unsigned fractionBits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
  const uint64_t maxExponent = lowBits(bits - 1 - fractionBits);
  uint64_t exponent = maxExponent / 2 - 4 + random.below(random.percent(80) ? 12 : 19);
  uint64_t fraction = random.next() & lowBits(fractionBits);
  if (random.percent(35)) // Few digits make ties and equal values.
    fraction &= ~lowBits(fractionBits - random.below(4));
  if (random.percent(12))
    exponent = random.pick<uint64_t>({0, 0, 1, maxExponent - 1, maxExponent, random.below(maxExponent)});
  // LLVM fuses minimumnum into instructions that treat a signalling NaN otherwise, so all NaNs are quiet.
  if (exponent == maxExponent && fraction != 0)
    fraction |= uint64_t{1} << (fractionBits - 1);
  return (random.next() & 1) << (bits - 1) | exponent << fractionBits | fraction;
}

} // namespace

std::string Type::name() const {
  return isVector() ? fmt::format("Vector<{}{}, {}>", kind, bits, lanes) : fmt::format("{}{}", kind, bits);
}

Type randomInteger(Random& random) { return {random.pick({'i', 'u'}), random.pick({8U, 16U, 32U, 32U, 64U})}; }

Type randomFloat(Random& random) { return {'f', random.pick({16U, 32U, 32U, 64U})}; }

Type randomScalar(Random& random) { return random.percent(60) ? randomInteger(random) : randomFloat(random); }

Type randomVectorOf(Type element, Random& random) {
  return {element.kind, element.bits, element.bits < 64 && random.percent(35) ? 4U : 2U};
}

Type randomType(Random& random) {
  if (random.percent(82))
    return randomScalar(random);
  // Most packed instructions are for 16 bits.
  return randomVectorOf(random.percent(50) ? Type{random.pick({'i', 'u', 'f'}), 16} : randomScalar(random), random);
}

uint64_t randomBits(Type type, Random& random) {
  return (type.isFloat() ? randomFloatBits(type.bits, random) : randomIntegerBits(type.bits, random)) &
         lowBits(type.bits);
}

std::string randomLiteral(Type type, Random& random) {
  if (type.isVector())
    return fmt::format("{}({})", type.name(), randomLiteral(type.element(), random));
  if (!type.isFloat())
    return fmt::format("{}({:#x})", type.name(), randomBits(type, random));
  if (random.percent(50)) // Those that an instruction can hold.
    return fmt::format("{}({})", type.name(), random.pick({"0.0", "-0.0", "0.5", "-0.5", "1", "-1", "2", "-2", "4"}));
  return fmt::format("__builtin_bit_cast({}, u{}({:#x}))", type.name(), type.bits, randomBits(type, random));
}

Bytes makeInput() {
  Random random(0);
  Bytes input;
  for (const unsigned floatBits : {0, 16, 32, 64}) {
    for (const size_t end = input.size() + inputSectionBytes; input.size() < end;) {
      const Type type = floatBits == 0 ? randomInteger(random) : Type{'f', floatBits};
      for (unsigned filled = 0; filled < 64; filled += type.bits)
        for (uint64_t value = randomBits(type, random), bit = 0; bit < type.bits; bit += 8)
          input.push_back(value >> bit);
    }
  }
  return input;
}

unsigned inputSectionOf(Type type) { return !type.isFloat() ? 0 : type.bits == 16 ? 1 : type.bits == 32 ? 2 : 3; }

} // namespace drywave::differential

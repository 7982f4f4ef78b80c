#include "numerics/panel.h"

#include "numerics/strip.h"

#include <bit>
#include <numeric>
#include <utility>

namespace drywave::numerics {
namespace {

constexpr uint32_t floatSign = encodingOf(Element::F32).signBit(), floatNan = encodingOf(Element::F32).quietNan();

[[gnu::always_inline]] inline Floats asFloats(Words bits) { return __builtin_bit_cast(Floats, bits); }
[[gnu::always_inline]] inline Words asWords(Floats numbers) { return __builtin_bit_cast(Words, numbers); }

[[gnu::always_inline]] inline Floats widenHalves(Words bits) {
  const auto halves = __builtin_bit_cast(Strip<_Float16>, __builtin_convertvector(bits, Strip<uint16_t>));
  return __builtin_convertvector(halves, Floats);
}

template <Element Kind>
[[gnu::always_inline]] inline Floats widenSmallFloats(Words bits) {
  constexpr Encoding encoding = encodingOf(Kind);
  constexpr uint32_t rebias = (127 - encoding.bias) << 23;
  const Words magnitude = bits & encoding.magnitudeMask();
  const Floats normal = asFloats((magnitude << (23 - encoding.fractionBits)) + rebias);
  // Read as if it were normal, a denormal x gives (x + m) / 2, where m is the smallest normal number.
  const Floats denormal = normal + normal - std::bit_cast<float>(rebias + (1U << 23));
  Words result = asWords(denormal < normal ? denormal : normal);
  if constexpr (encoding.isSigned)
    result |= bits << (32 - encoding.bits) & floatSign;
  if constexpr (encoding.specials == Specials::AllOnes)
    result |= __builtin_bit_cast(Words, magnitude == encoding.magnitudeMask());
  if constexpr (encoding.specials == Specials::NegativeZero)
    result |= __builtin_bit_cast(Words, result == floatSign);
  return asFloats(result);
}

/// The elements in the low bits of each lane.
template <Element Kind>
[[gnu::always_inline]] inline Floats widen(Words bits) {
  constexpr Encoding encoding = encodingOf(Kind);
  constexpr unsigned unused = 32 - encoding.bits;
  if constexpr (Kind == Element::F32 || Kind == Element::Bf16) {
    return asFloats(bits << unused);
  } else if constexpr (Kind == Element::Xf32) {
    return asFloats(bits & xf32Mask);
  } else if constexpr (Kind == Element::F16 || Kind == Element::Bf8) {
    return widenHalves(bits << (16 - encoding.bits));
  } else if constexpr (Kind == Element::E8m0) {
    const Words field = bits & 0xff;
    return asFloats(field == 0 ? Words(1U << 22) : field == 0xff ? Words(floatNan) : field << 23);
  } else if constexpr (encoding.isFloat()) {
    return widenSmallFloats<Kind>(bits);
  } else if constexpr (encoding.isSigned) {
    return __builtin_convertvector(__builtin_bit_cast(Integers, bits << unused) >> unused, Floats);
  } else {
    return __builtin_convertvector(__builtin_bit_cast(Integers, bits << unused >> unused), Floats);
  }
}

template <Element Kind, bool Flush>
struct Unpack {
  static constexpr Encoding encoding = encodingOf(Kind);
  /// The fewest slots that fill whole registers. Unrolling over them makes every shift a constant.
  static constexpr unsigned period = std::lcm(encoding.bits, 32U) / encoding.bits;

  [[gnu::always_inline]] static Floats slotOf(const Words* words, unsigned slot) {
    const unsigned word = slot * encoding.bits / 32, shift = slot * encoding.bits % 32;
    Words bits = words[word] >> shift;
    if (shift + encoding.bits > 32)
      bits |= words[word + 1] << (32 - shift);
    const Floats numbers = widen<Kind>(bits);
    if constexpr (Flush) {
      constexpr auto smallest = std::bit_cast<float>((127 + encoding.minExponent()) << 23);
      return __builtin_elementwise_abs(numbers) < smallest ? Floats(0) : numbers;
    }
    return numbers;
  }

  template <HostVectors>
  [[gnu::always_inline]] static void run(const Unpacker& unpacker, const uint32_t* const* registers, Panel& panel) {
    constexpr unsigned wordCount = period * encoding.bits / 32;
    const unsigned slots = unpacker.slots, strips = unpacker.strips;
    for (unsigned first = 0; first < slots; first += period, registers += wordCount) {
      std::array<const uint32_t*, wordCount> sources;
      std::array<float*, period> targets;
      std::copy_n(registers, wordCount, sources.begin());
      for (unsigned slot = 0; slot < period; ++slot)
        targets[slot] = &panel.numbers[unpacker.slotPlaces[first + slot]];

      for (unsigned strip = 0; strip < strips; ++strip) {
        const size_t place = unpacker.stripPlaces[strip];
        std::array<Words, wordCount> words;
        for (unsigned word = 0; word < wordCount; ++word)
          words[word] = stripAt(sources[word] + strip * stripLanes);
#pragma unroll
        for (unsigned slot = 0; slot < period; ++slot)
          stripAt(targets[slot] + place) = slotOf(words.data(), slot);
      }
    }
  }
};

using UnpackFunction = std::remove_pointer_t<decltype(Unpacker::unpack)>;

template <size_t Index = 0>
UnpackFunction* unpackFunction(Element element, bool flush, HostVectors vectors) {
  if constexpr (Index == encodings.size()) {
    return nullptr;
  } else {
    constexpr auto kind = static_cast<Element>(Index);
    constexpr bool mayFlush = kind == Element::F32 || encodingOf(kind).bits == 16;
    if constexpr (kind != Element::F64 && kind != Element::I32) {
      if (element == kind)
        return flush ? versionOf<Unpack<kind, mayFlush>>(vectors) : versionOf<Unpack<kind, false>>(vectors);
    }
    return unpackFunction<Index + 1>(element, flush, vectors);
  }
}

} // namespace

Unpacker::Unpacker(const Storage& storage, unsigned depth, unsigned lines, bool flush, HostVectors vectors)
    : unpack(unpackFunction(storage.element, flush, vectors)), slots(depth / storage.layout.groups()),
      strips(storage.layout.groups() * lines / stripLanes) {
  // The slots of a register that is only partly used land behind the matrix, where nothing reads them.
  for (unsigned slot = 0; slot < slotPlaces.size(); ++slot)
    slotPlaces[slot] = slot < slots ? storage.layout.depthAt(0, slot) * lines : depth * lines;
  for (unsigned strip = 0; strip < strips; ++strip) {
    const unsigned lane = strip * stripLanes;
    stripPlaces[strip] = storage.layout.depthAt(lane / lines, 0) * lines + lane % lines;
  }
}

} // namespace drywave::numerics

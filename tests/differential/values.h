// The types of generated programs, and values of them that tend to find faults.
#pragma once

#include "random.h"
#include "support/bytes.h"

#include <string>

namespace drywave::differential {

struct Type {
  char kind = 'u'; ///< 'i', 'u' or 'f'.
  unsigned bits = 32;
  unsigned lanes = 1;

  bool isFloat() const { return kind == 'f'; }
  bool isVector() const { return lanes > 1; }
  Type element() const { return {kind, bits}; }
  std::string name() const;
  bool operator==(const Type&) const = default;
};

Type randomInteger(Random& random);
Type randomFloat(Random& random);
Type randomScalar(Random& random);
/// A vector of two or four elements, of 16 bytes at most.
Type randomVectorOf(Type element, Random& random);
Type randomType(Random& random);

/// The bits of a scalar: small numbers, limits and edge cases more often than chance would give them.
uint64_t randomBits(Type type, Random& random);
/// The same as source text. A vector has one value in all lanes.
std::string randomLiteral(Type type, Random& random);

/// The bytes that all programs read. They come in sections: integers, halves, floats, doubles.
inline constexpr unsigned inputSectionBytes = 32 * 1024;
Bytes makeInput();
unsigned inputSectionOf(Type type);

} // namespace drywave::differential

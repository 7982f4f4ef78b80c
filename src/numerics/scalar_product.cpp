#include "numerics/scalar_product.h"

#include "numerics/summation.h"

#include <cmath>

namespace drywave::numerics {
namespace {

/// `width` bits of one lane, whose registers count as one long number.
uint64_t readBits(const uint32_t* const* registers, unsigned lane, unsigned offset, unsigned width) {
  uint64_t bits = registers[offset / 32][lane];
  if (offset % 32 + width > 32)
    bits |= uint64_t{registers[offset / 32 + 1][lane]} << 32;
  return bits >> offset % 32;
}

/// A matrix as numbers, by depth and line.
class Numbers {
public:
  void read(const uint32_t* const* registers, unsigned firstLane, const Storage& storage, unsigned depth,
            unsigned lines, bool flush) {
    lines_ = lines;
    const Encoding& encoding = encodingOf(storage.element);
    const double smallestKept = flush ? std::ldexp(1, encoding.minExponent()) : 0;
    for (unsigned group = 0; group < storage.layout.groups(); ++group) {
      for (unsigned slot = 0; slot < depth / storage.layout.groups(); ++slot) {
        double* row = &numbers_[storage.layout.depthAt(group, slot) * lines];
        for (unsigned line = 0; line < lines; ++line) {
          const uint64_t bits =
              readBits(registers, firstLane + group * lines + line, slot * encoding.bits, encoding.bits);
          const double number = decode(storage.element, bits);
          row[line] = std::abs(number) < smallestKept ? 0 : number;
        }
      }
    }
  }

  double at(unsigned depth, unsigned line) const { return numbers_[depth * lines_ + line]; }

private:
  std::array<double, 2048> numbers_;
  unsigned lines_ = 0;
};

class Factors {
public:
  explicit Factors(const ProductForm& form) : form_(&form) {}

  void read(const uint32_t* const* registers, unsigned firstLane) {
    const ProductForm& form = *form_;
    a_.read(registers, firstLane, form.a, form.blocks * form.terms(), form.size, form.flushFactors);
    registers += form.registersOfA();
    b_.read(registers, firstLane, form.b, form.blocks * form.depth, form.size, form.flushFactors);
    if (form.sparse)
      indices_.read(registers + form.registersOfB(), firstLane, form.indices(), form.terms(), form.size, false);
  }

  /// The terms of one element of D. They last until the next call.
  std::span<const Term> termsOf(unsigned block, unsigned row, unsigned column) {
    const unsigned count = form_->terms();
    for (unsigned k = 0; k < count; ++k) {
      const unsigned rowOfB = form_->sparse ? k / 2 * 4 + static_cast<unsigned>(indices_.at(k, row)) : k;
      terms_[k] = {a_.at(block * count + k, row), b_.at(block * form_->depth + rowOfB, column)};
    }
    return {terms_.data(), count};
  }

private:
  const ProductForm* form_;
  Numbers a_, b_, indices_;
  std::array<Term, 128> terms_;
};

} // namespace

void runScalarProduct(const ProductForm& form, const uint32_t* const* operands, uint32_t* const* results) {
  Factors factors(form);
  const unsigned dwords = form.c.element == Element::F64 ? 2 : 1;
  for (unsigned group = 0; group < form.c.layout.groups(); ++group) {
    if (group == 0 || form.copied)
      factors.read(operands + form.registersOfC(), group * form.size);
    for (unsigned slot = 0; slot < form.registersOfC() / dwords; ++slot) {
      const unsigned depth = form.c.layout.depthAt(group, slot);
      for (unsigned column = 0; column < form.size; ++column) {
        const unsigned lane = group * form.size + column;
        const uint64_t addend = readBits(operands, lane, 32 * dwords * slot, 32 * dwords);
        const uint64_t sum = accumulate(form, addend, factors.termsOf(depth / form.size, depth % form.size, column));
        for (unsigned dword = 0; dword < dwords; ++dword)
          results[dwords * slot + dword][lane] = static_cast<uint32_t>(sum >> 32 * dword);
      }
    }
  }
}

} // namespace drywave::numerics

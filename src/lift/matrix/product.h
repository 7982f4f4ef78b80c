// What MFMA and WMMA share: from a mnemonic and operands to a Matrix node and the registers that it writes.
#pragma once

#include "lift/lifter.h"
#include "numerics/product_form.h"

namespace drywave::lift {

/// One matrix instruction on its way to IR. The constructor fills in what the mnemonic says. The caller adds the
/// layouts, applies its modifiers to the registers, and then writes what `multiply` returns.
class Product {
public:
  explicit Product(Lifter& lifter);

  numerics::ProductForm form;
  numerics::Element addend, result; ///< The elements of C and D.
  unsigned rows = 0;                ///< Of A. Where they are more than the form's size, it takes several products.
  unsigned stretch = 0;             ///< How many elements share a scale; zero without scales.
  bool mixed = false;               ///< Modifiers choose the elements of A and B, and they are Fp8 until then.
  bool saturates = false;           ///< For integers.

  Dwords a, b;
  Dwords c;      ///< One element in each, or half of an F64.
  Dwords extras; ///< Indices, or the scales of A and then those of B.

  /// Call once the form has its elements and layouts.
  void readFactors();
  /// A register range or a repeated constant. A sparse product accumulates in its destination.
  Dwords readAddend(unsigned dwords) const;
  /// The operand after B holds several sets of a sparse product's indices.
  void readIndices(unsigned set);
  unsigned indexSets() const;

  /// D, laid out as `c` is.
  Dwords multiply() const;
  /// Matrix instructions ignore EXEC.
  void write(const Dwords& dwords) const;

private:
  numerics::ProductForm withSummation() const;
  Dwords emit(const numerics::ProductForm& complete, const Dwords& accumulators) const;

  Lifter* lifter_;
};

/// The element that a mixed product's format field names.
numerics::Element mixedElement(int64_t code);

} // namespace drywave::lift

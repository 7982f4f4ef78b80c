#pragma once

#include "numerics/product_form.h"

#include <span>

namespace drywave::numerics {

/// An element of A and the element of B that it meets.
struct Term {
  double a, b;
};

/// The bits of an element of D, from those of the same element of C, by the form's summation.
uint64_t accumulate(const ProductForm& form, uint64_t addend, std::span<const Term> terms);

} // namespace drywave::numerics

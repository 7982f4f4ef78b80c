#pragma once

#include "numerics/product_form.h"

namespace drywave::numerics {

/// MatrixProduct::run, an element at a time, for every form without scales.
void runScalarProduct(const ProductForm& form, const uint32_t* const* operands, uint32_t* const* results);

} // namespace drywave::numerics

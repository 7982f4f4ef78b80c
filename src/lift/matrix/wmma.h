#pragma once

#include "numerics/product_form.h"
#include "target/target.h"

namespace drywave::lift {

/// Completes a form whose sizes and elements are set with the layouts that `unit` has for it. A `mixed` product is one
/// whose instruction takes any of the formats of eight bits or fewer.
void layOutWmma(numerics::ProductForm& form, target::MatrixUnit unit, bool mixed = false);

} // namespace drywave::lift

#pragma once

#include "ptx_conformance/form.h"

namespace drywave::conformance {

struct Comparison {
  size_t values = 0, wrong = 0;
  double worstShare = 0;             ///< The largest part of its tolerance that an accepted value used.
  std::vector<std::string> examples; ///< The first wrong values, each with its operands and what was recorded.
};

/// Any NaN stands for any other. Otherwise values must have the same bits, or be within the form's tolerance.
Comparison compare(const Form& form, ByteView recorded, ByteView computed, size_t maxExamples);

} // namespace drywave::conformance

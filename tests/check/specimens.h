// Small faulty kernels, each with a correct twin. Both come from one text:
//
//     {"overrun", "gfx942 gfx1100", R"(
//     - if (i <= n)
//     + if (i < n)
//         out[i] = 1;  // memory/out-of-bounds
//     )"}
//
// A line that starts with "- " is only in the faulty kernel, and one with "+ " only in its twin. A comment that names a
// rule, perhaps after "possible ", says that the faulty kernel has this finding at this line. It may have no other, and
// the twin none at all. All of a table's kernels for one target are compiled in one go.
#pragma once

#include "target/target.h"

#include <functional>
#include <vector>

namespace drywave::test {

struct Specimen {
  std::string_view name;
  std::string_view targets; ///< Separated by spaces.
  std::string_view body;
};

/// How bodies become a source file.
struct SpecimenLanguage {
  std::string fileName;
  std::function<std::string(const std::string& kernel, const target::Target& target)> opening, closing;
  std::vector<std::string> flags;
};

/// Kernels that are only read, and never run. Each ends with s_endpgm.
SpecimenLanguage assemblySpecimens();
/// HIP kernels with no headers, which all take `parameters`, as in "int* out, int n".
SpecimenLanguage hipSpecimens(const std::string& parameters);

/// Fails the test for each kernel in which `wait` and `hazard` do not find just what its text names.
void expectMarkedFindings(std::span<const Specimen> specimens, const SpecimenLanguage& language);

} // namespace drywave::test

// Reads the files in forms/, each of which describes one group.
#pragma once

#include "ptx_conformance/form.h"

namespace drywave::conformance {

/// The folder that holds forms/, kernels/ and recordings/.
struct Set {
  std::string folder;

  static Set ofCheckout();

  std::vector<std::string> groups() const;
  std::vector<Form> read(std::string_view group) const;
  std::string recordingPath(std::string_view group) const;
};

/// `name` is for messages. A module's path is relative to `folder`.
std::vector<Form> readDescription(std::string_view text, std::string_view name, const std::string& folder);

} // namespace drywave::conformance

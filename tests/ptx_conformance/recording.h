// What a real GPU gave for each form of a group. docs/formats.md describes the file.
#pragma once

#include "ptx_conformance/program.h"

#include <unordered_map>

namespace drywave::conformance {

class Recording {
public:
  /// `provenance` is lines that name the GPU, the driver and the recorder.
  explicit Recording(std::string provenance) : provenance_(std::move(provenance)) {}
  static Recording read(const std::string& path);
  void write(const std::string& path) const;

  const std::string& provenance() const { return provenance_; }

  /// A form that ptxas rejects is added with no results.
  void add(const Form& form, Results results) { add(keyOf(form), std::move(results)); }
  /// Throws when the form's PTX or inputs are not those that were recorded.
  const Results& of(const Form& form) const;

private:
  void add(uint64_t key, Results results);

  std::string provenance_;
  std::vector<uint64_t> order_; ///< Neighbours have like results, so the file keeps them together.
  std::unordered_map<uint64_t, Results> results_;
};

} // namespace drywave::conformance

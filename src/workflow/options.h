// The options that most tables of a recipe may set. Tables are applied from the general to the particular: lists
// grow, and anything else is replaced.
#pragma once

#include "object/code_object.h"
#include "workflow/document.h"

#include <map>
#include <set>

namespace drywave::workflow {

class Options {
public:
  static Strings keys();
  static bool areSetBy(const Node& table);

  void apply(const Node& table);

  /// An option that the target cannot have is an error.
  Strings flagsFor(const target::TargetId& target) const;
  /// A message for each option that the kernel does not show, as happens with assembly or a contrary flag.
  Strings check(const object::CodeObject& code, const object::Kernel& kernel) const;

  /// The sidecars that list the module.
  const std::set<std::string>& capabilities() const { return capabilities_; }
  /// The sidecar for the hashes of the PTX that the module stands in for.
  const std::string& sourceManifest() const { return sourceManifest_; }
  /// Whether a module that replaces PTX is built from that PTX instead.
  bool usesOriginal() const { return usesOriginal_; }
  /// Whether C++ is SYCL, and not HIP.
  bool isSycl() const { return isSycl_; }

private:
  struct Choice {
    std::string value;
    std::string origin;
  };

  Strings flags_;
  Strings includeFolders_;
  std::map<std::string, std::string> defines_; ///< By the macro's name.
  std::set<std::string> capabilities_;
  std::string sourceManifest_ = "source-manifest.txt";
  bool usesOriginal_ = false;
  bool isSycl_ = false;
  std::map<std::string, Choice> choices_;
};

/// What a candidate says about itself.
struct Info {
  std::string numerics = "unspecified";
  bool experimental = false;

  void apply(const Node& table);
};

} // namespace drywave::workflow

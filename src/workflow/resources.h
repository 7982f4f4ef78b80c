// What a kernel uses, and the caps and budgets that a recipe puts on it.
#pragma once

#include "object/code_object.h"
#include "workflow/document.h"

#include <map>

namespace drywave::workflow {

struct KernelUse {
  std::string name; ///< Mangled.
  unsigned waveSize = 0;
  unsigned vgprs = 0, accVgprs = 0, sgprs = 0; ///< VGPRs include AccVGPRs where the two share a file.
  unsigned spills = 0;                         ///< Of both kinds of register.
  unsigned scratch = 0, lds = 0;               ///< In bytes; scratch is for one lane.
  unsigned occupancy = 0;                      ///< In waves for each SIMD.
  std::string limitedBy;
  bool hasDynamicStack = false;

  static KernelUse measure(const object::CodeObject& code, const object::Kernel& kernel);
  std::string str() const;
};

class Limits {
public:
  static Strings keys();

  /// Takes the limits that the table sets, in place of earlier ones.
  void apply(const Node& table);
  void apply(const Limits& later);

  std::optional<unsigned> maxVgprs() const { return valueOf("max-vgprs"); }
  std::optional<unsigned> maxSgprs() const { return valueOf("max-sgprs"); }

  /// A message for each limit that the kernel breaks.
  Strings check(const KernelUse& use) const;
  /// Equal for equal limits.
  std::string str() const;

private:
  struct Bound {
    unsigned value = 0;
    std::string origin;
  };

  std::optional<unsigned> valueOf(const std::string& key) const;

  std::map<std::string, Bound> bounds_;
};

} // namespace drywave::workflow

// The functions of a code object that one kernel reaches.
#pragma once

#include "check/finding.h"
#include "isa/control_flow.h"
#include "object/functions.h"

#include <map>

namespace drywave::check {

class Functions {
public:
  /// Follows `root`, and every call whose target the code gives away.
  Functions(const object::CodeObject& code, const object::Function& root);

  const target::Target& target() const { return *code_.target; }
  const isa::ControlFlow& root() const { return flows_.at(root_.address); }
  /// By entry, the root among them.
  const std::map<uint64_t, isa::ControlFlow>& all() const { return flows_; }

  /// A finding of the root's, with no sites yet.
  Finding newFinding(Tool tool, std::string_view kind, std::string summary) const;
  Site siteOf(const isa::Step& step, std::string role = {}) const;

private:
  const object::CodeObject& object_;
  object::Function root_;
  isa::Code code_;
  std::map<uint64_t, isa::ControlFlow> flows_;
};

} // namespace drywave::check

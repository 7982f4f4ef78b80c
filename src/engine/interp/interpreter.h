#pragma once

#include "engine/core/plan.h"

#include <memory>

namespace drywave::engine::interp {

/// A plan as a list of pre-decoded steps. Many threads may run waves on one interpreter.
class Interpreter {
public:
  /// `plan` must outlive the interpreter.
  explicit Interpreter(const Plan& plan);
  ~Interpreter();

  Status run(Wave& wave) const;

private:
  struct Program;
  std::unique_ptr<const Program> program_;
};

} // namespace drywave::engine::interp

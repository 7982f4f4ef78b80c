#pragma once

#include "verify/subject.h"

namespace drywave::verify {

/// A case's kernels and variables, found in one candidate's modules.
struct Binding {
  struct Call {
    const LoadedModule* module = nullptr;
    const object::Kernel* kernel = nullptr;
    std::vector<object::KernelArgument> parameters;
  };
  struct Variable {
    const LoadedModule* module = nullptr;
    std::string symbol;
  };

  /// A case that does not fit the candidate's code is an error with file and line.
  Binding(const Case& testCase, const Subject& subject);

  std::vector<Call> calls;          ///< One for each step.
  std::map<size_t, Variable> homes; ///< Of the buffers that live in variables.
  std::vector<Variable> globals;    ///< One for each of the case's.
  std::string machineCode;          ///< A hash of the instructions of the modules that are called.
};

/// The modules that have a kernel of that name.
std::vector<const LoadedModule*> modulesWith(const std::string& kernel, const Subject& subject);

} // namespace drywave::verify

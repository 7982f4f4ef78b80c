// PTX to LLVM IR and to HIP: `parse`, then `lower`, then one of the two printers.
#pragma once

#include "ptx/program.h"
#include "target/target.h"

namespace drywave::ptx {

struct Options {
  /// What one of these cannot do is refused. HIP source may be made for none in particular.
  std::vector<const target::Target*> targets;
  /// Only these kernels, and what they use. Empty for the whole module.
  std::vector<std::string> kernels;
  /// Other sources may define what the module declares, and use what it makes visible.
  bool isLinked = false;
};

/// A mistake in the module is an invalid-input error, and what has no translation is unsupported. Both name the line.
Program lower(const Module& module, const Options& options = {});

/// Every opcode that has a meaning in some form, sorted.
std::vector<std::string> opcodes();

/// One self-contained file, with as much of the library as it uses.
std::string printHip(const Program& program);

struct LlvmModule {
  std::string ir;         ///< The program, as LLVM's text. It declares a function for each distinct expression.
  std::string operations; ///< HIP source that defines those functions.
  bool needsDeviceLibraries = false;
};

/// With `lineTables`, the code is marked with the lines of the PTX.
LlvmModule printLlvm(const Program& program, bool lineTables = false);

} // namespace drywave::ptx

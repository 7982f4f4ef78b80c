// The options that several subcommands have in common.
#pragma once

#include "cli/options.h"
#include "target/target.h"
#include "toolchain/compile.h"
#include "workflow/variables.h"

#include <map>

namespace drywave::cli {

/// The GPU of a user who names none.
target::TargetId defaultTarget();

void declareToolchain(Options& options, std::string& folder);
/// --var, for the commands that read a recipe.
void declareVariables(Options& options, workflow::Variables& variables);

/// --arch, --engine, --threads, --timeout and --numerics, for whatever runs kernels.
struct RunOptions {
  std::optional<target::TargetId> arch; ///< Empty when the user chose none.
  std::string engine = "auto";
  unsigned threads = 0;      ///< Zero for one a core.
  double timeoutSeconds = 0; ///< Zero for no limit.
  std::string numerics = "fast";

  void declare(Options& options);
  /// All but --arch.
  void declareEngine(Options& options, std::vector<std::string> engines);

  target::TargetId target() const { return arch.value_or(defaultTarget()); }
  /// The same choices as DRYWAVE_* variables, for the runtime inside another process.
  std::map<std::string, std::optional<std::string>> environment() const;
};

/// --toolchain, --sycl, -I, -D, -O and -l, for whatever compiles.
struct CompileOptions {
  std::string toolchainFolder;
  toolchain::CompileRequest request;

  void declare(Options& options);
  /// --module, for the commands that take a library with NVIDIA's code.
  void declarePtxModule(Options& options);
  toolchain::Toolchain findToolchain() const { return toolchain::Toolchain::find(toolchainFolder); }
  /// Builds the request into the cache, with line tables, prints the warnings and returns the result's path.
  std::string buildToRun(const target::TargetId& target);
};

} // namespace drywave::cli

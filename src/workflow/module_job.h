// Builds one module of one candidate, in two steps, so that a candidate has its name before it is compiled.
#pragma once

#include "support/hash.h"
#include "toolchain/module.h"
#include "workflow/build_info.h"
#include "workflow/plan.h"
#include "workflow/source_manifest.h"
#include "workflow/store.h"

namespace drywave::workflow {

class ModuleJob {
public:
  ModuleJob(const toolchain::Toolchain& toolchain, const Recipe& recipe, const CandidatePlan& candidate,
            ModulePlan plan);

  // Neither step throws an `Error`: it becomes one of the problems.

  /// Settles the flags, and finds the files that the compiler will read.
  void scan();
  /// Compiles, and checks the result against options, caps and budgets.
  void compile();

  bool isSycl() const { return request_.sycl; }
  const Strings& problems() const { return problems_; }
  const std::string& warnings() const { return warnings_; }
  const ModuleInfo& info() const { return info_; }
  /// The SHA-256 of each file that is read, by its path as the compiler saw it.
  const std::map<std::string, std::string>& inputs() const { return inputs_; }
  /// The rules that name one of its kernels.
  const std::set<std::string>& rulesMet() const { return rulesMet_; }

  void addInputsTo(Hasher& hash) const;
  /// The logs, and the assembly where there is any.
  void addLogsTo(Files& files) const;
  /// The code object, and its rows in the sidecars.
  void addCodeTo(Files& files) const;
  std::set<std::string> sidecars() const;

private:
  template <typename Step>
  void attempt(Step step);
  object::CodeObject compileOnce();
  void applyRulesOfItsKernels();
  std::map<std::string, std::string> hashInputs() const;
  Limits limitsOf(const object::Kernel& kernel) const;
  void requestCaps(const object::CodeObject& code);
  void check(const object::CodeObject& code);

  const toolchain::Toolchain& toolchain_;
  const CandidatePlan& candidate_;
  ModulePlan plan_;
  toolchain::ModuleRequest request_;
  std::map<std::string, std::string> inputs_;
  ModuleInfo info_;
  std::shared_ptr<const Bytes> code_;
  std::string assembly_;
  ManifestRows manifestRows_;
  std::string warnings_;
  std::set<std::string> rulesMet_;
  Strings problems_;
};

/// The names that a recipe may call these kernels by, for suggestions.
Strings plainNamesOf(std::span<const KernelUse> kernels);

} // namespace drywave::workflow

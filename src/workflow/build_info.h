// A candidate's build-info.json. docs/formats.md describes it.
#pragma once

#include "workflow/resources.h"
#include "workflow/variables.h"

namespace drywave::workflow {

struct HashedFile {
  std::string name;
  std::string sha256; ///< In lower case.
};

struct ModuleInfo {
  std::string name;   ///< The code object is NAME.hsaco.
  std::string sha256; ///< In lower case.
  std::string source, kernel;
  bool redistributable = true;
  Strings flags;
  std::vector<KernelUse> kernels;
};

struct BuildInfo {
  static constexpr unsigned formatVersion = 1;
  static constexpr std::string_view fileName = "build-info.json";

  std::string architecture;
  std::vector<std::pair<std::string, std::string>> variant; ///< Each axis with its value, in the recipe's order.
  bool isControl = false;
  bool experimental = false;
  std::string numerics;
  std::string validation = "pending";
  std::string compiler, compilerVersion;
  Strings flags; ///< Those that all modules have.
  std::vector<ModuleInfo> modules;
  std::vector<HashedFile> sidecars;
  std::vector<HashedFile> sources;
  Variables variables;
  std::string commit; ///< Empty outside a repository.
  bool hasUncommittedChanges = false;
  std::string inputHash;
  std::string drywaveVersion;

  /// Each axis is a key of the file too, so it cannot have one of these names.
  static bool isReservedKey(const std::string& name);

  std::string json() const;
};

/// What a build-info.json promises about the files beside it.
struct Manifest {
  std::string inputHash; ///< Empty unless drywave wrote the file.
  std::vector<HashedFile> files;

  static Manifest read(const std::string& path);
};

} // namespace drywave::workflow

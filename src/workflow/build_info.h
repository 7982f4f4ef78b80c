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
  std::vector<KernelUse> kernels; ///< Empty in porters' files.

  std::string fileName() const { return name + ".hsaco"; }
};

struct BuildInfo {
  static constexpr unsigned formatVersion = 1;
  static constexpr std::string_view fileName = "build-info.json";

  std::string architecture;
  std::vector<std::pair<std::string, std::string>> variant; ///< Each axis with its value, in the recipe's order.
  /// What the recipe names as the target's default, on the axes where it names one.
  std::vector<std::pair<std::string, std::string>> defaultVariant;
  bool isControl = false;
  bool experimental = false;
  std::string numerics;
  std::string validation = "pending";
  std::string validationRecord; ///< The SHA-256 of the record behind `validation`, if there is one.
  std::string compiler, compilerVersion;
  Strings flags; ///< Those that all modules have.
  std::vector<ModuleInfo> modules;
  std::vector<HashedFile> sidecars;
  std::vector<HashedFile> sources;
  Variables variables;
  std::string commit; ///< Empty outside a repository.
  bool hasUncommittedChanges = false;
  std::string inputHash; ///< Empty unless drywave built the candidate.
  std::string drywaveVersion;

  /// The text that this was read from, if it was.
  std::string original;

  /// Takes what drywave writes, and what porters' PowerShell scripts do. Where a file has no `variant`, each unknown
  /// key with a string is an axis. The names of modules and sidecars are checked to be plain file names.
  static BuildInfo parse(ByteView file);
  /// `path` is the file, or its candidate's folder.
  static BuildInfo read(const std::string& path);

  /// Each axis is a key of the file too, so it cannot have one of these names.
  static bool isReservedKey(const std::string& name);

  /// The code objects, then the sidecars, by the names of their files.
  std::vector<HashedFile> files() const;

  /// UTF-8. Of a file that was read, only what has been changed since is rewritten: unknown keys and the order stay.
  std::string json() const;
};

} // namespace drywave::workflow

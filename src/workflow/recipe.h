// A drywave.toml file, checked in full, whichever part of it is then built. docs/recipes.md describes it.
#pragma once

#include "target/target.h"
#include "workflow/variables.h"

namespace drywave::workflow {

/// One code object of each candidate.
struct Module {
  std::string name;   ///< Of its files, without an extension.
  std::string source; ///< Relative to the recipe's folder.
  std::string kernel; ///< The kernel that it must hold, if the recipe names one.
  bool redistributable = true;
  Strings originals;                 ///< The PTX or the libraries that the source is a replacement for.
  std::optional<unsigned> ptxModule; ///< Which module of a library is meant, where several define the kernel.
  bool standsInForPtx = false;       ///< It has originals, or its source is PTX or holds some.
  Node table;                        ///< Its [[module]] table, or an empty one.

  /// Whether the recipe shows, before anything is compiled, that [kernel.NAME] means this module.
  bool isFor(const std::string& kernelName) const { return kernelName == (kernel.empty() ? name : kernel); }
};

struct Recipe {
  static constexpr unsigned formatVersion = 1;

  std::string path;
  std::string folder; ///< What its paths are relative to.
  Node root;          ///< With the variables' values filled in.
  Variables variables;
  std::vector<target::TargetId> targets;
  std::vector<Module> modules;

  /// `path` is the file, or a folder that holds a drywave.toml.
  static Recipe read(const std::string& path, const Variables& given = {});

  /// Each axis is a table of values, and each value a table of options.
  std::span<const Node> axes() const { return root.entriesOf("axis"); }
  /// The axis or one of its values by name. Any other name is an error that suggests the nearest.
  const Node& axis(const std::string& name) const;
  const Node& axisValue(const std::string& axisName, const std::string& name) const;

  /// The [[case]] tables. Building does not look inside them.
  std::span<const Node> cases() const { return root.itemsOf("case"); }
};

/// The path itself, or the drywave.toml in it.
std::string recipeFileAt(const std::string& path);

/// A list's items, or the node itself where one value stands for a list of it.
std::span<const Node> oneOrMore(const Node& node);

} // namespace drywave::workflow

// Finds the code objects in whatever holds them: a raw ELF file, offload bundles, or a host program or library.
#pragma once

#include "object/code_object.h"

#include <filesystem>
#include <optional>

namespace drywave::object {

/// A code object that has been found but not yet parsed.
struct Entry {
  std::string targetName;                 ///< As the file spells it, with suffixes.
  std::optional<target::TargetId> target; ///< Empty when drywave does not know that target.
  ByteView bytes;
  std::shared_ptr<const void> owner;

  CodeObject open() const { return {bytes, owner}; }
};

/// One translation unit, built for several targets. A raw code object counts as a bundle of one.
struct Bundle {
  std::vector<Entry> entries;

  /// The entry that `device` would load: its own target before a generic one. Null when there is none.
  const Entry* select(const target::TargetId& device) const;
  /// "gfx90a:xnack-, gfx1030".
  std::string targetNames() const;
};

/// Never empty: bytes that hold no GPU code are invalid input. Only compressed bundles are read beyond their headers.
std::vector<Bundle> readBundles(ByteView bytes, const std::shared_ptr<const void>& owner);
std::vector<Bundle> readBundles(const std::filesystem::path& file);

/// Reads the bundle or raw code object at `start` in this process. The HIP API passes no size with it.
/// Unless the bundle is compressed, its entries point into the caller's memory.
Bundle readBundleInMemory(const void* start);

} // namespace drywave::object

#pragma once

#include "support/bytes.h"

#include <optional>
#include <string>

namespace drywave::engine::jit {

/// Optimised regions and generated objects on disk, a file for each key. Any number of processes may share a folder:
/// files appear in one step and carry a checksum. Nothing here fails, for a cache that is damaged or unwritable only
/// costs time.
class Cache {
public:
  /// An empty `folder` gives a cache that holds nothing.
  Cache(std::string folder, uint64_t limitBytes) : folder_(std::move(folder)), limitBytes_(limitBytes) {}

  /// The user's, limited to DRYWAVE_JIT_CACHE_MIB.
  static Cache open();

  std::optional<Bytes> load(const std::string& key) const;
  void store(const std::string& key, ByteView object) const;

  /// Stores, and trims if that is due.
  void keep(const std::string& key, ByteView object) const;

  /// Whether to trim after storing this: true about once for each sixteenth of the limit, whichever processes fill it.
  bool isTrimDue(const std::string& key, uint64_t bytes) const;
  /// Removes the files that were used longest ago, until the rest leave room for more.
  void trim() const;

private:
  std::string pathOf(const std::string& key) const { return folder_ + '/' + key; }

  std::string folder_;
  uint64_t limitBytes_;
};

} // namespace drywave::engine::jit

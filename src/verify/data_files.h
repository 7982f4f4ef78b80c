// The files that cases name. Each is opened and hashed once, so that a verdict can be bound to all of them.
#pragma once

#include "verify/fields.h"
#include "workflow/build_info.h"

#include <memory>

namespace drywave::verify {

struct Blob {
  std::shared_ptr<const void> owner;
  ByteView bytes;

  static Blob holding(Bytes bytes);
};

struct DataFile {
  std::string sha256;
  Blob elements; ///< Without the header of a .npy file.
  Layout layout;
};

class DataFiles {
public:
  /// `folder` is the recipe's.
  explicit DataFiles(std::string folder) : folder_(std::move(folder)) {}

  /// The file that the node names or, if that name has "{frame}" in it, one for each frame. They have one layout.
  std::vector<DataFile> open(const Node& name, unsigned frames);
  /// Notes each file in the folder that the node names, and returns its path.
  std::string openFolder(const Node& name);

  std::vector<workflow::HashedFile> hashes() const;

private:
  const DataFile& load(const std::string& name);

  std::string folder_;
  std::map<std::string, DataFile> files_;
};

/// Whether the node names a file for each frame.
bool namesEachFrame(const Node& name);

} // namespace drywave::verify

// The output folder of builds. Any number of threads and processes may use it at once.
#pragma once

#include "support/descriptor.h"

#include <map>
#include <string>

namespace drywave::workflow {

/// Contents by name.
using Files = std::map<std::string, std::string>;

/// One writer's turn in an output folder, with a place to prepare files that are then moved.
class Draft {
public:
  explicit Draft(const std::string& store);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::string& path() const { return path_; }
  std::string pathOf(const std::string& name) const { return path_ + '/' + name; }
  /// Returns when they are on the disk.
  void write(const Files& files) const;

private:
  Descriptor lock_;
  std::string path_;
};

/// Returns when the file, or the folder's list of names, is on the disk.
void flush(const std::string& path);
void moveTo(const std::string& source, const std::string& destination);

class Store {
public:
  /// Creates the folder, unless it exists.
  explicit Store(std::string folder);

  std::string pathOf(const std::string& name) const;

  /// Whether the candidate is there. One that is damaged, or came from other inputs, is an error.
  bool holds(const std::string& name, const std::string& inputHash) const;
  /// The candidate appears whole or not at all. If another build was first, its folder stays.
  void publish(const std::string& name, const Files& files) const;

  /// Replaces the logs of the combination's last failure, and returns their folder.
  std::string keepFailure(const std::string& label, const Files& files) const;
  void forgetFailure(const std::string& label) const;

  void recordLatestBuild(const std::string& record) const;

private:
  std::string folder_;
};

} // namespace drywave::workflow

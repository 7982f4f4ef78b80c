#pragma once

#include "hip/graph/live.h"
#include "hip/operation.h"

#include <map>

namespace drywave::hip {

/// A resource of the program's, which is told when the last reference to it has gone.
class UserObject : public Live<UserObject>, public std::enable_shared_from_this<UserObject> {
public:
  explicit UserObject(HostCall destroy) : Live(this), destroy_(destroy) {}
  ~UserObject() { destroy_.function(destroy_.data); }

private:
  HostCall destroy_;
};

/// The references that one holder has: the program, a graph, or a launch that has not ended.
class References {
public:
  void retain(const std::shared_ptr<UserObject>& object, unsigned count) { counts_[object] += count; }

  /// Does nothing unless it has that many.
  void release(const std::shared_ptr<UserObject>& object, unsigned count) {
    const auto found = counts_.find(object);
    if (found == counts_.end() || found->second < count)
      return;
    found->second -= count;
    if (found->second == 0)
      counts_.erase(found);
  }

  bool isEmpty() const { return counts_.empty(); }

private:
  std::map<std::shared_ptr<UserObject>, uint64_t> counts_;
};

} // namespace drywave::hip

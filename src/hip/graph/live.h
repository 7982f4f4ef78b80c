#pragma once

#include "hip/status.h"
#include "support/fork.h"

#include <unordered_set>

namespace drywave::hip {

/// For objects that a program holds by pointer while something else owns them. A stale pointer is never followed.
template <typename T>
class Live {
public:
  Live(const Live&) = delete;
  Live& operator=(const Live&) = delete;

  static bool exists(const T* handle) {
    const std::lock_guard lock(all().mutex);
    return all().objects.contains(handle);
  }

  static T& find(const T* handle, Status otherwise = Status::InvalidValue) {
    require(exists(handle), otherwise);
    return const_cast<T&>(*handle);
  }

private:
  friend T;

  struct All {
    ForkSafeMutex mutex;
    std::unordered_set<const void*> objects;
  };

  static All& all() {
    static All& all = *new All;
    return all;
  }

  explicit Live(const T* self) : self_(self) {
    const std::lock_guard lock(all().mutex);
    all().objects.insert(self_);
  }

  ~Live() {
    const std::lock_guard lock(all().mutex);
    all().objects.erase(self_);
  }

  const T* self_;
};

} // namespace drywave::hip

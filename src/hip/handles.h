#pragma once

#include "hip/status.h"
#include "support/fork.h"

#include <memory>
#include <unordered_map>
#include <vector>

namespace drywave::hip {

/// The objects that a program holds by pointer. A stale or foreign pointer is an invalid handle, and is never followed.
template <typename T>
class Handles {
public:
  T* add(std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    T* handle = object.get();
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  /// Null when there is no such object.
  std::shared_ptr<T> tryFind(const T* handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found != objects_.end() ? found->second : nullptr;
  }

  std::shared_ptr<T> find(const T* handle, Status otherwise = Status::InvalidHandle) const {
    std::shared_ptr<T> object = tryFind(handle);
    require(object != nullptr, otherwise);
    return object;
  }

  std::shared_ptr<T> remove(const T* handle, Status otherwise = Status::InvalidHandle) {
    const std::lock_guard lock(mutex_);
    auto node = objects_.extract(handle);
    require(!node.empty(), otherwise);
    return std::move(node.mapped());
  }

  std::vector<std::shared_ptr<T>> all() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<T>> objects;
    objects.reserve(objects_.size());
    for (const auto& [handle, object] : objects_)
      objects.push_back(object);
    return objects;
  }

private:
  mutable ForkSafeMutex mutex_;
  std::unordered_map<const T*, std::shared_ptr<T>> objects_;
};

} // namespace drywave::hip

#pragma once

#include <cstddef>
#include <memory>

namespace drywave::check {

/// That many zero bytes. A large block takes memory only where it is written.
std::shared_ptr<void> zeroedBytes(size_t bytes);

template <typename T>
std::shared_ptr<T[]> zeroedArray(size_t count) {
  return std::static_pointer_cast<T[]>(zeroedBytes(count * sizeof(T)));
}

} // namespace drywave::check

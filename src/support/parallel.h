#pragma once

#include <cstddef>
#include <functional>

namespace drywave {

/// Calls `step` with each index below `count`, on up to `jobs` threads; zero means one a core. After an exception no
/// further call starts, and that of the lowest index is thrown again.
void forEachInParallel(size_t count, unsigned jobs, const std::function<void(size_t)>& step);

} // namespace drywave

#pragma once

#include <functional>

namespace drywave {

/// Runs `task`, which must not throw, on an idle thread of the process's pool, or else on a new one: tasks never wait
/// for each other's threads. The threads block the program's signals, and nobody joins them at exit.
/// Throws std::system_error when the system has no thread to give.
void runInBackground(std::move_only_function<void()> task);

} // namespace drywave

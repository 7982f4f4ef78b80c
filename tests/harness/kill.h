#pragma once

#include <functional>

namespace drywave::harness {

/// Runs `action` in a child process, which gets SIGKILL just before its system call number `step`, counting from zero
/// those of its main thread that can change a file. Returns false when it ended first. `action` may call exec.
bool killAtStep(unsigned step, const std::function<void()>& action);

} // namespace drywave::harness

#pragma once

#include "support/process.h"

namespace drywave::engine::jit {

/// Starts a program that is no child of this process, so that it never shows up in the host program's `wait` or sends
/// it a SIGCHLD. It has a session of its own, no preloaded libraries, and of our descriptors only `streams`.
void startOrphan(const std::vector<std::string>& arguments, StandardStreams streams);

} // namespace drywave::engine::jit

// The steps that take SYCL. Those that build return the path of their output.
#pragma once

#include "toolchain/driver.h"

namespace drywave::toolchain {

/// What DPC++ needs both to compile and to link for the targets.
Arguments syclMode(const Driver& driver, std::span<const target::TargetId> targets);

std::string buildSyclCodeObject(Driver& driver, std::span<const Source> sources, const target::TargetId& target);
std::string buildSyclAssembly(Driver& driver, std::span<const Source> sources, const target::TargetId& target);
/// The host object or the program that the request asks for.
std::string buildSyclForHost(Driver& driver, std::span<const Source> sources);

/// DPC++'s messages without those about drywave's additions to the device libraries.
std::string withoutLayoutWarnings(std::string_view messages);

} // namespace drywave::toolchain

// How large an input may be. docs/limits.md lists these, together with the limits that belong to one format.
#pragma once

#include <cstdint>
#include <string_view>

namespace drywave::limits {

inline constexpr uint64_t mebibyte = 1 << 20, gibibyte = 1 << 30;

inline constexpr uint64_t file = 64 * gibibyte;
/// A pipe or a device states no size, so it has to be read as far as this to be refused.
inline constexpr uint64_t stream = 512 * mebibyte;
inline constexpr uint64_t text = gibibyte;
inline constexpr uint64_t recipe = 16 * mebibyte;
inline constexpr uint64_t json = 64 * mebibyte;

inline constexpr uint64_t unpackedBundle = 16 * gibibyte;
inline constexpr uint64_t unpackedNvidiaModule = gibibyte;
inline constexpr uint64_t unpackedPackage = 4 * gibibyte;

// For TOML and JSON, whose trees are walked by recursion, and whose keys are searched in their order.
inline constexpr unsigned nesting = 64;
inline constexpr unsigned keysInTable = 4096;

/// Throws the invalid-input error "SUBJECT is larger than 16 MiB, which is the most that drywave takes".
void checkSize(std::string_view subject, uint64_t bytes, uint64_t limit);

} // namespace drywave::limits

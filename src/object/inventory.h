// Everything that a file holds for GPUs, whether or not it is ready to load.
#pragma once

#include "object/container.h"

#include <functional>

namespace drywave::object {

enum class Form : uint8_t {
  Linked,
  Relocatable, ///< Machine code, as `clang -c` leaves it.
  Bitcode,     ///< LLVM IR, as -fgpu-rdc leaves it.
};

inline bool isBitcode(ByteView bytes) { return asText(bytes).starts_with("BC\xc0\xde"); }
Form formOf(ByteView entry);

/// `member` is the name of the archive's member that holds the bundle, and empty in other files.
using BundleVisitor = std::function<void(const Bundle& bundle, const std::string& member)>;

/// What it means when a file holds no bundle.
enum class Absence : uint8_t { IsInvalid, IsFine };

/// Visits the bundles one at a time, so that only one is ever decompressed.
void forEachBundle(ByteView bytes, const std::shared_ptr<const void>& owner, const BundleVisitor& visit,
                   Absence absence = Absence::IsInvalid);

} // namespace drywave::object

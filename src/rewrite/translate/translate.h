// Makes a code object for another target out of a finished one.
#pragma once

#include "object/container.h"

namespace drywave::rewrite {

/// The variable that holds virtual LDS, in code objects that have any.
inline constexpr std::string_view ldsPoolName = "__drywave_lds_pool";

struct TranslateOptions {
  /// The dynamic LDS of every launch. It becomes part of each kernel's own, so the result is launched with none.
  uint32_t dynamicLdsBytes = 0;
  /// How many workgroups can have virtual LDS at a time. Zero gives one for each of the target's compute units.
  uint32_t ldsSlots = 0;
};

/// The result has the same kernels, arguments and variables. What cannot be done safely is unsupported.
Bytes translate(const object::CodeObject& code, const target::TargetId& to, const TranslateOptions& options = {});

/// Whether `translate` replaces single instructions and keeps the others, with their schedule.
bool isWithinFamily(const target::Target& from, const target::Target& to);

/// The entry that translates to `to` with the least change: at best one that already runs there. Null if drywave knows
/// the target of none.
const object::Entry* bestSource(const object::Bundle& bundle, const target::TargetId& to);

} // namespace drywave::rewrite

#pragma once

#include "device/dispatch.h"
#include "device/fault.h"

namespace drywave::device {

/// The bare facts of a wave that cannot or may not go on.
struct Halt {
  Fault::Cause cause = Fault::Cause::Access;
  uint64_t workgroup = 0;
  unsigned wave = 0;
  uint64_t address = 0; ///< In the image.
  uint64_t target = 0;  ///< Of a jump.
  engine::Stop stop;
  uint64_t scratch = 0; ///< The wave's.
};

/// Puts them in the user's terms.
Fault diagnose(const Halt& halt, const Dispatch& dispatch, const Memory& memory, const Options& options);

/// The part of that which concerns a bad access: the fault's `access` and `summary`.
void describeAccess(Fault& fault, const Halt& halt, const Dispatch& dispatch, const Memory& memory);
/// The offset in its thread's scratch that a bad access was aiming for, if it was.
std::optional<int32_t> scratchOffset(const Halt& halt, const Dispatch& dispatch);

} // namespace drywave::device

// The statements at which threads wait for each other.
#pragma once

#include "ptx/flow.h"

namespace drywave::ptx {

bool isBlockBarrier(const Statement& statement);
bool arrivesAtNamedBarrier(const Statement& statement);
/// Its one input is the ticket.
bool awaitsNamedBarrier(const Statement& statement);

/// The mask of the lanes that have to run the statement together, if any do.
std::optional<Value> membersOf(const Statement& statement);

/// A write that another thread may be waiting for.
bool signals(const Statement& statement);

enum class Spin : uint8_t {
  None,
  Poll, ///< It reads one place until that changes.
  Lock, ///< It tries until it has taken a lock, and the thread that has is held at the loop's exit by those that try
        ///< on.
};

/// What kind of loop that does nothing but wait the statement is the heart of.
Spin spinAt(const Routine& routine, const Flow& flow, size_t statement);

} // namespace drywave::ptx

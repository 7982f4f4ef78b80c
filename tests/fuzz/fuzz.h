// Whatever its input, a parser returns or throws an `Error`. Anything else is a fault: a crash, another exception, a
// sanitizer's report, or a result that breaks a rule which the target checks.
#pragma once

#include "support/error.h"
#include "support/file.h"

namespace drywave::fuzz {

/// Each target defines this.
void parse(ByteView input);

/// Whether `parse` returns.
bool isAccepted(ByteView input);

/// Throws something other than an `Error` unless the rule holds.
void require(bool holds, const char* rule);

/// Reads each byte, so that AddressSanitizer sees a view that has left its buffer.
void touch(ByteView bytes);

/// Runs a step that may be refused without that ending the input's turn. Returns whether it ran to its end.
bool attempt(auto step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    require(*error.what() != '\0', "an error has a message");
    return false;
  }
}

/// One input can stand for several files. Each starts with a line "--- NAME", and ends before the newline that precedes
/// the next such line.
std::vector<std::pair<std::string, std::string>> filesIn(ByteView input);

/// A folder that lasts as long as the process.
const TemporaryFolder& scratch();

} // namespace drywave::fuzz

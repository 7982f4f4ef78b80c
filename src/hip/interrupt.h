// Ctrl-C stops the running kernels first, so that they can say where they were, and then does what it would have done.
#pragma once

namespace drywave::hip {

/// Puts a handler before the program's own, unless the program ignores the signal.
void watchForInterrupt();

/// Ends the process if that was put off for a kernel's sake. Call it after each launch has been reported.
void finishInterrupt();

} // namespace drywave::hip

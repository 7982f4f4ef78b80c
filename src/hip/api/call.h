// The frame around every HIP function: it starts the runtime, and turns exceptions into the call's status.
#pragma once

#include "hip/runtime.h"

namespace drywave::hip {

/// The major version of HIP that the program was built for. Some enumerations and structures changed at 6.
int programVersion();
/// The first library to call this decides, as its symbols are the ones that the process binds to.
void setProgramVersion(int major);

/// Records `status` as the thread's last error, if it is one, and returns it.
Status endCall(Status status);
Status statusOfCurrentException();

/// For calls that still work after a kernel has faulted.
template <typename Body>
Status query(Body body) {
  try {
    body(Runtime::get());
    return endCall(Status::Success);
  } catch (...) {
    return endCall(statusOfCurrentException());
  }
}

/// For all other calls.
template <typename Body>
Status call(Body body) {
  return query([&](Runtime& runtime) {
    runtime.checkHealth();
    body(runtime);
  });
}

inline void checkDevice(int ordinal) { require(ordinal == 0, Status::InvalidDevice); }

} // namespace drywave::hip

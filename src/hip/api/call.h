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
/// Before HIP 7, hipGetLastError after a launch speaks of that launch alone, and programs count on it.
void forgetErrorBeforeLaunch();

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

/// For those that are not safe while a stream is being captured.
template <typename Body>
Status unsafeCall(Body body) {
  return call([&](Runtime& runtime) {
    runtime.streams.checkUnsafeCall();
    body(runtime);
  });
}

/// For those that ask whether work is done. Programs poll, so "not ready" is not thrown.
template <typename IsDone>
Status poll(IsDone isDone) {
  bool done = false;
  const Status status = call([&](Runtime& runtime) {
    done = isDone(runtime);
    runtime.checkHealth();
  });
  return status == Status::Success && !done ? Status::NotReady : status;
}

/// For a result that the program may pass null for.
template <typename T>
void tellIfAsked(T* result, std::type_identity_t<T> value) {
  if (result != nullptr)
    *result = value;
}

} // namespace drywave::hip

#pragma once

#include <optional>
#include <string>

namespace drywave::hip {

/// The values of hipError_t that this runtime returns.
enum class Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidConfiguration = 9,
  InvalidPitchValue = 12,
  InvalidSymbol = 13,
  InvalidDevicePointer = 17,
  InvalidMemcpyDirection = 21,
  MissingConfiguration = 52,
  InvalidDeviceFunction = 98,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  UnsupportedLimit = 215,
  ContextAlreadyInUse = 216,
  FileNotFound = 301,
  OperatingSystem = 304,
  InvalidHandle = 400,
  IllegalState = 401,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeOut = 702,
  PeerAccessAlreadyEnabled = 704,
  PeerAccessNotEnabled = 705,
  ContextIsDestroyed = 709,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  LaunchFailure = 719,
  CooperativeLaunchTooLarge = 720,
  NotSupported = 801,
  StreamCaptureUnsupported = 900,
  StreamCaptureInvalidated = 901,
  StreamCaptureMerge = 902,
  StreamCaptureUnmatched = 903,
  StreamCaptureUnjoined = 904,
  StreamCaptureIsolation = 905,
  StreamCaptureImplicit = 906,
  CapturedEvent = 907,
  StreamCaptureWrongThread = 908,
  GraphExecUpdateFailure = 910,
  InvalidChannelDescriptor = 911,
  InvalidTexture = 912,
  Unknown = 999,
};

/// Thrown to make the current HIP call return `status`.
struct Refusal {
  Status status;
  std::string explanation; ///< For the user, where the status alone would leave them guessing.
};

inline void require(bool condition, Status status = Status::InvalidValue) {
  if (!condition)
    throw Refusal{status};
}

/// What a pointer argument points at. A null one is an invalid value.
template <typename T>
T& required(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

struct StatusText {
  const char *name, *description;
};

/// For every value of hipError_t, not only those above.
std::optional<StatusText> describe(Status status);

} // namespace drywave::hip

#include "hip/api/call.h"

#include "hip/reporting.h"

#include <utility>

namespace drywave::hip {
namespace {

std::atomic<int> version = 0;
thread_local Status lastError = Status::Success;

StatusText textOf(Status status) { return describe(status).value_or(*describe(Status::Unknown)); }

Status describeTo(const char** result, Status status, const char* StatusText::* part) {
  const std::optional<StatusText> text = describe(status);
  if (result == nullptr || !text)
    return Status::InvalidValue;
  *result = (*text).*part;
  return Status::Success;
}

} // namespace

int programVersion() { return version; }

void setProgramVersion(int major) {
  int none = 0;
  version.compare_exchange_strong(none, major);
}

Status endCall(Status status) {
  Streams::usePerThreadDefault(false);
  if (status != Status::Success && status != Status::NotReady)
    lastError = status;
  return status;
}

void forgetErrorBeforeLaunch() {
  if (programVersion() < 7)
    lastError = Status::Success;
}

Status statusOfCurrentException() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    if (!refusal.explanation.empty())
      reportRefusal(refusal.explanation);
    return refusal.status;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Unsupported)
      return reportFailure(std::current_exception());
    // Arguments are checked before the device sees them, so what it can still find wrong is the program's code.
    reportRefusal(error.what());
    return Status::InvalidImage;
  } catch (const std::bad_alloc&) {
    return Status::OutOfMemory;
  } catch (const std::exception& error) {
    reportRefusal(error.what());
    return Status::Unknown;
  }
}

extern "C" {

Status hipPeekAtLastError() {
  const Status failure = call([](Runtime&) {});
  return failure != Status::Success ? failure : lastError;
}

Status hipGetLastError() {
  const Status status = hipPeekAtLastError();
  lastError = Status::Success;
  return status;
}

const char* hipGetErrorName(Status status) { return textOf(status).name; }
const char* hipGetErrorString(Status status) { return textOf(status).description; }

Status hipDrvGetErrorName(Status status, const char** name) { return describeTo(name, status, &StatusText::name); }
Status hipDrvGetErrorString(Status status, const char** text) {
  return describeTo(text, status, &StatusText::description);
}

} // extern "C"
} // namespace drywave::hip

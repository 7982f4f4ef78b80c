#include "api/call.h"

namespace drywave::api {
namespace {

/// The message stays in its exception, since copying it could fail for lack of memory.
thread_local std::exception_ptr lastFailure;
thread_local const char* lastMessage = "";

drywave_status statusOf(ErrorKind kind) {
  if (kind == ErrorKind::KernelFault)
    return DRYWAVE_KERNEL_FAULT;
  return kind == ErrorKind::Unsupported ? DRYWAVE_UNSUPPORTED : DRYWAVE_INVALID_INPUT;
}

} // namespace

drywave_status statusOfCurrentException() noexcept {
  lastFailure = std::current_exception();
  try {
    throw;
  } catch (const Error& error) {
    lastMessage = error.what();
    return statusOf(error.kind());
  } catch (const std::bad_alloc&) {
    lastMessage = "out of memory";
    return DRYWAVE_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    lastMessage = error.what();
  } catch (...) {
    lastMessage = "an unknown failure";
  }
  return DRYWAVE_SYSTEM_ERROR;
}

} // namespace drywave::api

uint32_t drywave_api_version() { return DRYWAVE_API_VERSION; }
const char* drywave_version() { return DRYWAVE_VERSION; }
const char* drywave_last_error() { return drywave::api::lastMessage; }

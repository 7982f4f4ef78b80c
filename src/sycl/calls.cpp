#include "sycl/calls.h"

#include <cstdio>
#include <mutex>
#include <set>

namespace drywave::sycl {
namespace {

/// Made on demand and never destroyed, since SYCL's runtime goes on calling while threads and the process end.
Failure& failureOfThisThread() {
  thread_local Failure* failure = new Failure{Result::Success};
  return *failure;
}

Calls gatherCalls() {
  Calls calls;
  for (const auto add : {addPlatformCalls, addDeviceQueries, addContextCalls, addQueueCalls, addBufferCalls,
                         addTransferCalls, addProgramCalls, addKernelCalls})
    add(calls);
  return calls;
}

} // namespace

void refuse(const std::string& what) {
  static std::mutex mutex;
  static auto& said = *new std::set<std::string>;
  const std::string message = "the SYCL adapter does not implement " + what;
  if (const std::scoped_lock lock(mutex); said.insert(what).second)
    std::fprintf(stderr, "drywave: %s\n", message.c_str());
  throw Failure{Result::UnsupportedFeature, message};
}

const Failure& lastFailure() { return failureOfThisThread(); }

Result resultOfCurrentException() {
  try {
    throw;
  } catch (const Failure& failure) {
    if (!failure.message.empty())
      failureOfThisThread() = failure;
    return failure.result;
  } catch (const std::bad_alloc&) {
    return Result::OutOfHostMemory;
  } catch (...) {
    return Result::Unknown;
  }
}

void Answer::tell(size_t room, void* value, size_t* size) const {
  require(value != nullptr || size != nullptr, Result::InvalidNullPointer);
  if (value != nullptr) {
    require(room >= bytes_.size(), Result::InvalidSize);
    bytes_.copy(static_cast<char*>(value), bytes_.size());
  }
  if (size != nullptr)
    *size = bytes_.size();
}

void Calls::keep(const std::string& name, Slot function, std::initializer_list<size_t> parameterSizes) {
  entryPoints_[name] = {function, parameterSizes};
}

const Calls& implementedCalls() {
  static const Calls& calls = *new Calls(gatherCalls());
  return calls;
}

} // namespace drywave::sycl

// As in AMD's runtime, each device has one context, whatever a program creates. Choosing it chooses the device.
#include "hip/api/call.h"

#include <algorithm>

namespace drywave::hip {
namespace {

thread_local std::vector<Gpu*> stack;

Gpu& gpuOf(Runtime& runtime, const Gpu* context, Status otherwise = Status::InvalidContext) {
  const auto found = std::ranges::find_if(runtime.gpus, [&](const Gpu& gpu) { return &gpu == context; });
  require(found != runtime.gpus.end(), otherwise);
  return *found;
}

void push(Gpu& gpu) {
  stack.push_back(&gpu);
  Gpus::makeCurrent(gpu);
}

Gpu* pop() {
  if (stack.empty())
    return nullptr;
  Gpu* top = stack.back();
  stack.pop_back();
  if (!stack.empty())
    Gpus::makeCurrent(*stack.back());
  return top;
}

} // namespace

extern "C" {

Status hipCtxCreate(Gpu** context, unsigned flags, int ordinal) {
  return query([&](Runtime& runtime) {
    require(runtime.gpus.has(ordinal));
    push(*(required(context) = &runtime.gpus[ordinal]));
    runtime.gpu().settings.flags = flags;
  });
}

Status hipCtxDestroy(const Gpu* context) {
  return query([&](Runtime& runtime) {
    gpuOf(runtime, context, Status::InvalidValue);
    if (!stack.empty() && stack.back() == context)
      pop();
  });
}

Status hipCtxGetCurrent(Gpu** context) {
  return query([&](Runtime& runtime) { required(context) = &runtime.gpu(); });
}

Status hipCtxSetCurrent(const Gpu* context) {
  return query([&](Runtime& runtime) {
    Gpu* gpu = context != nullptr ? &gpuOf(runtime, context) : nullptr;
    pop();
    if (gpu != nullptr)
      push(*gpu);
  });
}

Status hipCtxPushCurrent(const Gpu* context) {
  return query([&](Runtime& runtime) { push(gpuOf(runtime, context)); });
}

Status hipCtxPopCurrent(Gpu** context) {
  return query([&](Runtime&) {
    require(!stack.empty(), Status::InvalidContext);
    tellIfAsked(context, pop());
  });
}

Status hipCtxEnablePeerAccess(const Gpu* peer, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags == 0);
    runtime.allocations.setPeerAccess(runtime.gpu(), gpuOf(runtime, peer), true);
  });
}

Status hipCtxDisablePeerAccess(const Gpu* peer) {
  return call([&](Runtime& runtime) {
    if (Gpu& owner = gpuOf(runtime, peer); &owner != &runtime.gpu())
      runtime.allocations.setPeerAccess(runtime.gpu(), owner, false);
  });
}

Status hipDevicePrimaryCtxRetain(Gpu** context, int ordinal) {
  return query([&](Runtime& runtime) { required(context) = &runtime.gpus[ordinal]; });
}

/// A device's one context stays, so releasing or resetting it changes nothing.
Status hipDevicePrimaryCtxRelease(int ordinal) {
  return query([&](Runtime& runtime) { require(runtime.gpus.has(ordinal), Status::InvalidDevice); });
}

Status hipDevicePrimaryCtxGetState(int ordinal, unsigned* flags, int* active) {
  return query([&](Runtime& runtime) {
    const Gpu& gpu = runtime.gpus[ordinal];
    tellIfAsked(flags, gpu.settings.flags.load());
    tellIfAsked(active, gpu.active.load());
  });
}

Status hipDevicePrimaryCtxSetFlags(int ordinal, unsigned /*flags*/) {
  return query([&](Runtime& runtime) {
    throw Refusal{runtime.gpus.has(ordinal) ? Status::ContextAlreadyInUse : Status::InvalidDevice};
  });
}

} // extern "C"
} // namespace drywave::hip

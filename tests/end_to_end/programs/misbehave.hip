// Does what its argument says, prints the error that follows, and ignores it.
#include "expect.h"

#include <cassert>
#include <csignal>
#include <string>

__global__ void store(int* values, size_t index) {
  if (blockIdx.x == 1 && threadIdx.x == 5)
    values[index] = 1;
}

__global__ void spin(int* started) {
  __atomic_store_n(started, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(started, __ATOMIC_RELAXED) != 0)
    continue;
}

__global__ void insist(int value) { assert(value == 1); }
__global__ void sendGraphicsMessage() { asm volatile("s_sendmsg 2"); }

void startSpinning() {
  int* started = shared<int>();
  spin<<<1, 1>>>(started);
  while (__atomic_load_n(started, __ATOMIC_ACQUIRE) == 0 && hipStreamQuery(nullptr) == hipErrorNotReady)
    continue;
  std::fclose(std::fopen("started", "w"));
}

int main(int argc, char** argv) {
  const std::string action = argv[1];
  int* values = shared<int>(100);
  if (action == "behave" || action == "crash")
    store<<<2, 8>>>(values, 99);
  if (action == "overrun" || action == "overrun-unwatched")
    store<<<2, 8>>>(values, 100);
  if (action == "wild")
    store<<<2, 8>>>(values, 1ULL << 44);
  if (action == "malloc")
    store<<<2, 8>>>(static_cast<int*>(std::malloc(400)), 0);
  if (action == "assert")
    insist<<<1, 1>>>(2);
  if (action == "instruction")
    sendGraphicsMessage<<<1, 1>>>();
  if (action == "spin" || action == "spin-and-fail")
    startSpinning();
  for (int i = 0; action == "call" && i < 2; ++i)
    expect(hipImportExternalSemaphore(nullptr, nullptr), hipErrorNotSupported);
  if (action == "overrun-unwatched" || action == "spin-and-fail")
    return action == "spin-and-fail" ? 3 : 0;

  const hipError_t atLaunch = hipGetLastError(), atEnd = hipDeviceSynchronize();
  std::puts(hipGetErrorName(atEnd != hipSuccess ? atEnd : atLaunch));
  if (action == "crash")
    std::raise(SIGKILL);

  // A fault lasts until the device is reset.
  expect(hipMalloc(&values, 4), atEnd);
  expect(hipGetLastError(), atEnd);
  expect(hipDeviceReset());
  expect(hipMalloc(&values, 4));
  return argc > 2 ? std::atoi(argv[2]) : 0;
}

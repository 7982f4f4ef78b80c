// A kernel that waits for the host holds a stream still, so that no check here depends on timing.
#include "expect.h"

#include <sys/wait.h>
#include <unistd.h>

#include <thread>
#include <vector>

__global__ void waitFor(int* gate) {
  while (__atomic_load_n(gate, __ATOMIC_ACQUIRE) == 0)
    __builtin_amdgcn_s_sleep(1);
}
__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void add(int* total, int amount) { atomicAdd(total, amount); }

struct Gate {
  int* flag = shared<int>();
  void hold(hipStream_t stream) { waitFor<<<1, 1, 0, stream>>>(flag); }
  void open() { __atomic_store_n(flag, 1, __ATOMIC_RELEASE); }
};

hipStream_t newStream(unsigned flags = hipStreamDefault) {
  hipStream_t stream;
  expect(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

hipEvent_t newEvent(unsigned flags = hipEventDefault) {
  hipEvent_t event;
  expect(hipEventCreateWithFlags(&event, flags));
  return event;
}

void streamsRunSideBySide() {
  Gate gate;
  int* digits = shared<int>();
  const hipStream_t held = newStream(), other = newStream();
  gate.hold(held);
  append<<<1, 1, 0, held>>>(digits, 2);
  append<<<1, 1, 0, other>>>(digits, 1);
  expect(hipStreamSynchronize(other));
  expect(hipStreamQuery(held), hipErrorNotReady);
  expect(hipStreamQuery(nullptr), hipErrorNotReady);
  expect(hipGetLastError());
  gate.open();
  expect(hipStreamDestroy(held));
  expect(*digits == 12);
  expect(hipStreamQuery(held), hipErrorContextIsDestroyed);
  expect(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
}

void theNullStreamOrdersBlockingStreams() {
  Gate gate;
  int* digits = shared<int>();
  const hipStream_t before = newStream(), after = newStream(), apart = newStream(hipStreamNonBlocking);
  gate.hold(before);
  append<<<1, 1, 0, before>>>(digits, 2);
  append<<<1, 1>>>(digits, 3);
  append<<<1, 1, 0, after>>>(digits, 4);
  append<<<1, 1, 0, apart>>>(digits, 1);
  expect(hipStreamSynchronize(apart));
  gate.open();
  expect(hipStreamSynchronize(after));
  expect(*digits == 1234);
}

void thePerThreadStreamDoesNotWaitForOthers() {
  Gate gate;
  int* value = shared<int>();
  gate.hold(newStream());
  expect(hipMemset_spt(value, 1, 1));
  expect(*value == 1);
  expect(hipStreamQuery(hipStreamPerThread));
  expect(hipStreamQuery(nullptr), hipErrorNotReady);
  gate.open();
}

void eventsLinkStreams() {
  Gate gate;
  int* digits = shared<int>();
  const hipStream_t first = newStream(), second = newStream();
  const hipEvent_t start = newEvent(), stop = newEvent(), untimed = newEvent(hipEventDisableTiming);
  float milliseconds = 0;
  expect(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);

  expect(hipEventRecord(start, first));
  gate.hold(first);
  append<<<1, 1, 0, first>>>(digits, 1);
  expect(hipEventRecord(stop, first));
  expect(hipStreamWaitEvent(second, stop, 0));
  append<<<1, 1, 0, second>>>(digits, 2);
  expect(hipEventRecord(untimed, second));
  expect(hipEventQuery(untimed), hipErrorNotReady);
  expect(hipEventElapsedTime(&milliseconds, start, stop), hipErrorNotReady);

  gate.open();
  expect(hipEventSynchronize(untimed));
  expect(hipEventElapsedTime(&milliseconds, start, stop));
  expect(*digits == 12 && milliseconds > 0);
  expect(hipEventElapsedTime(&milliseconds, start, untimed), hipErrorInvalidHandle);
  expect(hipEventDestroy(stop));
  expect(hipEventQuery(stop), hipErrorInvalidHandle);
}

void callbacksKeepTheirPlace() {
  int* digits = shared<int>();
  const hipStream_t stream = newStream();
  const hipStreamCallback_t appendTwo = [](hipStream_t, hipError_t status, void* data) {
    expect(status);
    *static_cast<int*>(data) = *static_cast<int*>(data) * 10 + 2;
  };
  append<<<1, 1, 0, stream>>>(digits, 1);
  expect(hipStreamAddCallback(stream, appendTwo, digits, 0));
  append<<<1, 1, 0, stream>>>(digits, 3);
  expect(hipDeviceSynchronize());
  expect(*digits == 123);
}

void rowsOfPageableMemoryAreReadInTheirTurn() {
  Gate gate;
  int rows[] = {1, 2}, *copy = shared<int>(2);
  gate.hold(nullptr);
  expect(hipMemcpy2DAsync(copy, sizeof(int), rows, sizeof(int), sizeof(int), 2, hipMemcpyHostToDevice, nullptr));
  rows[1] = 3;
  gate.open();
  expect(hipDeviceSynchronize());
  expect(copy[0] == 1 && copy[1] == 3);
}

void manyThreadsCallAtOnce() {
  int* total = shared<int>();
  expect(hipSetDevice(1), hipErrorInvalidDevice);
  const auto work = [=] {
    for (int i = 0; i < 50; ++i) {
      const hipStream_t stream = newStream();
      add<<<1, 1, 0, stream>>>(total, 1);
      add<<<1, 1, 0, i % 2 == 0 ? hipStreamPerThread : nullptr>>>(total, 2);
      expect(hipFree(shared<int>()));
      expect(hipStreamDestroy(stream));
    }
    expect(hipGetLastError());
  };
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i)
    threads.emplace_back(work);
  for (std::thread& thread : threads)
    thread.join();
  expect(hipDeviceSynchronize());
  expect(*total == 8 * 50 * 3);
  expect(hipPeekAtLastError(), hipErrorInvalidDevice);
  expect(hipGetLastError(), hipErrorInvalidDevice);
  expect(hipGetLastError());
}

/// In the child of a fork, all that only the parent's other threads pointed to would count as a leak.
bool isChild = false;
extern "C" int __lsan_is_turned_off() { return isChild; }

void aForkedChildGoesOn() {
  Gate gate;
  int* digits = shared<int>();
  gate.hold(nullptr);
  isChild = fork() == 0;
  if (isChild) {
    append<<<1, 1>>>(digits, 7);
    expect(hipDeviceSynchronize());
    std::exit(*digits);
  }
  int status = 0;
  wait(&status);
  expect(WIFEXITED(status) && WEXITSTATUS(status) == 7);
  gate.open();
}

int main() {
  for (auto test : {streamsRunSideBySide, theNullStreamOrdersBlockingStreams, thePerThreadStreamDoesNotWaitForOthers,
                    eventsLinkStreams, callbacksKeepTheirPlace, rowsOfPageableMemoryAreReadInTheirTurn,
                    manyThreadsCallAtOnce, aForkedChildGoesOn}) {
    test();
    (void)hipGetLastError();
  }
}

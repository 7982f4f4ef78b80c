// The runtime lives in other people's programs, which may fork at any moment. The child gets a copy of all memory but
// only one thread, so whatever another thread held or was about to do must not matter to it.
#pragma once

#include <mutex>

namespace drywave {

/// Differs between a process and the child of its `fork`.
unsigned forkGeneration();

/// A mutex that no thread holds across a `fork`, which waits for it. Never wait for anything slow while holding one.
class ForkSafeMutex {
public:
  void lock();
  void unlock();

private:
  std::mutex mutex_;
};

/// This process's own `T`, made on first use. It is never destroyed, so threads may use it while the program exits.
template <typename T>
T& perProcess() {
  static constinit ForkSafeMutex mutex;
  static constinit T* instance = nullptr;
  static constinit unsigned generation = 0;

  const std::lock_guard lock(mutex);
  if (instance == nullptr || generation != forkGeneration()) {
    instance = new T;
    generation = forkGeneration();
  }
  return *instance;
}

} // namespace drywave

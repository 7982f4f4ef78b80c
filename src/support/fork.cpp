#include "support/fork.h"

#include <pthread.h>

namespace drywave {
namespace {

unsigned generation = 0;

/// Holders of a ForkSafeMutex share the gate, and `fork` takes it alone. Readers go first, so they may nest.
pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

void closeGate() { pthread_rwlock_wrlock(&gate); }
void openGate() { pthread_rwlock_unlock(&gate); }
void startChild() {
  pthread_rwlock_init(&gate, nullptr);
  ++generation;
}

[[maybe_unused]] const int registered = pthread_atfork(closeGate, openGate, startChild);

} // namespace

unsigned forkGeneration() { return generation; }

void ForkSafeMutex::lock() {
  pthread_rwlock_rdlock(&gate);
  mutex_.lock();
}

void ForkSafeMutex::unlock() {
  mutex_.unlock();
  openGate();
}

} // namespace drywave

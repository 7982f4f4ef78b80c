#include "support/fork.h"

#include <pthread.h>

namespace drywave {
namespace {

unsigned generation = 0;

/// Holders of a ForkSafeMutex share the gate, and `fork` takes it alone. A thread passes it with its first mutex.
pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
thread_local unsigned mutexesHeld = 0;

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
  if (mutexesHeld++ == 0)
    pthread_rwlock_rdlock(&gate);
  mutex_.lock();
}

void ForkSafeMutex::unlock() {
  mutex_.unlock();
  if (--mutexesHeld == 0)
    openGate();
}

} // namespace drywave

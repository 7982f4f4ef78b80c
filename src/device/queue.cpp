// Waking a thread costs more than a small launch. So the thread that drains a queue does not leave as soon as the queue
// is empty: it lingers in short naps, during which nobody needs to wake it. A program that launches and then waits runs
// the launch itself, and one that launches again and again finds the thread awake.
#include "device/queue.h"

#include "support/background.h"
#include "support/fork.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace drywave::device {
namespace {

constexpr std::chrono::microseconds idleNap(100);
constexpr unsigned napsBeforeLeaving = 20;
constexpr Queue::Ticket never = UINT64_MAX;

} // namespace

struct Queue::State : std::enable_shared_from_this<State> {
  using Lock = std::unique_lock<ForkSafeMutex>;

  Lock acquire() {
    Lock lock(mutex);
    if (generation != forkGeneration()) [[unlikely]]
      startAfresh();
    return lock;
  }

  /// In the child of a fork. What was there is abandoned and not destroyed, since it belongs to the parent's threads.
  void startAfresh() {
    generation = forkGeneration();
    std::construct_at(&tasks);
    std::construct_at(&progressed);
    done = submitted;
    awaited = never;
    running = draining = false;
  }

  bool canRunNext() const { return !running && !tasks.empty(); }

  void runNext(Lock& lock) {
    running = true;
    Task task = std::move(tasks.front());
    tasks.pop_front();
    lock.unlock();
    try {
      task();
    } catch (...) {
      onFailure(std::current_exception());
    }
    task = nullptr;
    lock.lock();
    running = false;
    if (++done >= awaited) {
      awaited = never;
      progressed.notify_all();
    }
  }

  /// Sees to it that the tasks run even if nobody waits for them.
  void ensureDraining() {
    if (draining || !canRunNext())
      return;
    runInBackground([self = shared_from_this()] { self->drain(); });
    draining = true;
  }

  void drain() {
    Lock lock = acquire();
    for (unsigned naps = 0; canRunNext() || naps < napsBeforeLeaving;) {
      if (canRunNext()) {
        runNext(lock);
        naps = 0;
        continue;
      }
      const Ticket before = submitted;
      lock.unlock();
      std::this_thread::sleep_for(idleNap);
      lock.lock();
      naps = submitted == before ? naps + 1 : 0;
    }
    draining = false;
  }

  FailureHandler onFailure;
  ForkSafeMutex mutex;
  unsigned generation = forkGeneration();
  std::deque<Task> tasks;
  std::condition_variable_any progressed;
  Ticket submitted = 0, done = 0;
  Ticket awaited = never; ///< The earliest for which a thread sleeps.
  bool running = false, draining = false;
};

Queue::Queue(FailureHandler onFailure) : state_(std::make_shared<State>()) { state_->onFailure = std::move(onFailure); }

Queue::~Queue() = default;

Queue::Ticket Queue::submit(Task task) {
  const State::Lock lock = state_->acquire();
  state_->tasks.push_back(std::move(task));
  const Ticket ticket = ++state_->submitted;
  state_->ensureDraining();
  return ticket;
}

Queue::Ticket Queue::lastTicket() const {
  const State::Lock lock = state_->acquire();
  return state_->submitted;
}

bool Queue::isDone(Ticket ticket) const {
  const State::Lock lock = state_->acquire();
  return state_->done >= ticket;
}

void Queue::wait(Ticket ticket) {
  const std::shared_ptr<State> state = state_; // A task may destroy the queue.
  State::Lock lock = state->acquire();
  while (state->done < ticket) {
    if (state->canRunNext()) {
      state->runNext(lock);
    } else {
      state->awaited = std::min(state->awaited, ticket);
      state->progressed.wait(lock);
    }
  }
  state->ensureDraining();
}

} // namespace drywave::device

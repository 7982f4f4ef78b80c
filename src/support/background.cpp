#include "support/background.h"

#include "support/fork.h"

#include <condition_variable>
#include <csignal>
#include <deque>
#include <thread>
#include <utility>

namespace drywave {
namespace {

using Task = std::move_only_function<void()>;

/// A new thread inherits its creator's signal mask, so this covers it from its first instruction.
class SignalsBlocked {
public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int raisedByTheThreadItself : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF})
      sigdelset(&blocked, raisedByTheThreadItself);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
  sigset_t previous_{};
};

class ThreadPool {
public:
  void run(Task task) {
    std::unique_lock lock(mutex_);
    if (idle_ > tasks_.size()) {
      tasks_.push_back(std::move(task));
      lock.unlock();
      taskAdded_.notify_one();
      return;
    }
    lock.unlock();
    const SignalsBlocked blocked;
    std::thread(&ThreadPool::serve, this, std::move(task)).detach();
  }

private:
  void serve(Task first) {
    pthread_setname_np(pthread_self(), "drywave");
    std::exchange(first, nullptr)();
    for (;;)
      take()();
  }

  Task take() {
    std::unique_lock lock(mutex_);
    ++idle_;
    taskAdded_.wait(lock, [&] { return !tasks_.empty(); });
    --idle_;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  std::mutex mutex_;
  std::condition_variable taskAdded_;
  std::deque<Task> tasks_;
  size_t idle_ = 0;
};

} // namespace

void runInBackground(Task task) { perProcess<ThreadPool>().run(std::move(task)); }

} // namespace drywave

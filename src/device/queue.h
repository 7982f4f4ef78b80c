#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>

namespace drywave::device {

/// Runs tasks one after another, in the background: launches, copies, callbacks, waits for other queues.
///
/// A thread that waits for a task which has not begun runs it itself, since that is quicker than handing it over.
/// In the child of a `fork`, a queue is empty and counts every earlier task as done.
class Queue {
public:
  using Task = std::move_only_function<void()>;
  /// Hears of each exception that leaves a task, before that task counts as done. Later tasks still run.
  using FailureHandler = std::function<void(std::exception_ptr)>;
  /// Counts a queue's tasks from 1. Ticket 0 is always done.
  using Ticket = uint64_t;

  explicit Queue(FailureHandler onFailure);
  /// Does not wait: the tasks that are left still run.
  ~Queue();

  Ticket submit(Task task);
  Ticket lastTicket() const;

  bool isDone(Ticket ticket) const;
  void wait(Ticket ticket);

  bool idle() const { return isDone(lastTicket()); }
  void synchronize() { wait(lastTicket()); }

private:
  struct State;
  std::shared_ptr<State> state_;
};

} // namespace drywave::device

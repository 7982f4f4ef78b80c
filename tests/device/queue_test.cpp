#include "device/queue.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <future>
#include <numeric>

namespace drywave::device {
namespace {

void failTest(const std::exception_ptr& /*failure*/) { ADD_FAILURE() << "a task threw"; }

TEST(Queue, KeepsTheOrderWhoeverRunsTheTasks) {
  Queue queue(failTest);
  std::vector<int> order, expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int number : expected)
    if (const Queue::Ticket ticket = queue.submit([&order, number] { order.push_back(number); }); number % 97 == 0)
      queue.wait(ticket - 1);
  queue.synchronize();
  EXPECT_EQ(order, expected);
}

TEST(Queue, RunsTasksThatNobodyWaitsFor) {
  std::promise<void> release, finished;
  {
    Queue queue(failTest);
    const Queue::Ticket ticket = queue.submit([&] { release.get_future().wait(); });
    queue.submit([&] { finished.set_value(); });
    EXPECT_FALSE(queue.isDone(ticket));
    EXPECT_FALSE(queue.idle());
  }
  release.set_value();
  EXPECT_EQ(finished.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

TEST(Queue, OneMayWaitForAnother) {
  Queue first(failTest), second(failTest);
  std::promise<void> release;
  int value = 0;
  const Queue::Ticket produced = first.submit([&] { release.get_future().wait(), value = 1; });
  second.submit([&] { first.wait(produced), value *= 10; });
  release.set_value();
  second.synchronize();
  EXPECT_EQ(value, 10);
}

TEST(Queue, ReportsAFailureAndGoesOn) {
  int failures = 0;
  bool ran = false;
  Queue queue([&](const std::exception_ptr&) { ++failures; });
  queue.submit([] { throw std::runtime_error("no"); });
  queue.submit([&] { ran = true; });
  queue.synchronize();
  EXPECT_EQ(failures, 1);
  EXPECT_TRUE(ran);
}

TEST(Queue, StartsEmptyInTheChildOfAFork) {
  Queue queue(failTest);
  std::promise<void> release;
  int value = 0;
  queue.submit([&] { release.get_future().wait(); });
  queue.submit([&] { value += 1; });
  const pid_t child = fork();
  if (child == 0) {
    queue.wait(queue.submit([&] { value += 10; }));
    _exit(value);
  }
  int status = 0;
  waitpid(child, &status, 0);
  release.set_value();
  queue.synchronize();
  EXPECT_EQ(WEXITSTATUS(status), 10);
  EXPECT_EQ(value, 1);
}

} // namespace
} // namespace drywave::device

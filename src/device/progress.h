#pragma once

#include <atomic>
#include <chrono>
#include <string>

namespace drywave::device {

using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;
using Seconds = std::chrono::duration<double>;

/// A line on the terminal for a launch that takes long. Files and pipes never see it.
class Progress {
public:
  /// Costs next to nothing unless the line is due. Any thread may call it.
  void show(const std::string& kernel, uint64_t started, uint64_t total, Seconds elapsed);
  void clear();

private:
  std::atomic<double> dueSeconds_ = 2;
  std::atomic<bool> shown_ = false;
};

} // namespace drywave::device

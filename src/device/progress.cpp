#include "device/progress.h"

#include "object/code_object.h"

#include <fmt/core.h>
#include <unistd.h>

namespace drywave::device {
namespace {

constexpr double interval = 0.25;
constexpr std::string_view eraseLine = "\r\033[K";

/// A job in the background leaves the terminal alone as well.
bool ownsTerminal() { return tcgetpgrp(STDERR_FILENO) == getpgrp(); }

bool print(std::string_view text) { return write(STDERR_FILENO, text.data(), text.size()) > 0; }

} // namespace

void Progress::show(const std::string& kernel, uint64_t started, uint64_t total, Seconds elapsed) {
  double due = dueSeconds_.load(std::memory_order_relaxed);
  if (elapsed.count() < due || !dueSeconds_.compare_exchange_strong(due, elapsed.count() + interval) || !ownsTerminal())
    return;
  const std::string name = object::demangle(kernel);
  shown_ = print(fmt::format("{}drywave: {:.24}: {} of {} blocks started, {:.0f} s", eraseLine,
                             name.substr(0, name.find('(')), started, total, elapsed.count()));
}

void Progress::clear() {
  if (shown_)
    print(eraseLine);
}

} // namespace drywave::device

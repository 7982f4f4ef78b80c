#include "hip/interrupt.h"

#include "device/device.h"

#include <unistd.h>

#include <csignal>

namespace drywave::hip {
namespace {

/// One Ctrl-C can arrive twice, directly and through the launcher. A user who goes on means it.
constexpr unsigned mostPostponed = 2;

struct sigaction original;
std::atomic<unsigned> postponed = 0;

/// To the whole process, since the threads that run kernels block every signal.
void endProcess() {
  std::signal(SIGINT, SIG_DFL);
  kill(getpid(), SIGINT);
}

void onInterrupt(int signal, siginfo_t* information, void* context) {
  if (original.sa_handler == SIG_DFL) {
    const unsigned earlier = postponed++;
    if (earlier == 0 ? !device::interruptLaunches() : earlier >= mostPostponed)
      endProcess();
    return;
  }
  device::interruptLaunches();
  if ((original.sa_flags & SA_SIGINFO) != 0)
    original.sa_sigaction(signal, information, context);
  else
    original.sa_handler(signal);
}

} // namespace

void watchForInterrupt() {
  sigaction(SIGINT, nullptr, &original);
  if (original.sa_handler == SIG_IGN)
    return;
  struct sigaction action = original;
  action.sa_sigaction = onInterrupt;
  action.sa_flags |= SA_SIGINFO | (original.sa_handler == SIG_DFL ? SA_RESTART : 0);
  sigaction(SIGINT, &action, nullptr);
}

void finishInterrupt() {
  if (postponed != 0)
    endProcess();
}

} // namespace drywave::hip

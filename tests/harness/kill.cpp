#include "harness/kill.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <stdexcept>

namespace drywave::harness {
namespace {

/// Any call that is not known to be harmless counts.
bool mayChangeFiles(pid_t child) {
  constexpr auto harmless = std::to_array<uint64_t>(
      {SYS_read,  SYS_pread64, SYS_close,    SYS_lseek,  SYS_stat,       SYS_lstat,         SYS_fstat,
       SYS_statx, SYS_access,  SYS_readlink, SYS_getcwd, SYS_newfstatat, SYS_getdents64,    SYS_fcntl,
       SYS_brk,   SYS_mmap,    SYS_mprotect, SYS_munmap, SYS_madvise,    SYS_futex,         SYS_getpid,
       SYS_fsync, SYS_flock,   SYS_wait4,    SYS_poll,   SYS_getrandom,  SYS_rt_sigprocmask});
  __ptrace_syscall_info call{};
  if (ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call) <= 0)
    throw std::runtime_error("this system cannot tell a process's system calls");
  if (call.op != PTRACE_SYSCALL_INFO_ENTRY)
    return false;
  if (call.entry.nr == SYS_openat)
    return (call.entry.args[2] & (O_ACCMODE | O_CREAT)) != O_RDONLY;
  return std::ranges::count(harmless, call.entry.nr) == 0;
}

[[noreturn]] void runTraced(const std::function<void()>& action) noexcept {
  if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0 || raise(SIGSTOP) != 0)
    _exit(1);
  action();
  _exit(0);
}

} // namespace

bool killAtStep(unsigned step, const std::function<void()>& action) {
  const pid_t child = fork();
  if (child == 0)
    runTraced(action);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
    throw std::runtime_error("this system does not let a process trace its child");
  ptrace(PTRACE_SETOPTIONS, child, nullptr, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);

  for (long signal = 0; ptrace(PTRACE_SYSCALL, child, nullptr, signal) == 0 && waitpid(child, &status, 0) == child;) {
    if (!WIFSTOPPED(status))
      return false;
    const bool isCall = WSTOPSIG(status) == (SIGTRAP | 0x80);
    signal = isCall || WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
    if (isCall && mayChangeFiles(child) && step-- == 0)
      break;
  }
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  return true;
}

} // namespace drywave::harness

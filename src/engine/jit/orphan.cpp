// The usual way to start an orphan is to fork twice, but the go-between's end would signal the host program. A `clone`
// child may end without a signal, and is then invisible to a plain `wait`. It loses that right when it loads a program,
// which is why a go-between is still needed.
#include "engine/jit/orphan.h"

#include "support/error.h"

#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace drywave::engine::jit {
namespace {

constexpr size_t goBetweenStackBytes = 64 * 1024;

class Spawn {
public:
  Spawn(const std::vector<std::string>& arguments, StandardStreams streams) {
    for (const std::string& argument : arguments)
      arguments_.push_back(const_cast<char*>(argument.c_str()));
    arguments_.push_back(nullptr);
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
      if (const std::string_view text = *entry; !text.starts_with("LD_PRELOAD=") && !text.starts_with("LD_AUDIT="))
        environment_.push_back(*entry);
    environment_.push_back(nullptr);

    posix_spawn_file_actions_init(&actions_);
    posix_spawn_file_actions_adddup2(&actions_, streams.input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions_, streams.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions_, streams.errors, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes_);
    posix_spawnattr_setsigmask(&attributes_, &none);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
  }
  Spawn(const Spawn&) = delete;
  Spawn& operator=(const Spawn&) = delete;
  ~Spawn() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  /// Returns zero or an errno value.
  int throughGoBetween() {
    std::vector<std::byte> stack(goBetweenStackBytes);
    const int child = clone(goBetween, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, this);
    if (child < 0)
      return errno;
    waitpid(child, nullptr, __WCLONE);
    return result_;
  }

private:
  static int goBetween(void* argument) {
    Spawn& self = *static_cast<Spawn*>(argument);
    self.result_ = posix_spawn(nullptr, self.arguments_[0], &self.actions_, &self.attributes_, self.arguments_.data(),
                               self.environment_.data());
    return 0;
  }

  std::vector<char*> arguments_, environment_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  int result_ = 0;
};

} // namespace

void startOrphan(const std::vector<std::string>& arguments, StandardStreams streams) {
  if (const int code = Spawn(arguments, streams).throughGoBetween())
    throw invalidInput("cannot run {}: {}", arguments[0], std::generic_category().message(code));
}

} // namespace drywave::engine::jit

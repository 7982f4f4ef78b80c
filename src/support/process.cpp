#include "support/process.h"

#include "support/descriptor.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace drywave {
namespace {

std::vector<std::string> environmentOf(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!command.environment.contains(text.substr(0, text.find('='))))
      entries.push_back(text);
  }
  for (const auto& [name, value] : command.environment)
    if (value)
      entries.push_back(name + '=' + *value);
  return entries;
}

std::vector<char*> nullTerminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings)
    pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// What `posix_spawn` does between creating the child and loading its program.
struct SpawnSettings {
  SpawnSettings(const Command& command, StandardStreams streams) {
    posix_spawn_file_actions_init(&actions);
    redirect(streams.input, STDIN_FILENO);
    redirect(streams.output, STDOUT_FILENO);
    redirect(streams.errors, STDERR_FILENO);
    if (!command.workingFolder.empty())
      posix_spawn_file_actions_addchdir_np(&actions, command.workingFolder.c_str());

    // The signals that the calling thread blocks are no concern of the child's.
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  void redirect(int descriptor, int stream) {
    if (descriptor >= 0)
      posix_spawn_file_actions_adddup2(&actions, descriptor, stream);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

/// A nameless file. Unlike a pipe it never fills up, and it does not stay open in a host program's forks
/// in a way that anyone would wait for.
Descriptor memoryFile(std::string_view contents = {}) {
  Descriptor file(memfd_create("drywave", MFD_CLOEXEC));
  if (!file || pwrite(file.get(), contents.data(), contents.size(), 0) != std::ssize(contents))
    throw invalidInput("cannot buffer a program's streams: {}", std::generic_category().message(errno));
  return file;
}

std::string contentsOf(const Descriptor& file) {
  std::string contents(lseek(file.get(), 0, SEEK_END), '\0');
  if (pread(file.get(), contents.data(), contents.size(), 0) != std::ssize(contents))
    throw invalidInput("cannot read a program's output: {}", std::generic_category().message(errno));
  return contents;
}

} // namespace

std::string Command::toString() const {
  std::vector<std::string> words = arguments;
  for (std::string& word : words)
    if (word.empty() || word.find_first_of(" \t\"$*?;&|<>()") != std::string::npos)
      word = fmt::format("'{}'", word);
  return join(words, " ");
}

Process::Process(const Command& command, StandardStreams streams) {
  const std::string& program = command.arguments.at(0);
  const SpawnSettings settings(command, streams);
  const std::vector<std::string> environment = environmentOf(command);
  if (const int code = posix_spawnp(&id_, program.c_str(), &settings.actions, &settings.attributes,
                                    nullTerminated(command.arguments).data(), nullTerminated(environment).data()))
    throw invalidInput("cannot run {}: {}", program, std::generic_category().message(code));
}

Process::~Process() {
  sendSignal(SIGKILL);
  wait();
}

void Process::sendSignal(int signal) const {
  if (!status_)
    kill(id_, signal);
}

ExitStatus Process::wait() {
  if (status_)
    return *status_;
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR)
    continue;
  return status_.emplace(WIFSIGNALED(status) ? ExitStatus{128 + WTERMSIG(status), WTERMSIG(status)}
                                             : ExitStatus{WEXITSTATUS(status), 0});
}

ProcessResult runProcess(const Command& command, std::string_view input) {
  const Descriptor inputFile = memoryFile(input);
  const Descriptor output = memoryFile();
  const Descriptor errors = memoryFile();
  const ExitStatus status = Process(command, {inputFile.get(), output.get(), errors.get()}).wait();
  return {status, contentsOf(output), contentsOf(errors)};
}

std::optional<std::string> findProgram(std::string_view name) {
  for (const std::string& folder : split(environmentVariable("PATH").value_or("/usr/bin:/bin"), ':')) {
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    if (isFile(path) && access(path.c_str(), X_OK) == 0)
      return path;
  }
  return std::nullopt;
}

std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0')
    return std::nullopt;
  return value;
}

} // namespace drywave

#include "verify/hip_engine.h"

#include "support/descriptor.h"
#include "support/file.h"
#include "support/text.h"
#include "verify/hip_gpu.h"
#include "verify/results.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>

namespace drywave::verify {
namespace {

namespace fs = std::filesystem;

/// The first pass pays for loading code and for cold caches.
constexpr unsigned timings = 3;

/// The first byte of a child's answer is one of these, or the number of an ErrorKind.
constexpr char returned = 'R', failed = 'F';

std::string answerOf(const std::function<std::string()>& work) try {
  return returned + work();
} catch (const Error& error) {
  return static_cast<char>(error.kind()) + std::string(error.what());
} catch (const std::exception& error) {
  return failed + std::string(error.what());
}

/// Returns or throws what `work` does in a child process. The death of the child is a kernel fault.
std::string inChild(const std::function<std::string()>& work) {
  const Descriptor answer(memfd_create("answer", MFD_CLOEXEC));
  std::signal(SIGCHLD, SIG_DFL);
  std::fflush(nullptr);
  const pid_t child = answer ? fork() : -1;
  if (child < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const std::string text = answerOf(work);
    std::fflush(nullptr);
    _exit(write(answer.get(), text.data(), text.size()) == std::ssize(text) ? 0 : 1);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (WIFSIGNALED(status))
    throw Error(ErrorKind::KernelFault,
                WTERMSIG(status) == SIGALRM
                    ? "timed out"
                    : fmt::format("the HIP runtime ended its process ({})", strsignal(WTERMSIG(status))));
  const std::string text = readTextFile(fmt::format("/proc/self/fd/{}", answer.get()));
  if (status != 0 || text.empty())
    throw Error(ErrorKind::KernelFault, "the HIP runtime ended its process");
  if (text.front() == failed)
    throw ResultsFailure(text.substr(1));
  if (text.front() != returned)
    throw Error(static_cast<ErrorKind>(text.front()), text.substr(1));
  return text.substr(1);
}

/// Whatever name it was loaded by, and whatever stands between: its core is then in this process.
bool isDrywave() { return readTextFile("/proc/self/maps").contains("/libdrywave-hip.so"); }

/// No runtime reaches a GPU without the kernel's driver, which under WSL is another.
bool holdsDriver() {
  std::error_code ignored;
  return std::ranges::any_of(fs::directory_iterator("/proc/self/fd"), [&](const fs::path& descriptor) {
    const fs::path file = fs::read_symlink(descriptor, ignored);
    return file == "/dev/kfd" || file == "/dev/dxg";
  });
}

/// The properties' layout changed with HIP 6, but in both the target is the only text after the name to begin so.
std::string targetOf(const HipLibrary& hip) {
  constexpr size_t nameAndIdentifiers = 288;
  std::string properties(4096, '\0');
  hip.call(hip.has("hipGetDevicePropertiesR0600") ? "hipGetDevicePropertiesR0600" : "hipGetDeviceProperties",
           properties.data(), 0);
  const size_t start = properties.find("gfx", nameAndIdentifiers);
  return start == std::string::npos ? "" : properties.substr(start, properties.find('\0', start) - start);
}

/// Lines with the runtime, its version, the device, its target, and "hardware" if it is.
std::string identify(const HipLibrary& hip) {
  int version = 0, devices = 0;
  std::array<char, 256> name{};
  try {
    hip.call("hipGetDeviceCount", &devices);
    hip.call("hipDeviceGetName", name.data(), static_cast<int>(name.size() - 1), 0);
  } catch (const Error& error) {
    throw unsupported("{} finds no GPU: {}", hip.name(), error.what());
  }
  hip.call("hipRuntimeGetVersion", &version);
  const std::string target = targetOf(hip);
  return fmt::format("{}{}\n{}\n{}\n{}\n{}", isDrywave() ? "drywave, as " : "", hip.name(), version, name.data(),
                     target, holdsDriver() && !isDrywave() ? "hardware" : "");
}

} // namespace

HipEngine::HipEngine(std::string library) : library_(std::move(library)) {
  const Strings lines = split(inChild([&] { return identify(HipLibrary(library_)); }), '\n');
  identity_ = {.hardware = lines.at(4) == "hardware",
               .runtime = lines[0],
               .runtimeVersion = lines[1],
               .device = fmt::format("{}, {}", lines[2], lines[3])};
  device_ = target::TargetId::tryParse(lines[3]);
}

void HipEngine::describe(workflow::Method& method) const {
  method.hardware = identity_.hardware;
  method.runtime = identity_.runtime;
  method.runtimeVersion = identity_.runtimeVersion;
  method.device = identity_.device;
}

Run HipEngine::run(const Case& testCase, const Binding& binding, const Results& results, const workflow::Method& method,
                   double timeoutSeconds) const try {
  const auto work = [&] {
    setenv("DRYWAVE_NUMERICS", method.numerics.c_str(), 1); // In case the runtime is drywave's.
    const HipLibrary hip(library_);
    return runCase(testCase, binding, [&] { return makeHipGpu(hip, timeoutSeconds); }, results, timings).json();
  };
  return Run::parse(inChild(work)).value();
} catch (const Error& error) {
  return Run::endedBy(error);
}

} // namespace drywave::verify

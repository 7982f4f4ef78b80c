#include "cli/launcher.h"

#include "check/collector.h"
#include "cli/exit_status.h"
#include "support/installation.h"
#include "toolchain/sycl.h"

#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace drywave::cli {
namespace {

using hip::Incident;

std::string createSession(const TemporaryFolder& folder) {
  std::string path = folder / "session";
  hip::Session::create(path);
  return path;
}

void prepend(Command& command, const char* variable, const std::string& entry) {
  const auto changed = command.environment.find(variable);
  const std::optional<std::string> present =
      changed != command.environment.end() ? changed->second : environmentVariable(variable);
  if (!present || !present->starts_with(entry))
    command.environment[variable] = present ? entry + ':' + *present : entry;
}

void redirectRuntime(Command& command) {
  const std::string redirect = installation::libraryFile("libdrywave-redirect.so");
  if (redirect.contains(':'))
    throw invalidInput("the dynamic linker cannot load drywave from a path with a colon: {}", redirect);
  prepend(command, "LD_AUDIT", redirect);
  // For programs that look for the library themselves before they load it.
  prepend(command, "LD_LIBRARY_PATH", installation::libraryFolder() + ':' + toolchain::syclAdapterFolder());
  // With an auditor, glibc sizes thread-local storage before it has seen the program's libraries.
  prepend(command, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=8192");
}

/// Runs the command and passes on requests to stop. They are blocked and waited for, so none can slip in between.
ExitStatus runForwardingSignals(const Command& command) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD})
    sigaddset(&signals, signal);
  std::signal(SIGCHLD, SIG_DFL); // Were it ignored, the child's status would be lost.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  Process program(command);
  for (siginfo_t received{};;) {
    if (sigwaitinfo(&signals, &received) < 0)
      continue;
    if (received.si_signo != SIGCHLD) {
      if (received.si_code != SI_KERNEL) // A terminal has told the program itself.
        program.sendSignal(received.si_signo);
    } else if (siginfo_t ended{};
               waitid(P_PID, program.id(), &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) {
      return program.wait();
    }
  }
}

} // namespace

void translateAtLoadTime(Command& command) {
  // A name without a folder is found by LD_LIBRARY_PATH, which unlike LD_PRELOAD may have spaces.
  prepend(command, "LD_PRELOAD", "libdrywave-translate.so");
  // AddressSanitizer would refuse to come second.
  prepend(command, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

Launcher::Launcher() : session_(createSession(folder_)) {}

void Launcher::run(Command command) {
  arguments_ = command.arguments;
  redirectRuntime(command);
  command.environment[hip::Session::variable] = folder_ / "session";
  status_ = runForwardingSignals(command);
  incidents_ = session_.incidents();
  if (status_.signal != 0 && status_.signal != SIGINT && status_.signal != SIGPIPE)
    fmt::print(stderr, "drywave: the program ended with signal {} ({})\n", status_.signal, strsignal(status_.signal));
}

void Launcher::requireLaunch() {
  const uint64_t launches = session_.counters().launches;
  fmt::print(stderr, "drywave: {}\n",
             launches == 0 ? "no kernel was launched" : fmt::format("kernel launches in all processes: {}", launches));
  nothingWasChecked_ |= launches == 0;
}

bool Launcher::saw(Incident::Kind kind) const { return std::ranges::count(incidents_, kind, &Incident::kind) != 0; }

int Launcher::exitStatus() const {
  if (saw(Incident::Kind::Fault))
    return KernelFault;
  if (saw(Incident::Kind::UnsupportedCode) || saw(Incident::Kind::UnsupportedCall))
    return Unsupported;
  if (status_.succeeded() && saw(Incident::Kind::Interruption))
    return Interrupted;
  if (status_.succeeded() && saw(Incident::Kind::NoCode))
    return BadInput;
  if (status_.succeeded() && saw(Incident::Kind::Failure))
    return Failure;
  return status_.succeeded() && nothingWasChecked_ ? Unsupported : status_.code;
}

check::Report Launcher::checkReport(const check::Options& options) const {
  const hip::Counters& counters = session_.counters();
  check::Report report{
      .tools = options.tools, .launches = counters.launches, .checkedLaunches = counters.checkedLaunches};
  check::Collector collector(options.suppressions);
  for (const auto& [kind, text] : incidents_) {
    if (kind == Incident::Kind::Finding)
      collector.addNews(text);
    else if (kind == Incident::Kind::Fault)
      report.faults.push_back(text);
  }
  report.take(collector);
  return report;
}

std::string Launcher::report(int status, const check::Report* findings) const {
  using Json = nlohmann::ordered_json;
  Json faults = Json::array(), unsupported = Json::array(), errors = Json::array(), probes = Json::array();
  for (const auto& [kind, text] : incidents_) {
    Json& messages = kind == Incident::Kind::UnsupportedCall ? unsupported : errors;
    if (kind == Incident::Kind::Fault || kind == Incident::Kind::UnsupportedCode ||
        kind == Incident::Kind::Interruption)
      faults.push_back(Json::parse(text));
    else if (kind == Incident::Kind::ProbeResults)
      probes.push_back(Json::parse(text));
    else if (kind != Incident::Kind::Finding && std::find(messages.begin(), messages.end(), text) == messages.end())
      messages.push_back(text);
  }
  const hip::Counters& counters = session_.counters();
  Json report{{"version", 1},
              {"command", arguments_},
              {"status", status},
              {"programStatus", status_.code},
              {"launches", counters.launches.load()},
              {"workgroups", counters.workgroups.load()},
              {"waves", counters.waves.load()},
              {"cudaLaunches", counters.cudaLaunches.load()},
              {"interpretedRuns", counters.interpretedRuns.load()},
              {"compiledRuns", counters.compiledRuns.load()},
              {"seconds", static_cast<double>(counters.kernelNanoseconds) / 1e9},
              {"faults", faults},
              {"unsupported", unsupported},
              {"errors", errors}};
  if (!probes.empty())
    report["probes"] = probes;
  if (findings != nullptr)
    report["check"] = Json::parse(findings->json());
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace drywave::cli

#include "hip/reporting.h"

#include "device/fault.h"
#include "hip/session/session.h"
#include "support/fork.h"
#include "support/process.h"

#include <set>

namespace drywave::hip {
namespace {

using Cause = device::Fault::Cause;

const Session& session() {
  static const Session& shared = *new Session(environmentVariable(Session::variable).value_or(""));
  return shared;
}

void report(const Incident& incident, const std::string& message) {
  std::fprintf(stderr, "drywave: %s\n", message.c_str());
  session().add(incident);
}

bool isNew(const std::string& text) {
  struct Said {
    ForkSafeMutex mutex;
    std::set<std::string> texts;
  };
  Said& said = perProcess<Said>();
  const std::lock_guard lock(said.mutex);
  return said.texts.insert(text).second;
}

Incident::Kind kindOf(const device::Fault& fault) {
  if (fault.cause == Cause::Interrupt)
    return Incident::Kind::Interruption;
  return fault.kind == ErrorKind::Unsupported ? Incident::Kind::UnsupportedCode : Incident::Kind::Fault;
}

Status statusOf(const device::Fault& fault) {
  if (fault.kind == ErrorKind::Unsupported)
    return Status::NotSupported;
  if (fault.cause == Cause::Access || fault.cause == Cause::Jump)
    return Status::IllegalAddress;
  return fault.cause == Cause::Timeout ? Status::LaunchTimeOut : Status::LaunchFailure;
}

} // namespace

void reportLaunch() { ++session().counters().launches; }

void reportCheckedLaunch() { ++session().counters().checkedLaunches; }

void reportFinding(const std::string& record) { session().add({Incident::Kind::Finding, record}); }

void reportProbeResults(const std::string& text, const std::string& json) {
  report({Incident::Kind::ProbeResults, json}, text.substr(0, text.size() - 1));
}

void reportWork(const device::Statistics& statistics) {
  Counters& counters = session().counters();
  counters.workgroups += statistics.workgroups;
  counters.waves += statistics.waves;
  counters.cudaLaunches += statistics.cudaLaunches;
  counters.interpretedRuns += statistics.interpretedRuns;
  counters.compiledRuns += statistics.compiledRuns;
  counters.kernelNanoseconds += static_cast<uint64_t>(statistics.seconds * 1e9);
}

void reportRefusal(const std::string& explanation) {
  if (isNew(explanation))
    report({Incident::Kind::Refusal, explanation}, explanation);
}

void reportNoCode(const std::string& explanation) {
  if (isNew(explanation))
    report({Incident::Kind::NoCode, explanation}, explanation);
}

void reportUnsupported(const std::string& what) {
  if (isNew(what))
    report({Incident::Kind::UnsupportedCall, what}, what + " is not supported");
}

Status reportFailure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const device::KernelFault& stop) {
    report({kindOf(stop.fault()), stop.fault().json()}, stop.what());
    return statusOf(stop.fault());
  } catch (const Error& error) {
    const bool isUnsupported = error.kind() == ErrorKind::Unsupported;
    report({isUnsupported ? Incident::Kind::UnsupportedCall : Incident::Kind::Failure, error.what()}, error.what());
    return isUnsupported ? Status::NotSupported : Status::LaunchFailure;
  } catch (const std::exception& error) {
    report({Incident::Kind::Failure, error.what()}, error.what());
  } catch (...) {
    const std::string message = "a stream's callback threw an exception";
    report({Incident::Kind::Failure, message}, message);
  }
  return Status::LaunchFailure;
}

} // namespace drywave::hip

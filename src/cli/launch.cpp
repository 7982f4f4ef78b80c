#include "check/suite/suite.h"
#include "cli/bound_arguments.h"
#include "cli/check_options.h"
#include "cli/output_diverted.h"
#include "cli/outputs.h"
#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "device/fault.h"
#include "device/signature.h"
#include "hostcall/run.h"
#include "inspect/target_choice.h"
#include "object/inventory.h"
#include "profile/profiler.h"
#include "profile/report.h"
#include "rewrite/results/results.h"
#include "support/file.h"
#include "support/text.h"
#include "toolchain/source.h"

#include <nlohmann/json.hpp>

#include <csignal>

namespace drywave::cli {
namespace {

using Json = nlohmann::ordered_json;

/// Fills in as many dimensions as the text has, and returns their number.
unsigned parseDimensions(const std::string& text, Dim3& size) {
  const std::vector<std::string> pieces = split(text, ',');
  if (pieces.size() > 3)
    throw invalidInput("'{}' has more than three dimensions", text);
  const std::array axes{&size.x, &size.y, &size.z};
  for (size_t axis = 0; axis < pieces.size(); ++axis)
    *axes[axis] = parseNumber(pieces[axis], 1, UINT32_MAX);
  return pieces.size();
}

/// The first Ctrl-C stops the kernel, which then says where it was. At any other time it ends the process as usual.
void interruptOnCtrlC() {
  struct sigaction action{};
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  action.sa_handler = [](int signal) {
    if (!device::interruptLaunches())
      std::raise(signal);
  };
  sigaction(SIGINT, &action, nullptr);
}

class LaunchCommand : public Subcommand {
public:
  void declare(Options& options) override {
    options
        .positional("FILE", "A code object, a bundle, a program or library that holds one or holds PTX, or a source",
                    storeIn(file_))
        .required();
    options.value("--kernel", "NAME", "By its mangled or plain name (default: the only one)", storeIn(kernelName_));
    options.value("--grid", "X[,Y[,Z]]", "How many blocks", dimensionsInto(launch_.grid)).required();
    options.value("--block", "X[,Y[,Z]]", "How many threads in a block", dimensionsInto(launch_.block)).required();
    options.value("--shared", "BYTES", "Dynamic LDS for each block",
                  [this](auto& bytes) { launch_.dynamicLdsBytes = parseNumber(bytes, 0, UINT32_MAX); });
    options
        .value("--arg", "SPEC",
               "The next argument: in:FILE, out:FILE:BYTES, inout:FILE:RESULT, i32:N, u32:N, i64:N, u64:N, f32:X, "
               "f64:X, bytes:HEX, local:BYTES or null. Files are raw, or NumPy when named .npy",
               [this](auto& text) { specs_.push_back(ArgumentSpec::parse(text)); })
        .repeatable();
    options.value("--stack", "BYTES", "Each thread's stack, where the compiler could not tell (default: 16384)",
                  [this](auto& bytes) { launch_.stackBytes = parseNumber(bytes, 0, device::maxScratchBytes); });
    options.flag("--cooperative", "Keep all blocks resident at once", launch_.cooperative);
    options.flag("--json", "Print a report to standard output", json_);
    options.value("--check", "TOOL[,...]", "Check the launch with these tools of `drywave check`, or with all",
                  [this](auto& names) { tools_ = check::ToolSet::parse(names); });
    check_.declare(options);
    options.value("--profile", "DIR", "Count what the kernel does, and write the reports of `drywave profile` there",
                  storeIn(profileFolder_));
    run_.declare(options);
    compiler_.declarePtxModule(options);
    compiler_.declare(options);
    options.trailing("FLAGS", "Passed to the compiler when FILE is a source", compiler_.request.flags);
  }

  int run() override {
    if (check_.wereGiven() && !tools_)
      throw invalidInput("--suppressions, --sarif, --error-exitcode and --schedule-seed need --check");
    if (tools_ && !profileFolder_.empty())
      throw invalidInput("a launch cannot be both checked and profiled");
    const std::vector<object::Bundle> bundles = object::readBundles(codeFile());
    device::Device device(deviceOptions(bundles));
    std::optional<check::Suite> suite;
    if (tools_) {
      check_.chosen.tools = *tools_;
      suite.emplace(check_.chosen, check::printFinding).attach(device);
    }
    profile::Profiler profiler;
    if (!profileFolder_.empty()) {
      createFolder(profileFolder_);
      device.attach(profiler);
    }
    device::Launch launch = launch_;
    launch.dimensions = dimensions_;
    loadKernel(bundles, device, launch);
    const BoundArguments arguments(specs_, launch, device.memory());
    for (const BoundArguments::Output& output : arguments.outputs())
      checkOutput(output.path, {&file_, 1});

    if (suite)
      suite->beforeLaunch(launch);
    const auto [status, fault] = perform(device, launch);
    if (!profileFolder_.empty()) {
      const profile::Profile profile = profiler.profile();
      fmt::print(stderr, "{}", summaryOf(profile));
      writeReports(profile, profileFolder_);
    }
    std::optional<rewrite::ProbeResults> probes;
    if (const object::CodeObject& code = launch.module->code(); rewrite::ProbeResults::areIn(code))
      fmt::print(stderr, "drywave: {}",
                 probes.emplace(rewrite::ProbeResults::read(code, launch.module->imageAddress())).text());
    if (status == Success)
      arguments.writeOutputs();
    std::optional<check::Report> findings;
    if (suite) {
      findings = suite->report();
      if (fault && status == KernelFault)
        findings->faults.push_back(fault->json());
    }
    if (json_)
      printReport(device, launch, status != Success ? std::span<const BoundArguments::Output>() : arguments.outputs(),
                  fault, findings, probes);
    return findings ? check_.conclude(*findings, status) : status;
  }

private:
  struct Ending {
    ExitCode status = Success;
    std::optional<device::Fault> fault;
  };

  Ending perform(device::Device& device, const device::Launch& launch) const {
    interruptOnCtrlC();
    try {
      const auto diverted = json_ ? std::make_optional<OutputDiverted>() : std::nullopt;
      hostcall::runWithServices(device, launch);
      device::Memory::bringAllHome();
      return {};
    } catch (const device::KernelFault& stop) {
      fmt::print(stderr, "drywave: {}\n", stop.what());
      const bool wasInterrupted = stop.fault().cause == device::Fault::Cause::Interrupt;
      return {wasInterrupted ? Interrupted : exitCodeFor(stop.kind()), stop.fault()};
    } catch (const Error& error) {
      // A tool has ended the launch, and its finding is still to be reported.
      if (!tools_ || error.kind() != ErrorKind::KernelFault)
        throw;
      fmt::print(stderr, "drywave: {}\n", error.what());
      return {KernelFault};
    }
  }

  ValueHandler dimensionsInto(Dim3& size) {
    return [this, &size](auto& text) { dimensions_ = std::max(dimensions_, parseDimensions(text, size)); };
  }

  bool holdsAmdCode() const {
    const MappedFile file(file_);
    bool found = false;
    object::forEachBundle(file.bytes(), file.owner(), [&](auto&&...) { found = true; }, object::Absence::IsFine);
    return found;
  }

  std::string codeFile() {
    const bool isSource = toolchain::isDeviceSource(file_);
    const bool isPtx = toolchain::isPtxSource(file_) && (isSource || compiler_.request.ptx.module || !holdsAmdCode());
    if (!isSource && !isPtx)
      return file_;
    compiler_.request.ptx.kernel = isPtx ? kernelName_ : "";
    compiler_.request.sources = {file_};
    return compiler_.buildToRun(run_.target());
  }

  target::TargetId chooseTarget(const std::vector<object::Bundle>& bundles) const {
    const target::TargetId chosen = inspect::chooseTarget(bundles, run_.arch, file_);
    if (chosen != run_.target())
      fmt::print(stderr, "drywave: {} holds no code for {}; using {}\n", file_, run_.target().str(), chosen.str());
    return chosen;
  }

  device::Options deviceOptions(const std::vector<object::Bundle>& bundles) const {
    return {.target = chooseTarget(bundles),
            .engine = device::parseEngine(run_.engine),
            .threads = run_.threads,
            .timeoutSeconds = run_.timeoutSeconds,
            .numerics = device::parseNumerics(run_.numerics),
            .memoryBytes = device::memoryBytesFromEnvironment()};
  }

  /// A program has a code object for each of its source files, and a template's kernel may be in several.
  void loadKernel(const std::vector<object::Bundle>& bundles, device::Device& device, device::Launch& launch) const
      try {
    std::vector<const object::Kernel*> kernels;
    std::map<std::string_view, std::shared_ptr<device::Module>> homes;
    for (const object::Bundle& bundle : bundles)
      if (const object::Entry* entry = bundle.select(device.target())) {
        const auto module = std::make_shared<device::Module>(device, entry->open());
        for (const object::Kernel& kernel : module->code().kernels())
          if (homes.try_emplace(kernel.name, module).second)
            kernels.push_back(&kernel);
      }
    launch.kernel = &device::chooseKernel(kernels, kernelName_);
    launch.module = homes.at(launch.kernel->name);
  } catch (const Error& error) {
    throw error.within(file_);
  }

  static void printReport(const device::Device& device, const device::Launch& launch,
                          std::span<const BoundArguments::Output> outputs, const std::optional<device::Fault>& fault,
                          const std::optional<check::Report>& findings,
                          const std::optional<rewrite::ProbeResults>& probes) {
    Json written = Json::array();
    for (const BoundArguments::Output& output : outputs)
      written.push_back({{"file", output.path}, {"bytes", output.array.elements.size()}});
    Json report{{"kernel", launch.kernel->name},
                {"target", device.target().str()},
                {"grid", {launch.grid.x, launch.grid.y, launch.grid.z}},
                {"block", {launch.block.x, launch.block.y, launch.block.z}},
                {"statistics", Json::parse(device.statistics().json())},
                {"outputs", written},
                {"fault", fault ? Json::parse(fault->json()) : Json()}};
    if (probes)
      report["probes"] = Json::array({Json::parse(probes->json())});
    if (findings)
      report["check"] = Json::parse(findings->json());
    fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
  }

  std::string file_, kernelName_;
  device::Launch launch_;
  unsigned dimensions_ = 1;
  std::vector<ArgumentSpec> specs_;
  bool json_ = false;
  std::optional<check::ToolSet> tools_;
  CheckOptions check_;
  std::string profileFolder_;
  RunOptions run_;
  CompileOptions compiler_;
};

const Registration<LaunchCommand> launchCommand({
    .name = "launch",
    .summary = "Run one kernel on files, with no host program",
    .example = "drywave launch add.hsaco --grid 4 --block 256 --arg in:a.npy --arg in:b.npy --arg out:c.npy:4096\n"
               "drywave launch scale.hip --arch gfx1100 --grid 1 --block 64 --arg inout:x.bin:y.bin --arg f32:0.5",
});

} // namespace
} // namespace drywave::cli

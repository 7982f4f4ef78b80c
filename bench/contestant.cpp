#include "bench/contestant.h"

#include "check/dynamic/checker.h"
#include "device/signature.h"
#include "support/error.h"
#include "support/file.h"
#include "toolchain/compile.h"

#include <algorithm>
#include <future>

namespace drywave::bench {
namespace {

class Emulated : public Contestant {
public:
  Emulated(const Workload& workload, const device::Options& options, check::ToolSet tools, const MappedFile& file)
      : workload_(workload), device_(options) {
    if (!tools.empty())
      checker_.emplace(device_, check::Options{.tools = tools}, findings_);
    const auto module = std::make_shared<device::Module>(device_, object::CodeObject(file.bytes(), file.owner()));
    launch_ = {.module = module,
               .kernel = &device::chooseKernel(module->code(), ""),
               .grid = workload.grid,
               .block = workload.block,
               .dynamicLdsBytes = workload.ldsBytes};
    for (size_t i = 0; i < workload.arguments.size(); ++i)
      launch_.setArgument(launch_.kernel->arguments.at(i).offset, place(workload.arguments[i]).bytes);
  }

  std::string name() const override { return fmt::format("{} on {}", workload_.source, device_.target()->name); }
  void resetOutput() override { device::Memory::copy(output_, initialOutput_.data(), initialOutput_.size()); }
  void run() override { device_.run(launch_); }
  double time() override {
    if (device_.options().engine != device::Engine::Cuda)
      return Contestant::time();
    const device::Statistics statistics = device_.run(launch_);
    if (statistics.cudaLaunches == 0)
      throw std::runtime_error(name() + " was left to the CPU");
    return statistics.seconds;
  }
  bool isCorrect() override {
    if (const std::vector<check::Finding> found = findings_.findings(); !found.empty())
      throw std::runtime_error(found.front().text());
    const device::Memory::Stay stay = device::Memory::bringHome(output_);
    return workload_.isCorrect(output_);
  }

private:
  /// A buffer goes to the device, and its address takes its place.
  Argument place(const Argument& argument) {
    if (argument.kind == Argument::Kind::Value)
      return argument;
    auto* buffer = static_cast<uint8_t*>(device_.memory().allocate(argument.bytes.size()));
    if (buffer == nullptr)
      throw std::bad_alloc();
    std::ranges::copy(argument.bytes, buffer);
    if (checker_) {
      checker_->noteUninitialised(buffer, argument.bytes.size());
      checker_->noteWrite(buffer, argument.bytes.size(), nullptr);
    }
    if (argument.kind == Argument::Kind::Output) {
      output_ = buffer;
      initialOutput_ = argument.bytes;
    }
    return value(buffer);
  }

  const Workload& workload_;
  device::Device device_;
  check::Collector findings_;
  std::optional<check::Checker> checker_;
  device::Launch launch_;
  uint8_t* output_ = nullptr;
  ByteView initialOutput_;
};

class Pair : public Contestant {
public:
  Pair(std::unique_ptr<Contestant> first, std::unique_ptr<Contestant> second)
      : first_(std::move(first)), second_(std::move(second)) {}

  std::string name() const override { return first_->name(); }
  void resetOutput() override { first_->resetOutput(), second_->resetOutput(); }
  void run() override {
    std::future<void> other = std::async(std::launch::async, [&] { second_->run(); });
    first_->run();
    other.get();
  }
  bool isCorrect() override { return first_->isCorrect() && second_->isCorrect(); }

private:
  std::unique_ptr<Contestant> first_, second_;
};

} // namespace

double Contestant::time() {
  return secondsOf([&] { run(); });
}

std::string outputOf(const Command& command) {
  const ProcessResult result = runProcess(command);
  if (!result.status.succeeded())
    throw invalidInput("{} failed:\n{}", command.toString(), result.errors);
  return result.output;
}

std::string compile(const std::string& source, const target::TargetId& target) {
  return toolchain::compileCached(toolchain::Toolchain::find(), {.sources = {projectFile(source)}, .targets = {target}})
      .path;
}

std::unique_ptr<Contestant> sideBySide(std::unique_ptr<Contestant> first, std::unique_ptr<Contestant> second) {
  return std::make_unique<Pair>(std::move(first), std::move(second));
}

std::unique_ptr<Contestant> onDrywave(const Workload& workload, const device::Options& options, check::ToolSet tools,
                                      const std::string& codeObject) {
  const MappedFile file(codeObject.empty() ? compile(workload.source, options.target) : codeObject);
  return std::make_unique<Emulated>(workload, options, tools, file);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<double> race(const Contestants& contestants, unsigned repeats) {
  std::vector<std::vector<double>> times(contestants.size());
  for (unsigned turn = 0; turn <= repeats; ++turn)
    for (size_t i = 0; i < contestants.size(); ++i) {
      Contestant& contestant = *contestants[i];
      contestant.resetOutput();
      const double seconds = contestant.time();
      if (turn != 0)
        times[i].push_back(seconds);
      if ((turn == 0 || turn == repeats) && !contestant.isCorrect())
        throw std::runtime_error(contestant.name() + " gave a wrong result");
    }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

} // namespace drywave::bench

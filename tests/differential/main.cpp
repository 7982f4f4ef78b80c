// The differential test. A seed makes a random program; compiled for the host and for a GPU, it must write the same
// bytes. That makes LLVM's AMDGPU back end, which has met real hardware, a witness of what each instruction does.
#include "emulated.h"
#include "harness/workspace.h"
#include "host.h"
#include "rewrite/translate/translate.h"
#include "support/byte_reader.h"
#include "support/text.h"
#include "toolchain/compile.h"
#include "values.h"

#include <algorithm>

namespace drywave::differential {
namespace {

constexpr const char* usage = R"(Usage: differential [OPTION VALUE]...
  --seed N         the first program (0)
  --count N        how many programs (20)
  --targets LIST   as in gfx90a,gfx1201/wave64 (gfx942,gfx1100)
  --levels LIST    optimisation levels; those joined as in 1/2/3 take turns of 20 seeds (0,1,2,3)
  --engines LIST   (interp,jit), or cuda; "check" interprets under the checking tools, which must find nothing;
                   "none" only compiles, into build/differential, for a machine that has no clang
  --translate A    runs each code object's translation to target A in its place
  --edited FILE    the text to compile in place of the seed's, to narrow down a mismatch)";

constexpr uint64_t batchSize = 20;

using Settings = std::map<std::string, std::string>;

Settings parseSettings(std::span<char*> arguments) {
  Settings settings{{"--seed", "0"},         {"--count", "20"},           {"--targets", "gfx942,gfx1100"},
                    {"--levels", "0,1,2,3"}, {"--engines", "interp,jit"}, {"--edited", ""},
                    {"--translate", ""}};
  for (size_t i = 0; i < arguments.size(); i += 2) {
    if (!settings.contains(arguments[i]) || i + 1 == arguments.size())
      throw invalidInput("{}", usage);
    settings[arguments[i]] = arguments[i + 1];
  }
  return settings;
}

/// Where the outputs first differ, and how. Empty when they are equal.
std::string describeDifference(const Program& program, const Bytes& host, const Bytes& device) {
  const auto differing = std::ranges::mismatch(host, device).in1;
  if (differing == host.end())
    return {};
  const uint64_t word = (differing - host.begin()) / 8;
  const uint64_t offset = word * 8;
  std::string place;
  if (offset >= program.totalsOffset())
    place = fmt::format("totals, byte {}", offset - program.totalsOffset());
  else if (offset >= program.cellsOffset())
    place = fmt::format("cells, byte {}", offset - program.cellsOffset());
  else
    place = fmt::format("thread {}, {}", word % program.threads(), program.results.at(word / program.threads()));
  const auto wordOf = [&](const Bytes& output) { return ByteReader(output, "the output").readAt<uint64_t>(offset); };
  return fmt::format("{}: the host has {:#x} and the device {:#x}", place, wordOf(host), wordOf(device));
}

/// The path of the translation, which is made anew each time.
std::string translated(const std::string& codeObject, const target::TargetId& destination) {
  const MappedFile file(codeObject);
  std::string path = fmt::format("{}.{}", codeObject, destination.str());
  writeFile(path, rewrite::translate(object::CodeObject(file.bytes(), file.owner()), destination));
  return path;
}

class Comparison {
public:
  explicit Comparison(Settings settings) : settings_(std::move(settings)) {}

  bool run() {
    const uint64_t first = std::stoull(settings_["--seed"]);
    const uint64_t end = first + (settings_["--edited"].empty() ? std::stoull(settings_["--count"]) : 1);
    for (uint64_t seed = first; seed < end;) {
      std::vector<Program> programs;
      do
        programs.push_back(Program::generate(seed++));
      while (seed < end && seed % batchSize != 0);
      if (!settings_["--edited"].empty())
        programs.front().source = readTextFile(settings_["--edited"]);
      compare(Batch(std::move(programs)));
    }
    fmt::print("{} programs, {} runs, {} failed; clang could not compile {}\n", end - first, runs_, failures_,
               uncompiled_);
    return (runs_ > 0 || onlyCompiles()) && failures_ == 0;
  }

private:
  struct Variant {
    Machine machine;
    std::string level;
  };

  std::vector<std::string> list(const std::string& option) { return split(settings_[option], ','); }

  bool onlyCompiles() { return settings_["--engines"] == "none"; }

  void compare(const Batch& batch) {
    const std::string hostLibrary = batch.hostLibrary();
    if (!onlyCompiles())
      for (const Program& program : batch.programs())
        expected_[program.seed] = runOnHost(hostLibrary, program, input_);
    const uint64_t turn = batch.programs().front().seed / batchSize;
    for (const std::string& item : list("--levels")) {
      const std::vector<std::string> levels = split(item, '/');
      for (const std::string& name : list("--targets"))
        compare(batch, {Machine::parse(name), levels[turn % levels.size()]});
    }
    expected_.clear();
  }

  void compare(const Batch& batch, const Variant& variant) {
    std::string codeObject;
    try {
      codeObject = batch.codeObject(variant.machine, variant.level);
    } catch (const toolchain::BuildFailure& failure) {
      if (batch.programs().size() == 1) {
        ++uncompiled_;
        return report(batch.programs().front(), variant, "clang", split(failure.what(), '\n').at(1));
      }
      // One program that trips the compiler must not keep the others from running.
      for (const Program& program : batch.programs())
        compare(Batch({program}), variant);
      return;
    }
    if (onlyCompiles())
      return;
    const std::string& destination = settings_["--translate"];
    const Machine machine = destination.empty() ? variant.machine : Machine::parse(destination);
    if (!destination.empty())
      codeObject = translated(codeObject, machine.target);
    for (const std::string& engine : list("--engines")) {
      Emulated gpu(machine, engine, codeObject, input_);
      for (const Program& program : batch.programs()) {
        const std::string problem = check(gpu, program);
        ++runs_;
        failures_ += !problem.empty();
        if (!problem.empty())
          report(program, variant, engine, problem);
      }
    }
  }

  std::string check(Emulated& gpu, const Program& program) {
    try {
      return describeDifference(program, expected_.at(program.seed), gpu.run(program));
    } catch (const Error& error) {
      return error.what();
    }
  }

  static void report(const Program& program, const Variant& variant, std::string_view stage, std::string_view problem) {
    fmt::print("seed {}, {}, -O{}, {}: {}\n    {}\n", program.seed, variant.machine.name, variant.level, stage, problem,
               Batch({program}).source());
    std::fflush(stdout);
  }

  Settings settings_;
  Bytes input_ = makeInput();
  std::map<uint64_t, Bytes> expected_;
  uint64_t runs_ = 0;
  uint64_t failures_ = 0;
  uint64_t uncompiled_ = 0;
};

} // namespace
} // namespace drywave::differential

int main(int argc, char** argv) {
  using namespace drywave;
  try {
    setenv("DRYWAVE_CACHE_DIR", harness::testCacheFolder().c_str(), 1);
    return differential::Comparison(differential::parseSettings({argv + 1, argv + argc})).run() ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}

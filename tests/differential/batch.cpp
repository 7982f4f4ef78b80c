#include "batch.h"

#include "harness/workspace.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/text.h"
#include "toolchain/compile.h"

namespace drywave::differential {
namespace {

const std::vector<std::string> commonFlags{"-std=c++20", "-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing", "-w"};

} // namespace

Machine Machine::parse(const std::string& name) {
  constexpr std::string_view suffix = "/wave64";
  const bool forcesWave64 = name.ends_with(suffix);
  return {name, target::TargetId::parse(name.substr(0, name.size() - (forcesWave64 ? suffix.size() : 0))),
          forcesWave64};
}

Batch::Batch(std::vector<Program> programs) : programs_(std::move(programs)) {
  const std::string prelude = readTextFile(harness::projectFile("tests/differential/prelude.h"));
  std::string text = "#include \"prelude.h\"\n";
  for (const Program& program : programs_)
    text += '\n' + program.source;
  const std::string hash = Hasher().add(prelude).add(text).add(join(commonFlags)).digest();
  folder_ = fmt::format("{}/differential/{}-{:.8}", installation::root(), programs_.front().seed, hash);
  createFolder(folder_);
  writeFile(folder_ + "/prelude.h", prelude);
  writeFile(source(), text);
}

// Unoptimised, the host's code shares as little as it can with the device's. It traps on undefined behaviour, which
// would be a fault of the generator.
std::string Batch::hostLibrary() const {
  std::string path = folder_ + "/host.so";
  if (isFile(path))
    return path;
  Command command{{toolchain::Toolchain::find().compiler, "-x", "c++", source(), "-o", path, "-O0", "-shared", "-fPIC",
                   "-fuse-ld=lld", "-lm", "-fexcess-precision=16", "-fsanitize=undefined", "-fsanitize-trap=all",
                   "-fno-sanitize=signed-integer-overflow,pointer-overflow,null"}};
  command.arguments.insert(command.arguments.end(), commonFlags.begin(), commonFlags.end());
  if (const ProcessResult result = runProcess(command); !result.status.succeeded())
    throw toolchain::BuildFailure(result.errors);
  return path;
}

std::string Batch::codeObject(const Machine& machine, const std::string& level) const {
  std::string path =
      fmt::format("{}/{}{}-O{}.hsaco", folder_, machine.target.str(), machine.forcesWave64 ? "-wave64" : "", level);
  if (isFile(path))
    return path;
  toolchain::CompileRequest request{
      .sources = {source()}, .targets = {machine.target}, .optimisation = level, .flags = commonFlags};
  request.flags.insert(request.flags.end(), {"-nogpuinc", "-nogpulib", "-fno-crash-diagnostics"});
  if (machine.forcesWave64)
    request.flags.emplace_back("-mwavefrontsize64");
  writeFile(path, toolchain::compile(toolchain::Toolchain::find(), request).contents);
  return path;
}

} // namespace drywave::differential

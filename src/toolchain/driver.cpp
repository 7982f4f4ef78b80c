#include "toolchain/driver.h"

#include "support/hash.h"
#include "support/installation.h"
#include "support/parallel.h"
#include "support/process.h"
#include "support/text.h"
#include "support/text_file.h"
#include "toolchain/device_libraries.h"
#include "toolchain/hip_support.h"
#include "toolchain/packed.h"
#include "toolchain/sycl.h"
#include "toolchain/sycl_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace drywave::toolchain {
namespace {

constexpr std::string_view linkingTask = "linking";

/// Both passes over a HIP source print make rules to standard output; -MD would report only the host's.
const Arguments listHeaders{"-Xclang", "-dependency-file", "-Xclang", "-",       "-Xclang",
                            "-MT",     "-Xclang",          "output",  "-Xclang", "-sys-header-deps"};

/// The words of make rules, in which a backslash escapes a space or "#", and "$" is doubled.
std::vector<std::string> wordsOfRules(std::string_view rules) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < rules.size(); ++i) {
    const std::string_view pair = rules.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$")
      words.back() += rules[++i];
    else if (rules[i] != ' ' && rules[i] != '\n')
      words.back() += rules[i];
    else if (!words.back().empty())
      words.emplace_back();
  }
  return words;
}

/// One list of flags serves every step, but clang rejects a few of them where they have no meaning.
bool suits(std::string_view flag, Language language) {
  if (flag.starts_with("-std=") && flag.contains("++"))
    return language == Language::Hip || language == Language::Sycl;
  if (flag.starts_with("-cl-"))
    return language == Language::OpenCl;
  const bool isForDevice = flag.ends_with("wavefrontsize64") || flag.ends_with("cumode") || flag.ends_with("tgsplit");
  return !isForDevice || (language != Language::HostC && language != Language::HostBinary);
}

Arguments flagsFor(Arguments flags, Language language) {
  std::erase_if(flags, [&](const std::string& flag) { return !suits(flag, language); });
  return flags;
}

} // namespace

Arguments inParallel(size_t count, const std::function<std::string(size_t)>& step) {
  Arguments results(count);
  forEachInParallel(count, 0, [&](size_t i) { results[i] = step(i); });
  return results;
}

bool Driver::hasFlag(std::string_view flag) const {
  return std::ranges::find(request_.flags, flag) != request_.flags.end();
}

std::string Driver::locate(const std::string& path) const {
  return workingFolder_.empty() || path.starts_with('/') ? path : workingFolder_ + '/' + path;
}

void Driver::forceAttributes(std::string_view rows) {
  const std::string file = folder_ / "attributes.csv";
  writeFile(file, rows);
  attributeArguments_ = {"-mllvm", "-forceattrs-csv-path=" + file};
}

Arguments Driver::deviceLibraryArguments(const Source& source) const {
  if (hasFlag("-nogpulib") || (toolchain_.deviceLibraries.empty() && source.language == Language::LlvmIr))
    return {"-nogpulib"};
  if (toolchain_.deviceLibraries.empty())
    throw invalidInput("{} needs ROCm's device libraries: install rocm-device-libs, or name a ROCm installation "
                       "with --toolchain or ROCM_PATH",
                       source.path);
  const std::scoped_lock lock(mutex_);
  return {"--rocm-device-lib-path=" + deviceLibrariesFor(toolchain_, request_.targets)};
}

Arguments Driver::hipArguments(const Source& source) const {
  // Clang would derive the id that keeps each file's symbols apart from the temporary output's name.
  Hasher unit;
  unit.add(source.path).add(readFile(locate(source.path))).add(join(request_.defines)).add(join(request_.flags));
  Arguments arguments{"-cuid=" + unit.digest()};
  if (hasFlag("-nogpuinc"))
    return arguments;
  if (toolchain_.hipRoot.empty())
    throw invalidInput("{} needs the HIP headers: install libamdhip64-dev, or name a ROCm installation with "
                       "--toolchain or ROCM_PATH",
                       source.path);

  arguments +=
      hipHeaderArguments(toolchain_, hasFlag("-mwavefrontsize64") ? 64 : request_.targets.front()->defaultWaveSize());
  if (source.path.ends_with(".cu")) // Sources written for nvcc count on its implicit include.
    arguments += {"-include", "hip/hip_runtime.h"};
  return arguments;
}

Arguments Driver::languageArguments(const Source& source) const {
  switch (source.language) {
  case Language::Hip:
    return hipArguments(source) + deviceLibraryArguments(source);
  case Language::OpenCl:
    if (toolchain_.needsPrintfSupport)
      return deviceLibraryArguments(source) + Arguments{"-include", installation::dataFile("hip5/opencl_prelude.h")};
    return deviceLibraryArguments(source);
  case Language::LlvmIr:
    return deviceLibraryArguments(source) + Arguments{"-Wno-override-module"};
  case Language::Ptx:
  case Language::Sycl:
    return {};
  case Language::HostC:
    return {"-D__HIP_PLATFORM_AMD__", "-idirafter", toolchain_.hipRoot + "/include"};
  case Language::Assembly:
  case Language::HostBinary:
    break;
  }
  return {"-nogpulib"};
}

std::string Driver::compile(const Source& source, const Arguments& mode, std::string_view translation) {
  Arguments arguments = mode + languageArguments(source) + listHeaders + attributeArguments_;
  arguments += {"-O" + request_.optimisation, "-fdebug-compilation-dir=."};
  if (request_.lineTables)
    arguments.emplace_back("-gline-tables-only");
  for (const std::string& folder : request_.includeFolders)
    arguments += {"-I", folder};
  for (const std::string& define : request_.defines)
    arguments += {"-D", define};
  arguments += flagsFor(request_.flags, source.language);
  std::string decoded;
  if (source.language == Language::Assembly && translation.empty()) {
    // The assembler takes neither UTF-16 nor a byte order mark.
    if (const MappedFile file(locate(source.path)); hasByteOrderMark(file.bytes())) {
      translation = decoded = fmt::format("# 1 {:?}\n{}", source.path, decodeText(file.bytes()));
      arguments += {"-iquote", "./" / std::filesystem::path(source.path).remove_filename()};
    }
  }
  arguments += {"-x", source.clangType, translation.empty() ? source.path : "-"};
  noteRead(source.path);
  return runCompiler(arguments, "compiling " + source.path, translation);
}

std::string Driver::keep(std::string_view text) {
  std::string output = newOutput();
  writeFile(output, text);
  return output;
}

void Driver::noteRead(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  filesRead_.insert(path);
}

std::string Driver::link(const Arguments& arguments, bool forHost) {
  Arguments common{"-O" + request_.optimisation};
  if (!request_.sycl)
    common += {"-nogpulib", "-Wl,--dependency-file=-"};
  const bool linksDeviceCode = !forHost || std::ranges::find(arguments, "--hip-link") != arguments.end();
  const Language language = linksDeviceCode ? Language::Hip : Language::HostBinary;
  return runCompiler(common + arguments + flagsFor(request_.flags, language), linkingTask);
}

std::string Driver::compileText(std::string_view text, const Arguments& mode) {
  return runCompiler(mode + Arguments{"-"}, "compiling generated code", text);
}

std::string Driver::runTool(const std::string& name, const Arguments& arguments, const std::string& outputOption) {
  std::string output = newOutput();
  run(Arguments{toolchain_.findTool(name), outputOption + output} + arguments, name, output, {});
  return output;
}

std::string Driver::newOutput() {
  const std::scoped_lock lock(mutex_);
  return folder_ / fmt::format("{}.o", outputs_++);
}

std::string Driver::runCompiler(const Arguments& arguments, std::string_view task, std::string_view input) {
  std::string output = newOutput();
  const std::string compiler = request_.sycl ? syclCompilerOf(toolchain_).driver : toolchain_.compiler;
  const bool links = task == linkingTask;
  run(Arguments{compiler, "-Qunused-arguments", "-o", output} + packed::hostArguments(toolchain_, links) + arguments,
      task, output, input);
  return output;
}

void Driver::run(const Arguments& arguments, std::string_view task, const std::string& output, std::string_view input) {
  // Clang would prefer HIP_PATH to the headers that were chosen for it.
  Command command{arguments, {{"TMPDIR", folder_.path()}, {"HIP_PATH", std::nullopt}}, workingFolder_};
  if (!workingFolder_.empty())
    command.environment["SOURCE_DATE_EPOCH"] = "0";
  ProcessResult result = runProcess(command, input);
  if (request_.sycl)
    result.errors = withoutLayoutWarnings(result.errors);
  std::rename((output + ".lto.s").c_str(), output.c_str()); // Asked for assembly, lld picks the name itself.
  if (!result.status.succeeded() || !isFile(output)) {
    const std::string messages = result.errors.substr(0, result.errors.find_last_not_of('\n') + 1);
    const std::string silence = fmt::format("{} wrote no output and gave status {}", arguments[0], result.status.code);
    throw BuildFailure(fmt::format("{} failed:\n{}", task, messages.empty() ? silence : messages));
  }

  const std::scoped_lock lock(mutex_);
  warnings_.insert(result.errors);
  for (const std::string& word : wordsOfRules(result.output))
    if (!word.starts_with(folder_.path()) && !filesRead_.contains(word) && isFile(locate(word)))
      filesRead_.insert(word);
}

Compiled Driver::finish(const std::string& output) const {
  const Arguments warnings(warnings_.begin(), warnings_.end());
  return {readFile(locate(output)), join(warnings, ""), {filesRead_.begin(), filesRead_.end()}};
}

} // namespace drywave::toolchain

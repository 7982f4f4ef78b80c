// The text goes to a temporary folder, and through the same driver as any other HIP source.
//
// Only the compiler knows what a name expression stands for. Each becomes a pointer variable at the end of the source,
// which also instantiates it if it is a template, and the LLVM IR of that variable then spells out the symbol.
#include "hip/rtc/program.h"

#include "support/installation.h"
#include "toolchain/device_code.h"

#include <algorithm>

namespace drywave::hip::rtc {
namespace {

using toolchain::Arguments;
using toolchain::operator+;  // NOLINT(misc-unused-using-decls): the check does not see operators used
using toolchain::operator+=; // NOLINT(misc-unused-using-decls): the check does not see operators used

/// Diagnostics and __FILE__ then use the program's own name for the text.
std::string underItsName(const Text& text) { return fmt::format("#line 1 {:?}\n{}\n", text.name, text.contents); }

std::string pointerName(size_t index) { return fmt::format("drywave.name.{}", index); }

std::string pointersTo(const std::vector<std::string>& expressions) {
  std::string text;
  for (size_t i = 0; i < expressions.size(); ++i) {
    const std::string& expression = expressions[i];
    const bool isPointer = expression.starts_with('&') || expression.ends_with(')');
    const std::string line =
        fmt::format(R"(static __attribute__((device, used)) const void* __name{} __asm__("{}") = (const void*)({}{});)",
                    i, pointerName(i), isPointer ? "" : "&", expression);
    text += underItsName({"name expression", line});
  }
  return text;
}

/// The symbol in a line such as `@drywave.name.0 = internal global ptr addrspacecast (ptr addrspace(1) @table to ptr)`.
std::string pointee(std::string_view ir, size_t index, const std::string& expression) {
  const size_t start = ir.find(fmt::format("\n@{} = ", pointerName(index)));
  const std::string_view line = start == ir.npos ? "" : ir.substr(start + 2, ir.find('\n', start + 1) - start - 2);
  const size_t at = line.find('@');
  if (at == line.npos)
    throw toolchain::BuildFailure(fmt::format("{} names neither a kernel nor a variable", expression));
  return std::string(line.substr(at + 1, line.find_first_of(" ,)", at) - at - 1));
}

/// A header's name may be any path, so it gets a plain file, and clang is told to find that in its place.
Arguments provideHeaders(const std::vector<Text>& headers, const TemporaryFolder& folder) {
  Arguments arguments{"-I", folder.path()};
  for (size_t i = 0; i < headers.size(); ++i) {
    const std::string& name = headers[i].name;
    const std::string file = folder / fmt::format("header {}", i);
    writeFile(file, underItsName(headers[i]));
    arguments += {"-Xclang", "-remap-file", "-Xclang", (name.starts_with('/') ? name : folder / name) + ';' + file};
  }
  return arguments;
}

} // namespace

Options Options::parse(const std::vector<std::string>& words, const target::TargetId& device) {
  Options options{device};
  for (const std::string& word : words)
    if (word.starts_with("--offload-arch=") || word.starts_with("--gpu-architecture="))
      options.target = target::TargetId::parse(word.substr(word.find('=') + 1));
    else if (word == "-fgpu-rdc" || word == "-fno-gpu-rdc")
      options.relocatable = word == "-fgpu-rdc";
    else if (!word.empty() && word != "-hip-pch") // Old programs ask for a precompiled header.
      options.flags.push_back(word);
  return options;
}

Result compile(const Program& program, const Options& options) {
  const TemporaryFolder folder;
  const toolchain::Source source{folder / "the program", toolchain::Language::Hip, "hip"};
  writeFile(source.path, underItsName(program.source) + pointersTo(program.nameExpressions));

  const Arguments prelude{"-D__HIPCC_RTC__", "-include", installation::dataFile("hiprtc/prelude.h")};
  const toolchain::CompileRequest request{.targets = {options.target},
                                          .flags = prelude + provideHeaders(program.headers, folder) + options.flags};
  const toolchain::Toolchain tools = toolchain::Toolchain::find();
  toolchain::Driver driver(tools, request);

  Arguments mode = toolchain::deviceMode(source, options.target);
  if (options.relocatable)
    mode += {"-fgpu-rdc", "-c", "-emit-llvm"};
  toolchain::Compiled compiled = driver.finish(driver.compile(source, mode));

  Result result{std::move(compiled.contents), std::move(compiled.warnings)};
  if (program.nameExpressions.empty())
    return result;
  const std::string ir =
      readTextFile(driver.compile(source, mode + Arguments{"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"}));
  for (size_t i = 0; i < program.nameExpressions.size(); ++i)
    result.loweredNames[program.nameExpressions[i]] = pointee(ir, i, program.nameExpressions[i]);
  return result;
}

} // namespace drywave::hip::rtc

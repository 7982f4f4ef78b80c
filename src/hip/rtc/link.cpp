#include "hip/rtc/link.h"

#include "toolchain/device_code.h"

namespace drywave::hip::rtc {
namespace {

using toolchain::Arguments;
using toolchain::operator+; // NOLINT(misc-unused-using-decls): the check does not see operators used

toolchain::Source bitcodeIn(const std::string& path) { return {path, toolchain::Language::LlvmIr, "ir"}; }

std::string unbundle(toolchain::Driver& driver, const std::string& path, std::string_view type) {
  const std::string entry = "hip-amdgcn-amd-amdhsa--" + driver.request().targets.front().str();
  return driver.runTool("clang-offload-bundler",
                        {"-unbundle", fmt::format("-type={}", type), "-targets=" + entry, "-input=" + path},
                        "-output=");
}

} // namespace

Result link(std::span<const LinkInput> inputs, const Options& options) {
  using enum LinkInput::Kind;
  const TemporaryFolder folder;
  const toolchain::CompileRequest request{.targets = {options.target}, .flags = options.flags};
  const toolchain::Toolchain tools = toolchain::Toolchain::find();
  toolchain::Driver driver(tools, request);
  const Arguments mode = toolchain::deviceMode(bitcodeIn({}), options.target);

  const Arguments parts = toolchain::inParallel(inputs.size(), [&](size_t i) {
    const std::string path = folder / fmt::format("input {}", i + 1);
    writeFile(path, inputs[i].contents);
    if (inputs[i].kind == Archive)
      return unbundle(driver, path, "a");
    // This step adds what the input calls of the device libraries.
    return driver.compile(bitcodeIn(inputs[i].kind == Bundle ? unbundle(driver, path, "bc") : path),
                          mode + Arguments{"-c", "-emit-llvm"});
  });
  toolchain::Compiled linked = driver.finish(driver.link(mode + Arguments{"-Wl,--whole-archive"} + parts, false));
  return {std::move(linked.contents), std::move(linked.warnings)};
}

} // namespace drywave::hip::rtc

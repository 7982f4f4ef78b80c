#include "support/test_device.h"

#include "device/signature.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/snippet.h"
#include "toolchain/compile.h"

#include <filesystem>

namespace drywave::test {
namespace {

device::Options optionsFor(std::string_view target) {
  return {.target = target::TargetId::parse(target), .engine = defaultEngine(), .threads = 1, .showProgress = false};
}

std::shared_ptr<device::Module> build(device::Device& device, const std::string& source,
                                      const std::vector<std::string>& flags) {
  static const toolchain::Toolchain toolchain = toolchain::Toolchain::find();
  const MappedFile file(toolchain::compileCached(toolchain, {.sources = {source},
                                                             .targets = {target::TargetId{device.target().target}},
                                                             .lineTables = true,
                                                             .flags = flags})
                            .path);
  return std::make_shared<device::Module>(device, object::CodeObject(file.bytes(), file.owner()));
}

} // namespace

device::Engine defaultEngine() { return jitRequested() ? device::Engine::Jit : device::Engine::Interpreter; }

std::optional<std::string> whyNoCuda() {
  try {
    const device::Device device({.engine = device::Engine::Cuda});
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

std::string checkoutFile(std::string_view path) {
  return (std::filesystem::path(installation::root()) / DRYWAVE_SOURCE_DIR / path).lexically_normal();
}

TestDevice::TestDevice(std::string_view target) : TestDevice(optionsFor(target)) {}
TestDevice::TestDevice(const device::Options& options) : device(options) {}

void TestDevice::compile(std::string_view name, std::string_view source, const std::vector<std::string>& flags) {
  // The same text always gets the same path, which the build cache counts on.
  const std::string path = fmt::format("{}/{}", cacheFolder("sources/" + hashOf(asBytes(source)).substr(0, 16)), name);
  if (!isFile(path))
    writeFile(path, source);
  module = build(device, path, flags);
}

void TestDevice::compileFile(std::string_view path, const std::vector<std::string>& flags) {
  module = build(device, checkoutFile(path), flags);
}

device::Launch TestDevice::prepareBytes(std::string_view name, Dim3 grid, Dim3 block,
                                        const std::vector<ByteView>& arguments) {
  const object::Kernel& kernel = device::chooseKernel(module->code(), name);
  device::Launch launch{.module = module, .kernel = &kernel, .grid = grid, .block = block};
  const std::vector<object::KernelArgument> parameters = device::explicitArguments(kernel);
  if (parameters.size() != arguments.size())
    throw invalidInput("{} takes {} arguments, not {}", name, parameters.size(), arguments.size());
  for (size_t index = 0; index < arguments.size(); ++index) {
    const object::KernelArgument& parameter = parameters[index];
    if (parameter.size != arguments[index].size())
      throw invalidInput("argument {} of {} has {} bytes, not {}", index + 1, name, parameter.size,
                         arguments[index].size());
    launch.setArgument(parameter.offset, arguments[index]);
  }
  return launch;
}

} // namespace drywave::test

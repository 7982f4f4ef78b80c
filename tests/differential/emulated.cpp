#include "emulated.h"

#include "object/container.h"

#include <algorithm>

namespace drywave::differential {

Emulated::Emulated(const Machine& machine, std::string_view engine, const std::string& codeObject, ByteView input)
    : device_({.target = machine.target,
               .engine = device::parseEngine(engine == "check" ? "interp" : engine),
               .threads = 1,
               .timeoutSeconds = 120,
               .showProgress = false}),
      module_(std::make_shared<device::Module>(device_, object::readBundles(codeObject).at(0).entries.at(0).open())),
      input_(allocate(input.size(), {.writable = false, .name = "the input"})) {
  std::ranges::copy(input, input_);
  if (engine == "check")
    checker_.emplace(device_, check::Options{}, findings_);
}

uint8_t* Emulated::allocate(size_t size, device::AllocationTraits traits) {
  return static_cast<uint8_t*>(device_.memory().allocate(size, std::move(traits)));
}

Bytes Emulated::run(const Program& program) {
  uint8_t* output = allocate(program.outputBytes(), {.name = "the output"});
  const KernelArguments arguments = program.argumentsFor(input_, output);
  const auto* start = reinterpret_cast<const uint8_t*>(&arguments);
  const device::Statistics statistics = device_.run({.module = module_,
                                                     .kernel = module_->code().findKernel(program.kernel),
                                                     .grid = program.grid,
                                                     .block = program.block,
                                                     .arguments = {start, start + sizeof arguments}});
  if (device_.options().engine == device::Engine::Cuda && statistics.cudaLaunches == 0)
    throw unsupported("it ran on the CPU");
  device::Memory::bringHome(output);
  if (const std::vector<check::Finding> found = findings_.findings(); found.size() != findingsSeen_)
    throw Error(ErrorKind::KernelFault, found[std::exchange(findingsSeen_, found.size())].text());
  return {output, output + program.outputBytes()};
}

} // namespace drywave::differential

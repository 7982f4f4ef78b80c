#include "emulated.h"

#include "device/signature.h"
#include "hostcall/services.h"
#include "ptx/syntax.h"
#include "ptx/translate.h"
#include "support/file.h"
#include "support/process.h"
#include "toolchain/compile.h"

#include <algorithm>
#include <list>

namespace drywave::conformance {
namespace {

constexpr std::string_view fileName = "forms.ptx";

/// An argument's copy in the device's memory.
class Resident {
public:
  Resident(device::Device& device, Argument& argument) : memory_(device.memory()), argument_(argument) {
    if (argument.place == Operand::Place::Image) {
      texture_.emplace(device, argument.picture.image, argument.picture.sampler).write(argument.contents);
      address_ = texture_->handle();
    } else if (argument.place == Operand::Place::Buffer) {
      buffer_ = static_cast<uint8_t*>(memory_.allocate(argument.contents.size()));
      std::ranges::copy(argument.contents, buffer_);
      address_ = reinterpret_cast<uint64_t>(buffer_);
    }
  }
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident() { memory_.free(buffer_); }

  ByteView parameter() const {
    return address_ == 0 ? argument_.contents : ByteView(reinterpret_cast<const uint8_t*>(&address_), sizeof address_);
  }

  void readBack() {
    if (texture_)
      argument_.contents = texture_->read();
    else if (buffer_ != nullptr)
      std::copy_n(buffer_, argument_.contents.size(), argument_.contents.begin());
  }

private:
  device::Memory& memory_;
  Argument& argument_;
  std::optional<device::Texture> texture_;
  uint8_t* buffer_ = nullptr;
  uint64_t address_ = 0;
};

} // namespace

EmulatedGpu::EmulatedGpu(std::string_view target, bool throughHip)
    : device_(
          {.target = target::TargetId::parse(target),
           .engine = environmentVariable("DRYWAVE_TEST_JIT") == "1" ? device::Engine::Jit : device::Engine::Interpreter,
           .threads = 1,
           .timeoutSeconds = 30,
           .showProgress = false}),
      throughHip_(throughHip) {}

void EmulatedGpu::check(const std::string& ptx) const {
  ptx::lower(ptx::parse(ptx, std::string(fileName)), {.targets = {&target()}});
}

void EmulatedGpu::load(const std::string& ptx) {
  const TemporaryFolder folder;
  writeFile(folder / fileName, ptx);
  toolchain::CompileRequest request{.sources = {folder / fileName}, .targets = {target::TargetId{&target()}}};
  if (throughHip_) {
    const toolchain::CompileRequest printing{request.sources, request.targets, toolchain::Emit::Hip};
    request.sources = {folder / "forms.hip"};
    writeFile(request.sources.front(), toolchain::compile(toolchain_, printing).contents);
    request.flags = {"-nogpuinc"};
  }
  const auto code = std::make_shared<Bytes>(toolchain::compile(toolchain_, request).contents);
  module_ = std::make_shared<device::Module>(device_, object::CodeObject(*code, code));
}

void EmulatedGpu::run(Call& call) {
  const object::Kernel& kernel = device::chooseKernel(module_->code(), call.kernel);
  device::Launch launch{.module = module_,
                        .kernel = &kernel,
                        .grid = call.grid,
                        .block = call.block,
                        .dynamicLdsBytes = call.sharedBytes,
                        .services = std::make_shared<hostcall::Services>(device_.memory())};
  const std::vector<object::KernelArgument> parameters = device::explicitArguments(kernel);
  if (parameters.size() != call.arguments.size())
    throw invalidInput("{} takes {} arguments, not {}", call.kernel, parameters.size(), call.arguments.size());

  std::list<Resident> residents;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const ByteView value = residents.emplace_back(device_, call.arguments[index]).parameter();
    launch.setArgument(parameters[index].offset, value.first(std::min<size_t>(value.size(), parameters[index].size)));
  }
  device_.run(launch);
  for (Resident& resident : residents)
    resident.readBack();
}

} // namespace drywave::conformance

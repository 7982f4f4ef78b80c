#include "check/suite/suite.h"
#include "hostcall/run.h"
#include "hostcall/services.h"
#include "support/text.h"
#include "verify/gpu.h"

#include <algorithm>

namespace drywave::verify {
namespace {

class EmulatedImage : public Gpu::Image {
public:
  EmulatedImage(device::Device& device, const View& view, const std::string& name)
      : texture_(device, view.image, view.sampler, name) {}

  uint64_t handle() const override { return texture_.handle(); }
  void write(ByteView texels) override { texture_.write(texels); }
  Bytes read() override { return texture_.read(); }

private:
  device::Texture texture_;
};

class EmulatedGpu : public Gpu {
public:
  EmulatedGpu(const device::Options& options, const check::Suppressions* suppressions) : device_(options) {
    if (suppressions != nullptr)
      tools_.emplace(check::Options{.suppressions = *suppressions}).attach(device_);
  }

  uint64_t allocate(uint64_t bytes, const std::string& name) override {
    device::Memory& memory = device_.memory();
    void* start = memory.allocate(bytes, {.name = name});
    if (start == nullptr)
      throw unsupported("{} needs {} bytes, but the device has {} left", name, bytes,
                        memory.capacity() - memory.used());
    return reinterpret_cast<uint64_t>(start);
  }

  uint64_t addressOf(const LoadedModule& module, const std::string& symbol) override {
    return reinterpret_cast<uint64_t>(load(module)->findGlobal(symbol).value().address);
  }

  std::unique_ptr<Image> createImage(const View& view, const std::string& name) override {
    return std::make_unique<EmulatedImage>(device_, view, name);
  }

  void write(uint64_t address, ByteView contents) override {
    device::Memory::copy(reinterpret_cast<void*>(address), contents.data(), contents.size());
  }

  Bytes read(uint64_t address, uint64_t bytes) override {
    Bytes contents(bytes);
    device::Memory::copy(contents.data(), reinterpret_cast<const void*>(address), bytes);
    return contents;
  }

  bool canSample() const override { return true; }

  double launch(const LoadedModule& module, device::Launch launch) override {
    launch.module = load(module);
    launch.kernel = launch.module->code().findKernel(launch.kernel->name);
    launch.services = services_;
    const double before = device_.statistics().seconds;
    if (tools_)
      tools_->beforeLaunch(launch);
    try {
      hostcall::runWithServices(device_, launch);
    } catch (const Error&) {
      throwFindings(); // They say more than the error with which a tool ends a launch.
      throw;
    }
    throwFindings();
    return device_.statistics().seconds - before;
  }

private:
  void throwFindings() const {
    Strings texts;
    for (const check::Finding& finding : tools_ ? tools_->report().findings : std::vector<check::Finding>())
      if (!finding.possible)
        texts.push_back(finding.text());
    if (!texts.empty())
      throw Error(ErrorKind::KernelFault, join(texts, "\n"));
  }

  const std::shared_ptr<device::Module>& load(const LoadedModule& module) {
    std::shared_ptr<device::Module>& loaded = modules_[&module];
    if (!loaded)
      loaded = std::make_shared<device::Module>(device_, object::CodeObject(*module.bytes, module.bytes));
    return loaded;
  }

  device::Device device_;
  std::optional<check::Suite> tools_;
  /// Shared, so that one step finds on the heap what another has put there.
  std::shared_ptr<hostcall::Services> services_ = std::make_shared<hostcall::Services>(device_.memory());
  std::map<const LoadedModule*, std::shared_ptr<device::Module>> modules_;
};

} // namespace

std::unique_ptr<Gpu> makeEmulatedGpu(const device::Options& options, const check::Suppressions* suppressions) {
  return std::make_unique<EmulatedGpu>(options, suppressions);
}

} // namespace drywave::verify

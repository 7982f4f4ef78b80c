// What running a case needs of a GPU, emulated or real. Everything that it hands out lasts as long as it does.
#pragma once

#include "device/options.h"
#include "verify/subject.h"

#include <functional>

namespace drywave::verify {

class Gpu {
public:
  /// Texels in whatever form the GPU likes them.
  class Image {
  public:
    virtual ~Image() = default;
    virtual uint64_t handle() const = 0;
    virtual void write(ByteView texels) = 0;
    virtual Bytes read() = 0;
  };

  virtual ~Gpu() = default;

  /// `name` is for reports.
  virtual uint64_t allocate(uint64_t bytes, const std::string& name) = 0;
  virtual uint64_t addressOf(const LoadedModule& module, const std::string& symbol) = 0;
  virtual std::unique_ptr<Image> createImage(const View& view, const std::string& name) = 0;
  virtual void write(uint64_t address, ByteView contents) = 0;
  virtual Bytes read(uint64_t address, uint64_t bytes) = 0;

  /// Whether it can leave workgroups out. If not, it runs them all.
  virtual bool canSample() const = 0;
  /// Returns the kernel's time in seconds, when it has ended. The launch's kernel is one of `module`'s.
  virtual double launch(const LoadedModule& module, device::Launch launch) = 0;
};

/// Gives a new GPU, with nothing loaded.
using GpuMaker = std::function<std::unique_ptr<Gpu>()>;

/// Unless `suppressions` is null, the tools of `check` watch, and a launch throws their findings as a kernel fault.
std::unique_ptr<Gpu> makeEmulatedGpu(const device::Options& options, const check::Suppressions* suppressions);

} // namespace drywave::verify

// The structs here are laid out as in HIP 5, 6 and 7.
#include "verify/hip_gpu.h"

#include "device/signature.h"

#include <unistd.h>

#include <cmath>

namespace drywave::verify {
namespace {

using device::ImageShape;
using numerics::TexelNumber;

constexpr void* none = nullptr;
constexpr int toDevice = 1, toHost = 2;

struct ChannelFormat {
  std::array<int, 4> bits{};
  int kind = 0; ///< Signed, unsigned or float.
};

struct Extent {
  size_t x = 0, y = 0, z = 0;
};

struct Resource {
  int kind = 0; ///< Zero for an array, two for linear memory.
  void* memory = nullptr;
  ChannelFormat format;
  std::array<size_t, 3> sizes{};
};

struct Sampling {
  std::array<int, 3> addressModes{};
  int linear = 0, readsNormalized = 0, srgb = 0;
  std::array<float, 4> border{};
  int normalized = 0;
  std::array<int, 5> mipmapping{};
};

struct Copy3d {
  struct Side {
    void* array = nullptr;
    Extent position;
    const void* pointer = nullptr;
    size_t pitch = 0, width = 0, height = 0;
  };

  Side from, to;
  Extent extent;
  int direction = 0;
};

bool isScaled(TexelNumber number) { return number == TexelNumber::Unorm || number == TexelNumber::Snorm; }

ChannelFormat formatOf(const device::TexelType& texel) {
  const bool isSigned = texel.number == TexelNumber::Sint || texel.number == TexelNumber::Snorm;
  ChannelFormat format{.kind = texel.number == TexelNumber::Float ? 2 : isSigned ? 0 : 1};
  std::fill_n(format.bits.begin(), texel.channels, texel.bits);
  return format;
}

Sampling samplingOf(const View& view) {
  Sampling sampling{.linear = view.sampler.linear,
                    .readsNormalized = isScaled(view.image.texel.number),
                    .normalized = view.sampler.normalized};
  std::ranges::transform(view.sampler.addressModes, sampling.addressModes.begin(),
                         [](device::AddressMode mode) { return std::to_underlying(mode); });
  return sampling;
}

/// Handles of the runtime, which are given back in the reverse order.
class Owner {
public:
  explicit Owner(const HipLibrary& hip) : hip_(hip) {}
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() {
    try {
      for (; !owned_.empty(); owned_.pop_back())
        hip_.call(owned_.back().first, owned_.back().second);
    } catch (const Error&) {
      return; // After a fault every call fails, and the process is about to end.
    }
  }

  template <typename... Arguments>
  void* create(const char* maker, const char* destroyer, Arguments... arguments) {
    void* handle = nullptr;
    hip_.call(maker, &handle, arguments...);
    return owned_.emplace_back(destroyer, handle).second;
  }

private:
  const HipLibrary& hip_;
  std::vector<std::pair<const char*, void*>> owned_;
};

class HipImage : public Gpu::Image {
public:
  HipImage(const HipLibrary& hip, const View& view) : hip_(hip), owner_(hip), image_(view.image) {
    const ChannelFormat format = formatOf(image_.texel);
    Resource resource;
    if (image_.shape == ImageShape::Buffer)
      resource = {2, owner_.create("hipMalloc", "hipFree", image_.packedBytes()), format, {image_.packedBytes()}};
    else
      resource.memory = owner_.create("hipMalloc3DArray", "hipFreeArray", &format, arrayExtent(), arrayFlags(view));
    memory_ = resource.memory;
    const Sampling sampling = samplingOf(view);
    handle_ = view.isSurface
                  ? owner_.create("hipCreateSurfaceObject", "hipDestroySurfaceObject", &resource)
                  : owner_.create("hipCreateTextureObject", "hipDestroyTextureObject", &resource, &sampling, none);
  }

  uint64_t handle() const override { return reinterpret_cast<uint64_t>(handle_); }

  void write(ByteView texels) override {
    if (image_.shape == ImageShape::Buffer)
      hip_.call("hipMemcpy", memory_, texels.data(), texels.size(), toDevice);
    else
      copy(onHost(texels.data()), {memory_}, toDevice);
  }

  Bytes read() override {
    Bytes texels(image_.packedBytes());
    copy({memory_}, onHost(texels.data()), toHost);
    return texels;
  }

private:
  /// An array's kind shows in which of its sizes are zero.
  Extent arrayExtent() const {
    const bool isLine = image_.shape == ImageShape::Line, hasRows = !isLine && image_.shape != ImageShape::LineArray;
    return {image_.size.x, hasRows ? image_.size.y : 0,
            isLine || image_.shape == ImageShape::Plane ? 0 : image_.size.z};
  }

  unsigned arrayFlags(const View& view) const {
    const bool hasLayers = image_.shape == ImageShape::LineArray || image_.shape == ImageShape::PlaneArray;
    return (hasLayers ? 1 : 0) | (view.isSurface ? 2 : 0) | (image_.shape == ImageShape::Cube ? 4 : 0);
  }

  Copy3d::Side onHost(const void* texels) const {
    return {nullptr, {}, texels, size_t{image_.size.x} * image_.texel.bytes(), image_.size.x, image_.size.y};
  }

  void copy(const Copy3d::Side& from, const Copy3d::Side& to, int direction) const {
    const Copy3d copy{from, to, {image_.size.x, image_.size.y, image_.size.z}, direction};
    hip_.call("hipMemcpy3D", &copy);
  }

  const HipLibrary& hip_;
  Owner owner_;
  device::Image image_;
  void *memory_ = nullptr, *handle_ = nullptr;
};

class HipGpu : public Gpu {
public:
  HipGpu(const HipLibrary& hip, double timeoutSeconds)
      : hip_(hip), owner_(hip), timeoutSeconds_(static_cast<unsigned>(std::ceil(timeoutSeconds))),
        start_(owner_.create("hipEventCreate", "hipEventDestroy")),
        end_(owner_.create("hipEventCreate", "hipEventDestroy")) {}

  uint64_t allocate(uint64_t bytes, const std::string& /*name*/) override {
    return reinterpret_cast<uint64_t>(owner_.create("hipMalloc", "hipFree", bytes));
  }

  uint64_t addressOf(const LoadedModule& module, const std::string& symbol) override {
    uint64_t address = 0, bytes = 0;
    hip_.call("hipModuleGetGlobal", &address, &bytes, load(module), symbol.c_str());
    return address;
  }

  std::unique_ptr<Image> createImage(const View& view, const std::string& /*name*/) override {
    return std::make_unique<HipImage>(hip_, view);
  }

  void write(uint64_t address, ByteView contents) override {
    hip_.call("hipMemcpy", address, contents.data(), contents.size(), toDevice);
  }

  Bytes read(uint64_t address, uint64_t bytes) override {
    Bytes contents(bytes);
    hip_.call("hipMemcpy", contents.data(), address, bytes, toHost);
    return contents;
  }

  bool canSample() const override { return false; }

  double launch(const LoadedModule& module, device::Launch launch) override {
    void* function = nullptr;
    hip_.call("hipModuleGetFunction", &function, load(module), launch.kernel->name.c_str());
    if (constexpr int stackLimit = 0; launch.kernel->descriptor.dynamicStack)
      hip_.call("hipDeviceSetLimit", stackLimit, size_t{launch.stackBytes});
    alarm(timeoutSeconds_);
    hip_.call("hipEventRecord", start_, none);
    submit(function, launch);
    hip_.call("hipEventRecord", end_, none);
    hip_.call("hipDeviceSynchronize");
    alarm(0);
    float milliseconds = 0;
    hip_.call("hipEventElapsedTime", &milliseconds, start_, end_);
    return milliseconds / 1e3;
  }

private:
  void* load(const LoadedModule& module) {
    void*& loaded = modules_[&module];
    if (loaded == nullptr)
      loaded = owner_.create("hipModuleLoadData", "hipModuleUnload", module.bytes->data());
    return loaded;
  }

  void submit(void* function, device::Launch& launch) const {
    const Dim3 grid = launch.grid, block = launch.block;
    const auto call = [&](const char* name, auto... rest) {
      hip_.call(name, function, grid.x, grid.y, grid.z, block.x, block.y, block.z, rest...);
    };
    size_t bytes = launch.arguments.size();
    launch.arguments.resize(std::max<size_t>(bytes, launch.kernel->kernargBytes));
    if (launch.cooperative) {
      std::vector<void*> each;
      for (const object::KernelArgument& parameter : device::explicitArguments(*launch.kernel))
        each.push_back(launch.arguments.data() + parameter.offset);
      return call("hipModuleLaunchCooperativeKernel", launch.dynamicLdsBytes, none, each.data());
    }
    // The numbers stand for "the arguments", "their size" and "the end".
    std::array<uint64_t, 5> extra{1, reinterpret_cast<uint64_t>(launch.arguments.data()), 2,
                                  reinterpret_cast<uint64_t>(&bytes), 3};
    if (launch.gridInWorkItems)
      call("hipExtModuleLaunchKernel", size_t{launch.dynamicLdsBytes}, none, none, extra.data(), none, none, 0U);
    else
      call("hipModuleLaunchKernel", launch.dynamicLdsBytes, none, none, bytes != 0 ? extra.data() : nullptr);
  }

  const HipLibrary& hip_;
  Owner owner_;
  unsigned timeoutSeconds_;
  void *start_, *end_;
  std::map<const LoadedModule*, void*> modules_;
};

} // namespace

std::unique_ptr<Gpu> makeHipGpu(const HipLibrary& hip, double timeoutSeconds) {
  return std::make_unique<HipGpu>(hip, timeoutSeconds);
}

} // namespace drywave::verify

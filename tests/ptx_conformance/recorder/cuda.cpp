// The few structures and numbers of the driver's interface are declared here, so that building needs no CUDA toolkit.
#include "cuda.h"

#include "support/error.h"
#include "support/process.h"

#include <dlfcn.h>

#include <bit>
#include <list>

namespace drywave::conformance {
namespace {

using device::ImageShape;
using numerics::TexelNumber;

struct ArrayDescription {
  enum Flag : uint8_t { Layered = 1, Surface = 2, Cubemap = 4 };
  size_t width, height, depth;
  unsigned format, channels, flags;
};

struct CopySide {
  enum Memory : uint8_t { Host = 1, Array = 3 };
  size_t x, y, z, level;
  unsigned memory;
  void *host, *device, *array, *reserved;
  size_t pitch, height;
};

struct Copy {
  CopySide from, to;
  size_t widthBytes, height, depth;
};

struct ResourceDescription {
  enum Kind : uint8_t { Array = 0, Linear = 2 };
  unsigned kind;
  void* storage;
  unsigned format, channels;
  size_t bytes;
  std::array<unsigned, 28> reserved;
};

struct SamplerDescription {
  enum Flag : uint8_t { ReadsIntegers = 1, Normalized = 2 };
  std::array<unsigned, 3> addressModes;
  unsigned linear, flags;
  std::array<unsigned, 21> unused;
};

template <typename... Arguments>
int tryDriver(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr)
    throw unsupported("recording needs NVIDIA's driver, and there is no libcuda.so.1 with {}", name);
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <typename... Arguments>
void driver(const char* name, Arguments... arguments) {
  if (const int status = tryDriver(name, arguments...); status != 0) {
    const char* reason = "an unknown error";
    tryDriver("cuGetErrorString", status, &reason);
    throw invalidInput("{} failed: {}", name, reason);
  }
}

unsigned arrayFormat(const Picture& picture) {
  const device::TexelType& texel = picture.image.texel;
  const unsigned width = std::countr_zero(texel.bits / 8);
  const bool isSigned = texel.number == TexelNumber::Sint || texel.number == TexelNumber::Snorm;
  if (texel.number == TexelNumber::Float)
    return texel.bits;
  // A texture is told by its sampler to scale integers. A surface has only its format to say so.
  if (picture.isSurface && (texel.number == TexelNumber::Unorm || texel.number == TexelNumber::Snorm))
    return (isSigned ? 0xc6 : 0xc0) + 3 * width + std::countr_zero(texel.channels);
  return (isSigned ? 8 : 1) + width;
}

/// An argument's copy on the GPU.
class Resident {
public:
  explicit Resident(Argument& argument) : argument_(argument), image_(argument.picture.image) {
    if (argument.place == Operand::Place::Register)
      return;
    if (argument.place == Operand::Place::Buffer || image_.shape == ImageShape::Buffer) {
      driver("cuMemAlloc_v2", &memory_, argument.contents.size());
      driver("cuMemcpyHtoD_v2", memory_, argument.contents.data(), argument.contents.size());
    } else {
      createArray();
      copy(hostSide(), arraySide());
    }
    if (argument.place == Operand::Place::Image)
      createHandle();
  }
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident() {
    if (handle_ != 0)
      tryDriver(argument_.picture.isSurface ? "cuSurfObjectDestroy" : "cuTexObjectDestroy", handle_);
    if (array_ != nullptr)
      tryDriver("cuArrayDestroy", array_);
    if (memory_ != nullptr)
      tryDriver("cuMemFree_v2", memory_);
  }

  /// Where the parameter's value is.
  void* parameter() {
    if (argument_.place == Operand::Place::Register)
      return argument_.contents.data();
    return argument_.place == Operand::Place::Image ? static_cast<void*>(&handle_) : &memory_;
  }

  void readBack() {
    if (memory_ != nullptr)
      driver("cuMemcpyDtoH_v2", argument_.contents.data(), memory_, argument_.contents.size());
    if (array_ != nullptr)
      copy(arraySide(), hostSide());
  }

private:
  size_t rowBytes() const { return image_.size.x * image_.texel.bytes(); }
  CopySide arraySide() const { return {.memory = CopySide::Array, .array = array_}; }
  CopySide hostSide() const {
    return {.memory = CopySide::Host, .host = argument_.contents.data(), .pitch = rowBytes(), .height = image_.size.y};
  }
  void copy(const CopySide& from, const CopySide& to) const {
    const Copy request{from, to, rowBytes(), image_.size.y, image_.size.z};
    driver("cuMemcpy3D_v2", &request);
  }

  void createArray() {
    using enum ImageShape;
    const ImageShape shape = image_.shape;
    const ArrayDescription description{
        .width = image_.size.x,
        .height = shape == Line || shape == LineArray ? 0 : image_.size.y,
        .depth = shape == Line || shape == Plane ? 0 : image_.size.z,
        .format = arrayFormat(argument_.picture),
        .channels = image_.texel.channels,
        .flags = (shape == LineArray || shape == PlaneArray ? ArrayDescription::Layered : 0U) |
                 (shape == Cube ? ArrayDescription::Cubemap : 0U) |
                 (argument_.picture.isSurface ? ArrayDescription::Surface : 0U)};
    driver("cuArray3DCreate_v2", &array_, &description);
  }

  void createHandle() {
    const auto& [image, sampler, isSurface] = argument_.picture;
    const ResourceDescription resource =
        array_ != nullptr ? ResourceDescription{ResourceDescription::Array, array_}
                          : ResourceDescription{ResourceDescription::Linear, memory_, arrayFormat(argument_.picture),
                                                image.texel.channels, argument_.contents.size()};
    if (isSurface) {
      driver("cuSurfObjectCreate", &handle_, &resource);
      return;
    }
    const bool integers = image.texel.number == TexelNumber::Uint || image.texel.number == TexelNumber::Sint;
    SamplerDescription description{.linear = sampler.linear,
                                   .flags = (integers ? SamplerDescription::ReadsIntegers : 0U) |
                                            (sampler.normalized ? SamplerDescription::Normalized : 0U)};
    // HIP and CUDA number these alike.
    description.addressModes.fill(std::to_underlying(sampler.addressModes[0]));
    driver("cuTexObjectCreate", &handle_, &resource, &description, nullptr);
  }

  Argument& argument_;
  const device::Image& image_;
  void *memory_ = nullptr, *array_ = nullptr;
  uint64_t handle_ = 0;
};

} // namespace

CudaGpu::CudaGpu() {
  void* context = nullptr;
  driver("cuInit", 0);
  driver("cuDeviceGet", &device_, 0);
  driver("cuDevicePrimaryCtxRetain", &context, device_);
  driver("cuCtxSetCurrent", context);
}

std::string CudaGpu::provenance() const {
  std::array<char, 256> name{};
  int version = 0;
  driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device_);
  driver("cuDriverGetVersion", &version);
  // The driver's interface tells only which CUDA it is good for.
  const std::string release =
      runProcess({{"nvidia-smi", "--id=0", "--query-gpu=driver_version", "--format=csv,noheader"}}).output;
  return fmt::format("gpu: {}\ndriver: {} (CUDA {}.{})\n", name.data(), release.substr(0, release.find('\n')),
                     version / 1000, version % 1000 / 10);
}

void CudaGpu::load(const std::string& ptx) {
  if (module_ != nullptr)
    driver("cuModuleUnload", std::exchange(module_, nullptr));
  enum Option : uint8_t { ErrorLog = 5, ErrorLogBytes, Optimisation };
  std::array<char, 4096> log{};
  const std::array<unsigned, 3> options{ErrorLog, ErrorLogBytes, Optimisation};
  std::array<uintptr_t, 3> values{reinterpret_cast<uintptr_t>(log.data()), log.size() - 1, optimisation};
  if (const int status = tryDriver("cuModuleLoadDataEx", &module_, ptx.c_str(), 3, options.data(), values.data()))
    throw invalidInput("the driver rejects the module with status {}: {}", status, log.data());
}

void CudaGpu::run(Call& call) {
  void* function = nullptr;
  driver("cuModuleGetFunction", &function, module_, call.kernel.c_str());
  std::list<Resident> residents;
  std::vector<void*> parameters;
  parameters.reserve(call.arguments.size());
  for (Argument& argument : call.arguments)
    parameters.push_back(residents.emplace_back(argument).parameter());
  driver("cuLaunchKernel", function, call.grid.x, call.grid.y, call.grid.z, call.block.x, call.block.y, call.block.z,
         call.sharedBytes, nullptr, parameters.data(), nullptr);
  driver("cuCtxSynchronize");
  for (Resident& resident : residents)
    resident.readBack();
}

} // namespace drywave::conformance

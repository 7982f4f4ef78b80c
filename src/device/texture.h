// Images and samplers, and the descriptors through which a kernel reaches them.
//
// A HIP texture or surface handle is the address of a TextureDescriptor in device memory. A surface is a texture whose
// sampler goes unused.
#pragma once

#include "numerics/texel.h"
#include "support/bytes.h"
#include "support/dim3.h"
#include "target/target.h"

namespace drywave::device {

class Device;

struct TexelType {
  unsigned channels = 1; ///< 1, 2 or 4.
  unsigned bits = 32;    ///< Of each channel: 8, 16 or 32.
  /// Unorm and Snorm are integers that a kernel reads as floats in [0, 1] and [-1, 1].
  numerics::TexelNumber number = numerics::TexelNumber::Float;

  unsigned bytes() const { return channels * bits / 8; }
  bool operator==(const TexelType&) const = default;
};

/// A Buffer is a long line that is read by index, with typed buffer instructions, and never sampled (`tex1Dfetch`).
enum class ImageShape : uint8_t { Line, Plane, Volume, Cube, LineArray, PlaneArray, Buffer };

struct Image {
  /// Of the first texel of any image but a buffer.
  static constexpr unsigned alignment = 256;

  ImageShape shape = ImageShape::Plane;
  TexelType texel;
  Dim3 size;             ///< In texels. `z` is a volume's depth or the number of layers, of which a cube has six.
  uint64_t rowBytes = 0; ///< Only a plane may choose its pitch. Zero stands for the one that `withPitch` gives.
  uint64_t address = 0;

  /// With rows padded as the target lays them out, unless it has a pitch already.
  Image withPitch(const target::Target& target) const;
  /// These need the pitch.
  uint64_t sliceBytes() const;
  uint64_t bytes() const { return sliceBytes() * size.z; }
  uint8_t* row(uint32_t y, uint32_t z) const {
    return reinterpret_cast<uint8_t*>(address + z * sliceBytes() + y * rowBytes);
  }

  /// The size of its texels without any padding.
  uint64_t packedBytes() const { return size.volume() * texel.bytes(); }
};

/// What a coordinate outside the image reads. The border is zero.
enum class AddressMode : uint8_t { Wrap, Clamp, Mirror, Border };

struct Sampler {
  std::array<AddressMode, 3> addressModes{AddressMode::Clamp, AddressMode::Clamp, AddressMode::Clamp};
  bool linear = false;     ///< Blends the neighbouring texels, instead of taking the nearest.
  bool normalized = false; ///< Coordinates run from 0 to 1, instead of counting texels.
  /// The nearest texel is the coordinate's floor. Otherwise it is first rounded to 1/256 of a texel, which AMD's device
  /// library counts on for normalized coordinates.
  bool truncates = false;
};

struct TextureDescriptor {
  std::array<uint32_t, 8> image{};
  /// Not for the hardware: the device library reads these. The first two are numbered as in HSA's image extension.
  uint32_t channelType = 0, channelOrder = 0, width = 0, unused = 0;
  std::array<uint32_t, 4> sampler{};
};

/// The most texels along each axis of such an image.
Dim3 largestImage(const target::Target& target, ImageShape shape);

/// Throws invalid input for what no descriptor can say, and unsupported on a target without image instructions.
TextureDescriptor describeTexture(const target::Target& target, const Image& image, const Sampler& sampler = {});

/// A zeroed image together with its descriptor, both in memory of its own.
class Texture {
public:
  /// The image's address is ignored. `name` is for reports. The device must outlive the texture.
  Texture(Device& device, const Image& image, const Sampler& sampler = {}, const std::string& name = "a texture");
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  /// What a kernel takes as a hipTextureObject_t or a hipSurfaceObject_t.
  uint64_t handle() const { return reinterpret_cast<uint64_t>(descriptor_); }
  const Image& image() const { return image_; }

  /// All texels, row after row without padding.
  void write(ByteView texels);
  Bytes read() const;

private:
  void release();

  Device& device_;
  Image image_;
  void* descriptor_ = nullptr;
};

} // namespace drywave::device

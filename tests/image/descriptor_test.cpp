// The descriptors that the runtime writes, against those that these tests build word by word.
#include "device/texture.h"
#include "support/test_device.h"
#include "texture.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

using device::describeTexture;
using device::ImageShape;
using numerics::TexelNumber;

class Descriptors : public testing::TestWithParam<const char*> {
protected:
  void load(const device::TextureDescriptor& descriptor) {
    std::ranges::copy(descriptor.image, &wave.s[8]);
    std::ranges::copy(descriptor.sampler, &wave.s[16]);
  }

  TestWave wave{GetParam()};
};

TEST_P(Descriptors, MatchADriversWordForWord) {
  struct Case {
    Type type;
    Dim3 size;
    Format format;
    device::TexelType texel;
    uint32_t swizzle;
  };
  for (const Case& each : std::vector<Case>{
           {Line, {700}, r8Sint, {1, 8, TexelNumber::Sint}, swizzleOf(4, 0, 0, 1)},
           {Plane, {19, 7}, rgba8Unorm, {4, 8, TexelNumber::Unorm}, swizzleOf(4, 5, 6, 7)},
           {Volume, {5, 3, 4}, rg32Uint, {2, 32, TexelNumber::Uint}, swizzleOf(4, 5, 0, 1)},
           {LineArray, {9, 1, 3}, r16Unorm, {1, 16, TexelNumber::Unorm}, swizzleOf(4, 0, 0, 1)},
           {PlaneArray, {33, 2, 5}, rgba32Float, {4, 32}, swizzleOf(4, 5, 6, 7)},
       }) {
    const Texture expected(wave, each.format, each.type, each.size, each.swizzle);
    const device::Image image{static_cast<ImageShape>(each.type - Line), each.texel, each.size,
                              each.type == Plane ? expected.rowBytes : 0, expected.base};
    EXPECT_TRUE(std::ranges::equal(describeTexture(wave.target(), image).image, std::span(&wave.s[8], 8)))
        << each.size.x;
    EXPECT_EQ(image.withPitch(wave.target()).sliceBytes(), expected.sliceBytes);
  }
}

TEST_P(Descriptors, ABufferEndsAtItsLastTexel) {
  const uint64_t address = wave.upload(std::vector<int16_t>{-1, -2, -3, -4});
  load(describeTexture(wave.target(), {ImageShape::Buffer, {1, 16, TexelNumber::Sint}, {3}, 0, address}));
  wave.setV(0, [](unsigned lane) { return lane; });
  wave.run("buffer_load_format_x v1, v0, s[8:11], s20 idxen");
  EXPECT_EQ(static_cast<int>(wave.v(1)[2]), -3);
  EXPECT_EQ(wave.v(1)[3], 0);
}

TEST_P(Descriptors, SamplersFilterAndWrap) {
  const Texture line(wave, r32Float, Line, {4});
  line.fill<float>([](uint32_t x, uint32_t, uint32_t) { return 10.0F * (x + 1); });
  const auto sample = [&](device::AddressMode mode, bool linear, float x) {
    load(describeTexture(wave.target(), {ImageShape::Line, {}, {4}, 0, line.base}, {{mode}, linear, true}));
    wave.setV(0, [&](unsigned) { return bitsOf(x); });
    wave.run(fmt::format("image_sample v1, v0, s[8:15], s[16:19] dmask:1 {}", line.shape()));
    return floatOf(wave.v(1)[0]);
  };
  using enum device::AddressMode;
  EXPECT_EQ(sample(Clamp, true, 0.25), 15);
  EXPECT_EQ(sample(Clamp, false, 1.375), 40);
  EXPECT_EQ(sample(Wrap, false, 1.375), 20);
  EXPECT_EQ(sample(Mirror, false, 1.375), 30);
  EXPECT_EQ(sample(Border, false, 1.375), 0);
}

INSTANTIATE_TEST_SUITE_P(, Descriptors, testing::Values("gfx90a", "gfx1030", "gfx1100", "gfx1201"));

TEST(Textures, KeepTheirTexelsAndFreeTheirMemory) {
  TestDevice gpu("gfx1201");
  {
    device::Texture texture(gpu.device, {ImageShape::Volume, {1, 8, TexelNumber::Uint}, {2, 1, 2}});
    texture.write(Bytes{1, 2, 3, 4});
    EXPECT_EQ(texture.image().row(0, 0)[257], 4);
    EXPECT_EQ(texture.read(), (Bytes{1, 2, 3, 4}));
    EXPECT_THROW(texture.write(Bytes(5)), Error);
  }
  EXPECT_TRUE(gpu.device.memory().allocations().empty());
}

TEST(Textures, RefuseWhatNoDescriptorSays) {
  const target::Target& target = *target::findTarget("gfx1030");
  for (const device::Image& image : std::vector<device::Image>{
           {.texel = {3, 32}},
           {.texel = {1, 8}},
           {.size = {16385}},
           {.size = {0}},
           {.size = {8}, .rowBytes = 16},
           {.address = 128},
           {.shape = ImageShape::Cube, .size = {4, 4, 5}},
       })
    EXPECT_THROW(describeTexture(target, image), Error);
  EXPECT_THROW(describeTexture(*target::findTarget("gfx942"), {}), Error);
}

} // namespace
} // namespace drywave::test

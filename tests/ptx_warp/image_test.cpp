// What no recording on an NVIDIA GPU can show: null handles, and the descriptors of each of AMD's generations.
#include "device/texture.h"
#include "kernels.h"

#include <numeric>

namespace drywave::test {
namespace {

constexpr uint32_t width = 8, height = 4, threads = 32;

std::string imageKernels() {
  // %r1 and %r2 are a column and a row.
  const auto kernel = [](std::string_view name, std::string_view body) {
    return ptxKernel(name, fmt::format("and.b32 %r1, %t, 7; shr.u32 %r2, %t, 3; {}", body));
  };
  return std::string(ptxHeader) +
         kernel("sample", "cvt.rn.f32.u32 %r3, %r1; add.f32 %r3, %r3, 0.999; cvt.rn.f32.u32 %r4, %r2;"
                          "tex.2d.v4.u32.f32 {%r5, %result, %r6, %r7}, [%in, {%r3, %r4}];") +
         kernel("fetch", "tex.1d.v4.u32.s32 {%result, %r5, %r6, %r7}, [%in, {%t}];") +
         kernel("loadWords", "shl.b32 %r1, %r1, 2; suld.b.2d.b32.trap %result, [%in, {%r1, %r2}];") +
         kernel("loadBytes", "mad.lo.u32 %r1, %r1, 5, -1; suld.b.2d.b8.zero %result, [%in, {%r1, %r2}];") +
         kernel("loadPairs", "shl.b32 %r1, %r1, 3; suld.b.2d.v2.b32.clamp {%r3, %result}, [%in, {%r1, %r2}];") +
         kernel("storeHalves", "shl.b32 %r1, %r1, 2; sust.b.2d.b16.trap [%in, {%r1, %r2}], %t;") +
         kernel("overrun", "suld.b.2d.b32.trap %result, [%in, {0, %t}];") +
         kernel("measure", "txq.width.b32 %r3, [%in]; suq.height.b32 %r4, [%in]; mad.lo.u32 %result, %r3, 100, %r4;");
}

class Images : public testing::TestWithParam<const char*> {
protected:
  Images() {
    gpu.compile("images.ptx", imageKernels());
    std::iota(bytes.begin(), bytes.end(), 1);
    texture.write(bytes);
  }

  void expect(std::string_view kernel, uint64_t handle, const auto& expected) {
    uint32_t* results = gpu.upload(std::vector(threads, ~0U));
    gpu.launch(kernel, {1}, {threads}, handle, results);
    for (uint32_t thread = 0; thread < threads; ++thread)
      ASSERT_EQ(results[thread], expected(thread % width, thread / width)) << kernel << ", thread " << thread;
  }

  uint32_t wordAt(uint32_t x, uint32_t y) const { return 0x04030201 + (y * width + x) * 0x04040404; }

  TestDevice gpu{GetParam()};
  Bytes bytes = Bytes(width * height * 4);
  device::Texture texture{gpu.device, {.texel = {4, 8, numerics::TexelNumber::Uint}, .size = {width, height}}};
};

TEST_P(Images, AreReadAndWrittenInPiecesOfAnySize) {
  const uint64_t handle = texture.handle();
  expect("sample", handle, [&](uint32_t x, uint32_t y) { return bytes[(y * width + x) * 4 + 1]; });
  expect("measure", handle, [&](uint32_t, uint32_t) { return 804; });
  expect("loadWords", handle, [&](uint32_t x, uint32_t y) { return wordAt(x, y); });
  expect("loadBytes", handle, [&](uint32_t x, uint32_t y) { return x == 0 || x == 7 ? 0 : bytes[y * 32 + 5 * x - 1]; });
  expect("loadPairs", handle, [&](uint32_t x, uint32_t y) { return wordAt(std::min(2 * x + 1, width - 1), y); });
  expect("storeHalves", handle, [&](uint32_t, uint32_t) { return 0; });
  expect("loadWords", handle, [&](uint32_t x, uint32_t y) { return (wordAt(x, y) & 0xffff0000) | (y * width + x); });
  EXPECT_THROW(gpu.launch("overrun", {1}, {height + 1}, handle, gpu.allocate<uint32_t>(threads)), device::KernelFault);

  for (const char* kernel : {"sample", "fetch", "loadWords", "loadPairs", "storeHalves", "measure"})
    expect(kernel, 0, [](uint32_t, uint32_t) { return 0; });
}

INSTANTIATE_TEST_SUITE_P(On, Images, testing::Values("gfx90a", "gfx1030", "gfx1201"),
                         [](const auto& info) { return info.param; });

TEST(ImageForms, AreRefusedWithTheReason) {
  const auto refusal = [](std::string_view operands, std::string_view target) {
    return refusalOf(ptxKernel("k", fmt::format("tex.2d.v4.f32.f32 {{%r1, %r2, %r3, %r4}}, {};", operands)), target);
  };
  EXPECT_THAT(refusal("[%in, {%r5, %r6}]", "gfx942"), HasSubstr("gfx942 has no image instructions"));
  EXPECT_THAT(refusal("[%in, {%r5, %r6}], {1, 1}", "gfx90a"), HasSubstr("gfx90a cannot sample with offsets"));
  EXPECT_THAT(refusal("[%in, {%r5, %r6}], %r7", "gfx1100"), HasSubstr("comparing depths"));
  EXPECT_THAT(refusal("[%in, %a0, {%r5, %r6}]", "gfx1100"), HasSubstr("a sampler apart from its texture"));
  EXPECT_THAT(refusal("[%in, {%r5}]", "gfx1100"), HasSubstr("2 coordinates, not 1"));
}

} // namespace
} // namespace drywave::test

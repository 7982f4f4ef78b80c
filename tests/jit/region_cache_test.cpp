#include "device/region_cache.h"
#include "ir/passes.h"
#include "numerics/matrix.h"
#include "numerics/product_form.h"
#include "support/file.h"
#include "support/test_device.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

/// Its region has all that is more than nodes: a scaled matrix product, a lane function and an error.
constexpr std::string_view cachedSource = R"hip(
using Ints = int __attribute__((ext_vector_type(8)));
using Floats = float __attribute__((ext_vector_type(4)));
extern "C" __attribute__((global)) void mixed(Ints* in, Floats* out, int scale) {
  const int lane = __builtin_amdgcn_workitem_id_x();
  if (scale < 0)
    __builtin_trap();
  out[lane] = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(in[lane], in[lane + 64], out[lane], 0, 1, 0, scale, 0, scale);
  __builtin_amdgcn_s_setreg(1 | 1 << 11, 1); // Rounds upwards.
  out[lane].x += out[lane].y;
})hip";

class RegionCacheTest : public testing::Test {
protected:
  RegionCacheTest() {
    gpu.compile("mixed.hip", cachedSource);
    machine = {gpu.device.target().target, kernel().descriptor};
  }

  const object::Kernel& kernel() const { return gpu.module->code().kernels().front(); }

  ir::Region get(const std::string& codeHash, std::string_view which = "entry") {
    return device::RegionCache(codeHash, kernel(), machine).get(which, [&] {
      ++made;
      return ir::optimise(lift::liftKernel(gpu.module->code(), machine, {64}));
    });
  }

  TestDevice gpu{"gfx950"};
  lift::Machine machine;
  const TemporaryFolder unique; ///< Its path is a hash that no earlier run has used.
  unsigned made = 0;
};

TEST_F(RegionCacheTest, GivesBackTheWholeRegion) {
  const ir::Region first = get(unique.path()), second = get(unique.path());
  EXPECT_EQ(made, 1);
  EXPECT_EQ(print(first), print(second));
  ASSERT_FALSE(first.errors.empty() || first.functions.empty() || first.matrices.empty());
  EXPECT_EQ(first.errors[0].kind(), second.errors.at(0).kind());
  EXPECT_EQ(first.functions[0].evaluate, second.functions.at(0).evaluate);
  EXPECT_TRUE(first.matrices[0]->form().scaling);
  EXPECT_TRUE(first.matrices[0]->form() == second.matrices.at(0)->form());
}

TEST_F(RegionCacheTest, TellsCodeRegionsAndOptionsApart) {
  get(unique.path());
  get(unique / "other");
  get(unique.path(), "another region");
  machine.eccOff = true;
  get(unique.path());
  machine.numerics = lift::Numerics::Exact;
  get(unique.path());
  EXPECT_EQ(made, 5);
}

} // namespace
} // namespace drywave::test

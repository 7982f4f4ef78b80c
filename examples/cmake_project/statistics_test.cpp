#include "statistics.h"

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include <numeric>

class Sum : public testing::TestWithParam<int> {};

TEST_P(Sum, OfTheFirstNumbers) {
  const int count = GetParam();
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 1);
  EXPECT_EQ(sumOf(values), count * (count + 1) / 2);
}

INSTANTIATE_TEST_SUITE_P(Counts, Sum, testing::Values(1, 100, 10'000));

TEST(Device, HasTheWaveSizeOfItsKernels) {
  hipDeviceProp_t properties;
  ASSERT_EQ(hipGetDeviceProperties(&properties, 0), hipSuccess);
  EXPECT_EQ(waveSizeOfKernels(), properties.warpSize);
}

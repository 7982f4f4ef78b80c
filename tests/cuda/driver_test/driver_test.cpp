// The stand-in is only worth testing against if it fails where a card does. Each case has a process of its own, since a
// fault is for good.
#include "engine/cuda/driver_api.h"
#include "support/installation.h"

#include <gtest/gtest.h>

#include <array>

namespace drywave::engine::cuda::api {
namespace {

/// Copies 16 bytes from global memory to shared memory, and from there to the start of the buffer.
constexpr const char* ptx = R"(
.version 7.0
.target sm_80
.address_size 64
.extern .shared .align 16 .b8 lds[];
.visible .entry kernel(.param .align 8 .b8 arguments[16]) {
  .reg .b32 %r<6>;
  .reg .b64 %rd<2>;
  ld.param.u64 %rd0, [arguments];
  ld.param.u32 %rd1, [arguments+8];
  ld.param.u32 %r4, [arguments+12];
  add.u64 %rd1, %rd0, %rd1;
  mov.u32 %r5, lds;
  add.u32 %r4, %r4, %r5;
  ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%rd1];
  st.shared.v4.u32 [%r4], {%r0, %r1, %r2, %r3};
  bar.sync 0;
  ld.shared.u32 %r0, [%r4+12];
  st.global.u32 [%rd0], %r0;
  ret;
})";

/// Exits with the first dword of the buffer, whose dwords count from zero, or with 100 if a call fails.
[[noreturn]] void copyAndExit(uint32_t globalOffset, uint32_t sharedOffset) {
  setenv("DRYWAVE_CACHE_DIR", (installation::root() + "/test-cache").c_str(), 1);
  const auto check = [](Result result) {
    if (result != Result::Success)
      _exit(100);
  };
  struct {
    Address buffer;
    uint32_t globalOffset, sharedOffset;
  } arguments{0, globalOffset, sharedOffset};
  std::array<uint32_t, 8> dwords{0, 1, 2, 3, 4, 5, 6, 7};
  Context context = nullptr;
  Module module = nullptr;
  Function function = nullptr;
  void* parameter = &arguments;
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  check(cuModuleLoadDataEx(&module, ptx, 0, nullptr, nullptr));
  check(cuModuleGetFunction(&function, module, "kernel"));
  check(cuMemAlloc_v2(&arguments.buffer, sizeof dwords));
  check(cuMemcpyHtoDAsync_v2(arguments.buffer, dwords.data(), sizeof dwords, nullptr));
  check(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 1024, nullptr, &parameter, nullptr));
  check(cuMemcpyDtoHAsync_v2(dwords.data(), arguments.buffer, sizeof dwords, nullptr));
  _exit(static_cast<int>(dwords[0]));
}

TEST(CudaStandIn, RunsAKernel) { EXPECT_EXIT(copyAndExit(16, 1008), testing::ExitedWithCode(7), ""); }

TEST(CudaStandIn, FaultsOnAMisalignedAccess) {
  EXPECT_EXIT(copyAndExit(8, 0), testing::ExitedWithCode(100), "trap");
  EXPECT_EXIT(copyAndExit(0, 4), testing::ExitedWithCode(100), "trap");
}

TEST(CudaStandIn, FaultsOnAnAccessOutOfRange) {
  EXPECT_EXIT(copyAndExit(4096, 0), testing::ExitedWithCode(100), "CUDA stand-in");
  EXPECT_EXIT(copyAndExit(0, 1024), testing::ExitedWithCode(100), "LDS");
}

} // namespace
} // namespace drywave::engine::cuda::api

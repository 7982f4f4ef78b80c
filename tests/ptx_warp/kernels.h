// Small PTX kernels, of which a test writes only the part that matters.
#pragma once

#include "harness/errors.h"
#include "ptx/translate.h"
#include "support/test_device.h"

#include <gmock/gmock.h>

namespace drywave::test {

using testing::HasSubstr;

constexpr std::string_view ptxHeader = ".version 9.0\n.target sm_89\n.address_size 64\n";

/// The body finds its thread's number in %t, %lane and %warp, the kernel's first parameter in %in, and 128 words of
/// shared memory at %tile, its own at %own. What it leaves in %result goes to the thread's word of the second
/// parameter. After `ptxHeader`, the body starts in line 5.
inline std::string ptxKernel(std::string_view name, std::string_view body) {
  return fmt::format(
      ".visible .entry {}(.param .u64 input, .param .u64 output) {{ .reg .b32 %t, %lane, %warp, %tile, %own, %result, "
      "%r<16>; .reg .b64 %in, %out, %a<4>; .reg .pred %odd, %p<4>; .shared .align 16 .b32 tile[128]; "
      "mov.u32 %t, %tid.x; mov.u32 %lane, %laneid; shr.u32 %warp, %t, 5; and.b32 %r0, %warp, 1; "
      "setp.ne.u32 %odd, %r0, 0; mov.u32 %tile, tile; mad.lo.u32 %own, %t, 4, %tile; mov.u32 %result, 0; "
      "ld.param.u64 %in, [input]; ld.param.u64 %out, [output];\n{}\n"
      "mad.wide.u32 %out, %t, 4, %out; st.global.u32 [%out], %result; ret; }}\n",
      name, body);
}

/// Why the module cannot be lowered for that target, or "no error".
inline std::string refusalOf(const std::string& module, std::string_view target) {
  return harness::errorFrom([&] {
    ptx::lower(ptx::parse(std::string(ptxHeader) + module, "k.ptx"), {.targets = {target::findTarget(target)}});
  });
}

/// A kernel that hangs fails its test.
inline device::Options patientOptions(std::string_view target) {
  return {.target = target::TargetId::parse(target),
          .engine = defaultEngine(),
          .threads = 1,
          .timeoutSeconds = 120,
          .showProgress = false};
}

} // namespace drywave::test

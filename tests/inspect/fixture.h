// A workspace with small sources, which need no headers and so compile in a moment.
#pragma once

#include "harness/workspace.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace drywave::test {

using Arguments = std::vector<std::string>;
using harness::Outcome;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

/// With -DWIDE, `scale` takes 200 VGPRs. With -DSPILL, it needs more than it may have.
constexpr std::string_view kernelSource = R"(struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, __SIZE_TYPE__, void*);
__attribute__((device, noinline)) int twice(int x) { return 2 * x; }
namespace image {
template <int N>
__attribute__((global, amdgpu_flat_work_group_size(1, 64))) void blur(int* pixels, short radius) {
  __attribute__((shared)) volatile int tile[N];
  for (int i = 0; i < radius; ++i)
    tile[i] = twice(pixels[i]);
}
template __attribute__((global)) void blur<4096>(int*, short);
}
extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void scale(float* data, float factor) {
  *data *= factor;
#if defined(WIDE) && defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" ::: "v199");
#endif
#if defined(SPILL) && defined(__HIP_DEVICE_COMPILE__)
  typedef int Many __attribute__((ext_vector_type(16)));
  Many a, b, c, d, e, f, g, h;
  asm volatile("" : "=s"(a), "=s"(b), "=s"(c), "=s"(d));
  asm volatile("" : "=s"(e), "=s"(f), "=s"(g), "=s"(h));
  asm volatile("" :: "s"(a), "s"(b), "s"(c), "s"(d));
  asm volatile("" :: "s"(e), "s"(f), "s"(g), "s"(h));
#endif
}
)";

class Files : public testing::Test, public harness::Workspace {
protected:
  Files() { write("kernels.hip", kernelSource); }

  void mustRun(const Arguments& command) const {
    const Outcome outcome = run(command);
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  /// `options` may go on with "--" and flags.
  void compile(const std::string& output, const std::string& targets, Arguments options = {}) const {
    if (std::ranges::find(options, "--") == options.end())
      options.emplace_back("--");
    options.insert(options.begin(), {"compile", "kernels.hip", "--arch", targets, "-o", output});
    options.insert(options.end(), {"-nogpuinc", "-nogpulib"});
    const Outcome outcome = drywave(options);
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  /// One kernel, named "k", with no metadata. `more` follows its last instruction.
  void assemble(const std::string& output, std::string_view code, std::string_view more = "") const {
    write("k.s", std::string(".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n") + std::string(code) +
                     "\ns_endpgm\n.size k, .-k\n" + std::string(more) +
                     "\n.rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 40\n.amdhsa_next_free_sgpr 16\n"
                     ".amdhsa_accum_offset 32\n.end_amdhsa_kernel\n");
    const Outcome outcome = drywave({"compile", "k.s", "--arch", "gfx942", "-o", output});
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  json report(Arguments arguments, int status = 0) const {
    arguments.emplace_back("--json");
    const Outcome outcome = drywave(arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    return json::parse(outcome.output);
  }

  std::string text(const Arguments& arguments, int status = 0) const {
    const Outcome outcome = drywave(arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    return outcome.output;
  }

  /// The message with which the command refuses bad input.
  std::string complaint(const Arguments& arguments) const {
    const Outcome outcome = drywave(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_EQ(outcome.output, "");
    return outcome.errors;
  }
};

/// The values of one key, over a list of objects.
inline json column(const json& list, const char* key) {
  json values = json::array();
  for (const json& each : list)
    values.push_back(each.value(key, json()));
  return values;
}

inline json named(const json& list, const std::string& name) {
  for (const json& each : list)
    if (each["name"].get<std::string>().contains(name))
      return each;
  return nullptr;
}

} // namespace drywave::test

// Sources that are as cheap to compile as they can be, and ways to look at what they become.
#pragma once

#include "harness/workspace.h"
#include "object/container.h"
#include "support/text.h"

#include <gtest/gtest.h>

namespace drywave::harness {

// The HIP ones compile with -nogpuinc.
inline constexpr std::string_view hipKernel = R"(extern "C" __attribute__((global)) void fill(int* p) { *p = 7; })";
inline constexpr std::string_view openClKernel = "kernel void wave(global float* p) { p[get_global_id(0)] = sin(*p); }";
inline constexpr std::string_view irKernel = R"(
define amdgpu_kernel void @store(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
})";

/// "TARGET KERNEL KERNEL; TARGET KERNEL" for each code object in the file.
inline std::string contentsOf(const std::string& file) {
  std::vector<std::string> objects;
  for (const object::Bundle& bundle : object::readBundles(file)) {
    for (const object::Entry& entry : bundle.entries) {
      const object::CodeObject code = entry.open();
      std::string& line = objects.emplace_back(code.target().str());
      for (const object::Kernel& kernel : code.kernels())
        line += ' ' + kernel.name;
    }
  }
  return join(objects, "; ");
}

class Compile : public testing::Test, protected Workspace {
protected:
  /// Runs `drywave compile` with the space-separated arguments.
  Outcome compile(const std::string& arguments) const { return drywave(split("compile " + arguments, ' ')); }

  void expectSuccess(const std::string& arguments) const {
    const Outcome outcome = compile(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments;
    EXPECT_EQ(outcome.output + outcome.errors, "") << arguments;
  }

  void expectFailure(const std::string& arguments, int status, std::string_view message) const {
    const Outcome outcome = compile(arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_TRUE(outcome.errors.contains(message)) << outcome;
  }
};

} // namespace drywave::harness

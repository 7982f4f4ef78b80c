// Small files for the tests of this folder, made by the real compiler and linker.
#pragma once

#include "support/error.h"
#include "support/file.h"
#include "toolchain/compile.h"

namespace drywave::object::samples {

inline Bytes build(std::string_view name, std::string_view source, const std::vector<std::string_view>& targets,
                   toolchain::CompileRequest request = {}) {
  const TemporaryFolder folder;
  writeFile(folder / name, source);
  request.sources.push_back(folder / name);
  for (const std::string_view target : targets)
    request.targets.push_back(target::TargetId::parse(target));
  return toolchain::compile(toolchain::Toolchain::find(), request).contents;
}

/// It needs no headers, so it compiles in a moment.
constexpr std::string_view hipSource = R"(
__attribute__((device)) int table[3] = {7, 8, 9};
__attribute__((device)) int* cursor = &table[2];
__attribute__((device)) char zeros[100000];
__attribute__((device)) static int triple(int x) {
  return x * *(volatile int*)cursor;
}
extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void scale(int* data, short n, double unused) {
  __attribute__((shared)) volatile int shared[10];
  shared[n] = n;
  *data = triple(shared[1]) + zeros[n];
}
)";

inline Bytes hipKernel(const std::vector<std::string_view>& targets, toolchain::CompileRequest request = {}) {
  request.flags.emplace_back("-nogpuinc");
  return build("sample.hip", hipSource, targets, request);
}

/// The message of the error that `action` throws, with its kind.
inline std::string errorOf(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return fmt::format("{}: {}", error.kind() == ErrorKind::InvalidInput ? "invalid" : "unsupported", error.what());
  }
  return "no error";
}

} // namespace drywave::object::samples

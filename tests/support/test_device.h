// Compiles a kernel and launches it in this process:
//
//     TestDevice gpu("gfx1100");
//     gpu.compile("twice.hip", source);
//     int* data = gpu.upload(std::vector{1, 2, 3});
//     gpu.launch("twice", {1}, {3}, data, 3);
#pragma once

#include "device/device.h"
#include "device/fault.h"

#include <algorithm>
#include <cstring>

namespace drywave::test {

/// The interpreter, or the JIT when DRYWAVE_TEST_JIT=1.
device::Engine defaultEngine();
/// Empty where the CUDA engine finds a driver and a GPU.
std::optional<std::string> whyNoCuda();
/// The absolute path of a file of the checkout.
std::string checkoutFile(std::string_view path);

class TestDevice {
public:
  /// Uses the default engine, on one thread.
  explicit TestDevice(std::string_view target);
  explicit TestDevice(const device::Options& options);

  /// `name`'s extension gives the language. The result is kept in the build tree, so a second run compiles nothing.
  void compile(std::string_view name, std::string_view source, const std::vector<std::string>& flags = {});
  /// The same for a file of the checkout, such as "tests/fixtures/matmul.s".
  void compileFile(std::string_view path, const std::vector<std::string>& flags = {});

  template <typename T>
  T* allocate(size_t count) {
    return static_cast<T*>(device.memory().allocate(count * sizeof(T)));
  }
  template <typename T>
  T* upload(const std::vector<T>& values) {
    T* copy = allocate<T>(values.size());
    std::ranges::copy(values, copy);
    return copy;
  }

  /// A launch of a kernel of the module, by its mangled or plain name, to adjust and pass to `device.run`.
  /// The arguments must match the kernel's in number and size.
  template <typename... Arguments>
  device::Launch prepare(std::string_view kernel, Dim3 grid, Dim3 block, const Arguments&... arguments) {
    return prepareBytes(kernel, grid, block,
                        {ByteView(reinterpret_cast<const uint8_t*>(&arguments), sizeof(Arguments))...});
  }
  template <typename... Arguments>
  device::Statistics launch(std::string_view kernel, Dim3 grid, Dim3 block, const Arguments&... arguments) {
    return device.run(prepare(kernel, grid, block, arguments...));
  }

  device::Device device;
  std::shared_ptr<device::Module> module; ///< The last one compiled.

private:
  device::Launch prepareBytes(std::string_view kernel, Dim3 grid, Dim3 block, const std::vector<ByteView>& arguments);
};

} // namespace drywave::test

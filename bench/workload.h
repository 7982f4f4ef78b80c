// A kernel with its inputs and a check of its result, described apart from whatever runs it.
#pragma once

#include "support/bytes.h"
#include "support/dim3.h"

#include <array>
#include <functional>
#include <string>
#include <utility>

namespace drywave::bench {

struct Argument {
  enum class Kind : uint8_t { Value, Input, Output };
  Kind kind;
  Bytes bytes; ///< For the output, what it holds before each run.
};

struct Workload {
  std::string source; ///< Relative to the checkout.
  Dim3 grid, block;   ///< The grid counts workgroups.
  std::vector<Argument> arguments;
  /// Given the one output buffer.
  std::function<bool(const void*)> isCorrect;
  uint32_t ldsBytes = 0;
};

template <typename T>
Argument value(T number) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&number);
  return {Argument::Kind::Value, {bytes, bytes + sizeof number}};
}

template <typename T>
Argument input(const std::vector<T>& values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  return {Argument::Kind::Input, {bytes, bytes + values.size() * sizeof(T)}};
}

template <typename T>
Argument output(size_t count) {
  return {Argument::Kind::Output, Bytes(count * sizeof(T))};
}

/// What a problem is sized for.
enum class Scale : uint8_t { Trial, Cpu, Gpu };

struct NamedWorkload {
  std::string_view name;
  std::string_view unit; ///< What follows the size.
  Workload (*ofSize)(uint32_t);
  std::array<uint32_t, 3> sizes; ///< By Scale.
  bool computeBound = false;

  Workload create(Scale scale) const { return ofSize(sizes[std::to_underlying(scale)]); }
  std::string size(Scale scale) const;
};

/// The kernels that are written in OpenCL C.
std::span<const NamedWorkload> openClWorkloads();

struct Fixture;
/// Triton's FP16 product of an m by k and a k by n matrix.
Workload gemm(const Fixture& fixture, uint32_t m, uint32_t n, uint32_t k);

/// A file of the checkout, which may have been moved together with the build.
std::string projectFile(std::string_view path);

} // namespace drywave::bench

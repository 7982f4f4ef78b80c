// A kernel with its inputs and a check of its result, described apart from whatever runs it.
#pragma once

#include "support/bytes.h"
#include "support/dim3.h"

#include <functional>
#include <string>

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

struct NamedWorkload {
  std::string_view name, size;
  Workload (*create)();
  bool computeBound = false;
};

/// The kernels that are written in OpenCL C.
std::span<const NamedWorkload> openClWorkloads();

inline std::string projectFile(std::string_view path) { return DRYWAVE_SOURCE_DIR "/" + std::string(path); }

} // namespace drywave::bench

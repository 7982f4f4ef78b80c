// A random kernel. Its threads never race and nothing in it is undefined, so it has exactly one right result.
#pragma once

#include "support/dim3.h"

#include <string>
#include <vector>

namespace drywave::differential {

/// The parameters of every kernel, as they lie in memory.
struct KernelArguments {
  const void* input;
  void* results; ///< A u64 for each of `Program::results` and each thread.
  void* cells;   ///< Elements that each belong to one thread, in an order that varies from program to program.
  void* totals;  ///< Changed by atomic operations.
  uint64_t wide;
  uint32_t narrow;
  float real;
};

struct Program {
  static constexpr unsigned cellBytesPerThread = 64;
  static constexpr unsigned totalsBytes = 128;

  uint64_t seed = 0;
  std::string kernel;
  std::string source;
  Dim3 grid, block;
  std::vector<std::string> results; ///< The variables that each thread stores at its end.
  KernelArguments scalars{};

  static Program generate(uint64_t seed);

  uint64_t threads() const { return grid.volume() * block.volume(); }

  // The three outputs lie one after the other.
  uint64_t cellsOffset() const { return (results.size() * threads() + 1) / 2 * 16; }
  uint64_t totalsOffset() const { return cellsOffset() + cellBytesPerThread * threads(); }
  uint64_t outputBytes() const { return totalsOffset() + totalsBytes; }
  KernelArguments argumentsFor(const void* input, uint8_t* output) const;
};

} // namespace drywave::differential

#pragma once

#include <atomic>

namespace drywave::hip {

/// What an exported stub knows. stubs.cpp lays these out in assembly.
struct Export {
  std::atomic<void*> target; ///< Where the stub jumps.
  const char* implementation;
  long refusal; ///< The result of the call while it is not implemented.
};

extern const int hipMajor;

/// The function that a stub should go on to, or null to return its refusal.
extern "C" void* drywaveResolve(Export& entry);

} // namespace drywave::hip

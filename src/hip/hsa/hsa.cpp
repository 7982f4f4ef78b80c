// Stands in for the HSA runtime, which would look for a driver and leave the user guessing why it found no GPU.
// A program that only links it runs as usual.
#include "hip/session/session.h"

#include <cstdio>
#include <cstdlib>

namespace drywave::hip {
namespace {

/// What the real runtime returns on a machine without a GPU.
constexpr int outOfResources = 0x1008;
constexpr const char* explanation = "calling HSA directly is not supported; drywave runs programs through HIP";

} // namespace

extern "C" {

int drywaveRefuseHsa() {
  if (static std::atomic<bool> said; !said.exchange(true)) {
    std::fprintf(stderr, "drywave: %s\n", explanation);
    const char* path = std::getenv(Session::variable);
    Session(path != nullptr ? path : "").add({Incident::Kind::UnsupportedCall, "HSA"});
  }
  return outOfResources;
}

int hsa_status_string(int /*status*/, const char** text) { // NOLINT(readability-identifier-naming)
  if (text == nullptr)
    return outOfResources;
  *text = explanation;
  return 0;
}

} // extern "C"
} // namespace drywave::hip

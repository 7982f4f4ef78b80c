#include "capture/recorder.h"

#include "capture/request.h"
#include "capture/snapshot.h"
#include "device/fault.h"

namespace drywave::capture {

void record(device::Device& device, const device::Launch& launch, const std::function<void()>& run) {
  // Never destroyed, because kernels may run while the program exits.
  static const auto& request = *new std::optional(Request::fromEnvironment());
  const std::optional<std::string> folder =
      request && request->wants(*launch.kernel) ? request->claim(*launch.kernel) : std::nullopt;
  if (!folder)
    return run();

  const device::Memory::Stay stay = device::Memory::bringAllHome();
  Snapshot snapshot(device, launch);
  if (snapshot.pointsIntoCode())
    fmt::print(stderr, "drywave: {} holds an address in a code object, which a replay cannot relocate\n", *folder);
  try {
    run();
    device::Memory::bringAllHome();
    snapshot.addResults();
    snapshot.capture().write(*folder);
  } catch (const device::KernelFault&) {
    snapshot.capture().write(*folder);
    throw;
  }
}

} // namespace drywave::capture

#include "hostcall/run.h"

#include "device/fault.h"
#include "hostcall/printf_buffer.h"
#include "hostcall/services.h"

namespace drywave::hostcall {

void runWithServices(device::Device& device, device::Launch launch, const Printer& printer) {
  device.validate(launch);
  if (!launch.services)
    launch.services = std::make_shared<Services>(device.memory(), printer);
  if (launch.cooperative)
    launch.services = withGridSync(launch, device.memory());
  const auto printed = std::make_shared<PrintfBuffer>(launch, device.memory());
  launch.services = printed;
  try {
    device.run(launch);
  } catch (const device::KernelFault&) {
    printer(stdout, printed->text());
    throw;
  }
  printer(stdout, printed->text());
}

} // namespace drywave::hostcall

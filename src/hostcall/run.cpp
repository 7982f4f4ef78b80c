#include "hostcall/run.h"

#include "hostcall/printf_buffer.h"
#include "hostcall/services.h"

namespace drywave::hostcall {

device::Statistics runWithServices(device::Device& device, device::Launch launch, const RunOptions& options) {
  device.validate(launch);
  if (!launch.services)
    launch.services = std::make_shared<Services>(device.memory(), options.printer);
  if (launch.cooperative)
    launch.services = withGridSync(launch, device.memory(), options.group);
  const auto printed = std::make_shared<PrintfBuffer>(launch, device.memory(), options.printfBytes);
  launch.services = printed;
  const auto print = [&] {
    if (const std::string text = printed->text(); !text.empty())
      options.printer(stdout, text);
  };

  device::Statistics statistics;
  try {
    statistics = device.run(launch);
  } catch (const Error&) {
    print();
    throw;
  }
  print();
  return statistics;
}

} // namespace drywave::hostcall

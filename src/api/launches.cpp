#include "api/handles.h"
#include "device/arguments.h"
#include "device/fault.h"
#include "hostcall/run.h"

using namespace drywave;
using namespace drywave::api;

struct drywave_result {
  std::string output;
  std::optional<device::Fault> fault;
  std::string report, json = "null";
};

namespace {

Dim3 dim3From(std::span<const uint32_t, 3> sizes) { return {sizes[0], std::max(sizes[1], 1U), std::max(sizes[2], 1U)}; }

ByteView valueOf(const drywave_argument& argument) {
  return {&required(static_cast<const uint8_t*>(argument.value), "value"), argument.bytes};
}

void bindEach(device::Launch& launch, const drywave_kernel& kernel, std::span<const drywave_argument> arguments) {
  if (!kernel.kernel->hasMetadata && !arguments.empty())
    throw invalidInput("{} has no metadata, so its arguments must come packed", kernel.kernel->name);
  if (arguments.size() != kernel.parameters.size())
    throw invalidInput("{} takes {} arguments, not {}", kernel.signature, kernel.parameters.size(), arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const object::KernelArgument& parameter = kernel.parameters[i];
    if (parameter.kind == "dynamic_shared_pointer" && arguments[i].value == nullptr) {
      const uint32_t address = device::placeLocal(launch, parameter, arguments[i].bytes);
      launch.setArgument(parameter.offset, valueOf({&address, sizeof address}));
    } else if (arguments[i].bytes == parameter.size) {
      launch.setArgument(parameter.offset, valueOf(arguments[i]));
    } else {
      throw invalidInput("argument {} of {} takes {} bytes, not {}", i, kernel.signature, parameter.size,
                         arguments[i].bytes);
    }
  }
}

device::Launch prepare(drywave_device& device, const drywave_kernel& kernel, const drywave_launch_options& options) {
  if ((options.flags & ~uint64_t{DRYWAVE_LAUNCH_COOPERATIVE | DRYWAVE_LAUNCH_PACKED}) != 0)
    throw unsupported("the flags {:#x} are newer than this library", options.flags);
  const auto isUsed = [&](size_t axis) { return options.grid[axis] != 0 || options.block[axis] != 0; };
  device::Launch launch{.module = device.moduleOf(kernel),
                        .grid = dim3From(options.grid),
                        .block = dim3From(options.block),
                        .dimensions = isUsed(2)   ? 3U
                                      : isUsed(1) ? 2U
                                                  : 1U,
                        .dynamicLdsBytes = options.shared_bytes,
                        .cooperative = (options.flags & DRYWAVE_LAUNCH_COOPERATIVE) != 0,
                        .services = device.services};
  launch.kernel = launch.module->code().findKernel(kernel.kernel->name);
  if (options.stack_bytes != 0)
    launch.stackBytes = options.stack_bytes;

  if (options.argument_count != 0)
    required(options.arguments, "arguments");
  if ((options.flags & DRYWAVE_LAUNCH_PACKED) == 0)
    bindEach(launch, kernel, {options.arguments, options.argument_count});
  else if (options.argument_count == 1)
    launch.setArgument(0, valueOf(*options.arguments));
  else
    throw invalidInput("a packed launch takes one argument, not {}", options.argument_count);
  return launch;
}

uint32_t causeOf(const device::Fault& fault) {
  switch (fault.cause) {
  case device::Fault::Cause::Access:
    return fault.access && fault.access->write ? DRYWAVE_FAULT_WRITE : DRYWAVE_FAULT_READ;
  case device::Fault::Cause::Jump:
    return DRYWAVE_FAULT_JUMP;
  case device::Fault::Cause::Timeout:
    return DRYWAVE_FAULT_TIMEOUT;
  case device::Fault::Cause::Interrupt:
    return DRYWAVE_FAULT_CANCELLED;
  default:
    return DRYWAVE_FAULT_INSTRUCTION;
  }
}

drywave_fault describe(const drywave_result& result) {
  drywave_fault facts{
      .report = result.report.c_str(), .json = result.json.c_str(), .instruction = "", .source_file = ""};
  if (!result.fault)
    return facts;
  const device::Fault& fault = *result.fault;
  const auto store = [](Dim3 place, uint32_t* three) {
    std::ranges::copy(std::array{place.x, place.y, place.z}, three);
  };
  facts.cause = causeOf(fault);
  facts.instruction = fault.instruction.c_str();
  facts.instruction_address = fault.address;
  facts.address = fault.access ? fault.access->address : 0;
  facts.wave = fault.wave;
  facts.has_thread = fault.thread.has_value();
  store(fault.block, facts.block);
  store(fault.thread.value_or(Dim3{0, 0, 0}), facts.thread);
  if (const object::SourceLine* line = fault.userLine()) {
    facts.source_file = line->file.c_str();
    facts.source_line = line->line;
  }
  return facts;
}

} // namespace

drywave_status drywave_launch(drywave_device* device, drywave_kernel* kernel, const drywave_launch_options* options,
                              drywave_result** result) {
  const auto give = [&](drywave_result ended) {
    if (result != nullptr)
      *result = new drywave_result(std::move(ended));
  };
  return call([&] {
    if (result != nullptr)
      *result = nullptr;
    const device::Launch launch =
        prepare(required(device, "device"), required(kernel, "kernel"), copyIn(options, "options"));
    const std::scoped_lock lock(device->turn);
    device->output.clear();
    try {
      hostcall::runWithServices(device->device, launch,
                                {.printer = [&](FILE*, std::string_view text) { device->output += text; }});
    } catch (const device::KernelFault& stop) {
      give({std::move(device->output), stop.fault(), stop.what(), stop.fault().json()});
      throw;
    }
    give({std::move(device->output)});
  });
}

drywave_status drywave_result_get_fault(const drywave_result* result, drywave_fault* fault) {
  return call([&] { copyOut(describe(required(result, "result")), fault, "fault"); });
}

drywave_status drywave_result_get_output(const drywave_result* result, const char** text) {
  return call([&] { required(text, "text") = required(result, "result").output.c_str(); });
}

void drywave_result_destroy(drywave_result* result) { delete result; }

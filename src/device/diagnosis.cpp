#include "device/diagnosis.h"

#include "device/host_machine.h"
#include "device/report_parts.h"

namespace drywave::device {
namespace {

constexpr uint64_t nullPage = 64 << 10;

std::string hintFor(uint64_t address, const Memory& memory) {
  if (address < nullPage)
    return "this looks like a null pointer";
  if (!memory.reserves(address) && isMappedOnHost(address))
    return "this is host memory, as from malloc, new or the stack; a kernel reaches only memory that was allocated "
           "or registered for the device";
  return {};
}

/// What is wrong with the address.
std::string_view complaintAbout(const BadAccess& access) {
  if (access.misaligned)
    return "is misaligned for an atomic";
  if (!access.nearest || access.address - access.nearest->address >= access.nearest->size)
    return "is outside device memory";
  if (access.nearest->freed)
    return "is in freed memory";
  return access.write && !access.nearest->writable ? "is in read-only memory" : "runs past the end of its allocation";
}

} // namespace

std::optional<int32_t> scratchOffset(const Halt& halt, const Dispatch& dispatch) {
  const engine::Stop& stop = halt.stop;
  if (stop.space == ir::Space::Scratch || stop.address >> 32 == ir::scratchAperture >> 32)
    return static_cast<int32_t>(stop.address);
  // Older targets go through a buffer, in which the lanes' dwords take turns. A gap of its own size follows it.
  if (stop.address - halt.scratch < 2 * dispatch.waveScratchBytes())
    return static_cast<int32_t>((stop.address - halt.scratch) / dispatch.waveSize() / 4 * 4);
  return std::nullopt;
}

void describeAccess(Fault& fault, const Halt& halt, const Dispatch& dispatch, const Memory& memory) {
  const engine::Stop& stop = halt.stop;
  BadAccess& access =
      fault.access.emplace(BadAccess{stop.space, stop.write, stop.misaligned, stop.address, stop.bytes});
  const std::string what =
      fmt::format("{} of {} byte{}", stop.write ? "write" : "read", stop.bytes, stop.bytes == 1 ? "" : "s");
  if (const std::optional<int32_t> offset = scratchOffset(halt, dispatch); offset && !stop.misaligned) {
    fault.summary = fmt::format("{} at offset {} is outside the thread's {} bytes of scratch memory", what, *offset,
                                dispatch.input(ir::Input::ScratchBytes));
    access.hint = dispatch.launch.kernel->descriptor.dynamicStack
                      ? "the stack has overflowed, or an index into a local array is out of range"
                      : "an index into a local array is probably out of range";
    return;
  }
  if (stop.space == ir::Space::Lds && !stop.misaligned) {
    fault.summary = fmt::format("{} at offset {} is outside the workgroup's {} bytes of LDS", what,
                                static_cast<int32_t>(stop.address), dispatch.input(ir::Input::LdsBytes));
    access.hint = "an index into shared memory is out of range, or the launch asked for too little of it";
    return;
  }
  if (stop.space != ir::Space::Lds) {
    access.nearest = memory.nearest(stop.address);
    if (!memory.find(reinterpret_cast<const void*>(stop.address)))
      access.hint = hintFor(stop.address, memory);
  }
  fault.summary = fmt::format("{} at {:#x} {}", what, stop.address, complaintAbout(access));
}

Fault diagnose(const Halt& halt, const Dispatch& dispatch, const Memory& memory, const Options& options) {
  const object::CodeObject& code = dispatch.launch.module->code();
  Fault fault{.cause = halt.cause,
              .kernel = dispatch.launch.kernel->name,
              .address = halt.address,
              .instruction = instructionAt(code, dispatch.waveSize(), halt.address),
              .source = sourceAt(code, halt.address),
              .block = dispatch.idOf(halt.workgroup),
              .wave = halt.wave};
  switch (halt.cause) {
  case Fault::Cause::Access:
    fault.thread =
        Dispatch::positionIn(dispatch.shapeAt(fault.block).block, halt.wave * dispatch.waveSize() + halt.stop.lane);
    describeAccess(fault, halt, dispatch, memory);
    break;
  case Fault::Cause::Jump:
    fault.summary = fmt::format("jump to {:#x}, where this module has no code", halt.target);
    break;
  case Fault::Cause::Instruction:
    fault.kind = halt.stop.error->kind();
    fault.summary = halt.stop.error->what();
    break;
  case Fault::Cause::Timeout:
    fault.summary = fmt::format("timed out after {} s", options.timeoutSeconds);
    break;
  case Fault::Cause::Interrupt:
    fault.summary = "interrupted";
    break;
  }
  return fault;
}

} // namespace drywave::device

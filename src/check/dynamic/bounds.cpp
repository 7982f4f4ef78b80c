#include "check/dynamic/bounds.h"

#include "device/diagnosis.h"
#include "device/heap.h"

namespace drywave::check {
namespace {

using device::Allocation, device::MemoryKind, ir::Space;

std::string_view kindOf(const device::BadAccess& access, bool inScratch) {
  if (inScratch)
    return "scratch-out-of-bounds";
  if (access.space == Space::Lds)
    return "lds-out-of-bounds";
  const std::optional<Allocation>& nearest = access.nearest;
  const bool inside = nearest && access.address - nearest->address < nearest->size;
  if (inside && nearest->freed)
    return "use-after-free";
  return inside && access.write && !nearest->writable ? "write-to-constant" : "out-of-bounds";
}

} // namespace

/// Compilers round an aligned scalar load up: a byte to a dword, and three dwords to four. What they add is never used.
bool isWidenedLoad(const Reporter& reporter, const engine::Call& call, const engine::Stop& access, unsigned offset) {
  if (access.space != Space::Global || call.node->as<ir::Access>().counter != ir::Counter::Scalar || access.write)
    return false;
  const std::optional<Allocation> allocation = reporter.memory().find(reinterpret_cast<const void*>(access.address));
  if (!allocation || access.address % std::bit_floor(access.bytes) != 0)
    return false;
  // Where registers outlast their region, all count as used.
  const bool mayBeUnused = reporter.dispatch().registerBytes != 0 && offset >= access.bytes / 2;
  return access.address + offset < allocation->end() || (call.unusedResults >> offset / 4 & 1) != 0 || mayBeUnused;
}

void reportBadAccess(const Reporter& reporter, const Who& who, const engine::Wave& wave, const engine::Call& call,
                     const engine::Stop& access) {
  const device::Dispatch& dispatch = reporter.dispatch();
  const device::Halt halt{.stop = access, .scratch = wave.input(ir::Input::ScratchAddress)};
  device::Fault fault;
  describeAccess(fault, halt, dispatch, reporter.memory());
  const device::BadAccess& bad = *fault.access;
  reporter.report({Tool::Memory, kindOf(bad, scratchOffset(halt, dispatch).has_value()), call.node->address},
                  who.inLane(access.lane), [&](Finding& finding) {
                    finding.summary = fault.summary;
                    finding.hint = bad.hint;
                    finding.allocation = bad.nearest;
                    if (access.space == Space::Global)
                      finding.address = access.address;
                  });
}

void reportLeaks(const device::Memory& memory, Collector& collector) {
  for (Allocation& allocation : memory.allocations())
    if ((allocation.kind == MemoryKind::Device && !isHeap(allocation)) || allocation.kind == MemoryKind::Host ||
        allocation.kind == MemoryKind::Managed)
      collector.add(
          {.tool = Tool::Memory,
           .kind = "leak",
           .summary = fmt::format("{} bytes of {} memory are never freed", allocation.size, nameOf(allocation.kind)),
           .allocation = std::move(allocation)});
}

} // namespace drywave::check

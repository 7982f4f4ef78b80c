#include "check/dynamic/transfers.h"

namespace drywave::check {
namespace {

/// A counter has six bits. The hardware stalls a wave that would exceed it.
constexpr uint32_t mostOutstanding = 63;

} // namespace

void LdsInFlight::begin(const Area& lds, uint32_t dword, Transfer transfer) {
  dwords_.resize(lds.size / 4 + 1);
  dwords_[dword] = transfer;
}

void LdsInFlight::end(uint32_t dword, unsigned wave) {
  if (dwords_[dword].wave == wave)
    dwords_[dword] = {};
}

void LdsInFlight::check(const Touch& touch, bool write) const {
  if (dwords_.empty())
    return;
  uint32_t reported = 0;
  touch.forEachDword([&](uint64_t dword, unsigned bytes) {
    const Transfer transfer = dwords_[dword];
    if (transfer.instruction == 0 || std::exchange(reported, transfer.instruction) == transfer.instruction)
      return;
    const unsigned lane = touch.laneAt(4 * dword + std::countr_zero(bytes));
    reporter_.report(
        {Tool::Wait, "lds-in-flight", touch.instruction(), transfer.instruction}, touch.who.inLane(lane),
        [&](Finding& finding) {
          finding.summary = fmt::format("{} is {} before a wait covers the load that writes it",
                                        touch.locationOf(4 * dword).str(), write ? "written" : "read");
          finding.sites.front().role = write ? "write" : "read";
          finding.sites.push_back(reporter_.siteOf(transfer.instruction, {touch.who.workgroup, transfer.wave}, "load"));
          finding.hint = "the wave that loads must wait for it, and do so before the barrier if others read";
        });
  });
}

void WaveTransfers::issue(ir::Counter counter, const Who& who, uint32_t barriers) {
  if (issued_.size() >= mostOutstanding)
    wait({bitOf(counter), mostOutstanding - 1}, who, barriers);
  if (issued_.size() == 1 && issued_.front().dwords.empty())
    issued_.clear();
  issued_.push_back({counter, barriers});
}

void WaveTransfers::transfer(const Touch& touch) {
  Instruction& instruction = issued_.back();
  instruction.site = touch.detail.site;
  touch.forEachDword([&](uint64_t dword, unsigned /*bytes*/) {
    instruction.dwords.push_back(dword);
    inFlight_.begin(lds_, dword, {touch.instruction(), touch.who.wave});
  });
}

void WaveTransfers::wait(ir::WaitCount wait, const Who& who, uint32_t barriers) {
  const auto counts = [&](const Instruction& instruction) { return (wait.counters & bitOf(instruction.counter)) != 0; };
  auto outstanding = static_cast<uint32_t>(std::ranges::count_if(issued_, counts));
  std::erase_if(issued_, [&](const Instruction& instruction) {
    if (!counts(instruction) || outstanding <= wait.outstanding)
      return false;
    --outstanding;
    for (const uint32_t dword : instruction.dwords) {
      inFlight_.end(dword, who.wave);
      // A barrier that came before the wait does not order the write.
      if (instruction.barriers != barriers)
        races_.land(lds_, dword, instruction.site, barriers);
    }
    return true;
  });
}

} // namespace drywave::check

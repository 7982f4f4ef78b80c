// A patch that runs out of free registers takes live ones, and their values are put away in three layers, each of which
// makes room for the next:
//
//   VGPRs and AccVGPRs      go to scratch memory;
//   SGPRs                   go to the lanes of a VGPR;
//   SCC, VCC, M0 and EXEC   go to SGPRs.
//
// The first layer has to do without any register. It reaches all lanes by storing once under EXEC and once under its
// complement, and since that changes SCC, it keeps SCC in the choice between two copies of itself.
#include "rewrite/base/patch.h"

#include "rewrite/base/rewriter.h"
#include "support/text.h"

namespace drywave::rewrite {
namespace {

using isa::Registers;
using isa::RegisterSet;
using target::Generation;

/// The registers of the set, in runs that one instruction can move.
std::vector<Registers> runsOf(const RegisterSet& set, Registers among, unsigned longest) {
  std::vector<Registers> runs;
  for (unsigned number = among.first; number < among.end(); ++number) {
    if (!set.has(number))
      continue;
    if (!runs.empty() && runs.back().end() == number && runs.back().first % 2 == 0 && runs.back().count < longest)
      ++runs.back().count;
    else
      runs.push_back({static_cast<uint16_t>(number), 1});
  }
  return runs;
}

std::string_view waitForEverything(Generation generation) {
  if (generation >= Generation::Gfx12)
    return "s_wait_idle";
  return generation == Generation::Gfx9 ? "s_waitcnt 0" : "s_waitcnt 0\ns_waitcnt_vscnt null, 0";
}

/// The step whose state the patch starts in.
uint32_t stepAt(const Site& site, Patch::Place place) {
  for (const uint32_t next : site.step().successors)
    if (place == Patch::Place::After && site.function().flow()[next].instruction.address == site.instruction().next())
      return next;
  return site.index();
}

} // namespace

/// Moves vector registers to scratch memory and back.
class Patch::Spiller {
public:
  Spiller(Patch& patch, std::vector<Registers> runs)
      : patch_(patch), target_(patch.site().function().rewriter().destination()), runs_(std::move(runs)) {
    unsigned bytes = firstSlot;
    for (const Registers run : runs_)
      bytes += 4 * run.count;
    Group& group = patch.site().function().group();
    area_ = group.spillArea(bytes, patch.site());
    const bool lacksPlainOffsets =
        target_.generation == Generation::Gfx9 && !target_.has(target::Feature::ArchitectedFlatScratch);
    const unsigned largestOffset = target_.generation == Generation::Gfx10  ? 0x7ff
                                   : target_.generation < Generation::Gfx12 ? 0xfff
                                                                            : 0x7fffff;
    if (!lacksPlainOffsets && area_ + bytes <= largestOffset)
      return;
    base_ = group.find(isa::Register{}, 1, patch.live_ | patch.named_);
    parksBase_ = base_.empty();
    if (parksBase_ && (!lacksPlainOffsets || area_ >= 0xfffff / 64))
      throw patch.site().refusal("no register is free here, not even to reach scratch memory with");
    if (parksBase_)
      base_ = part(allSgprs, 0);
  }

  void move(bool stores) {
    // Loads that are in flight may be meant for these registers, also those of a caller.
    patch_.add(waitForEverything(target_.generation));
    // The scalar unit can reach the area's first row, which no lane uses.
    if (parksBase_)
      patch_.emit("s_store_dword {}, flat_scratch, {}\ns_waitcnt 0", base_, area_ * 64);
    if (!base_.empty())
      patch_.emit("s_mov_b32 {}, {}", base_, area_);
    moveActiveLanes(stores);
    if (patch_.live_.overlaps(scc) || patch_.named_.overlaps(scc)) {
      const std::string clear = patch_.newLabel(), done = patch_.newLabel();
      patch_.emit("s_cbranch_scc0 {}", clear);
      moveOtherLanes(stores);
      patch_.emit("s_cmp_eq_u32 0, 0\ns_branch {}\n{}:", done, clear);
      moveOtherLanes(stores);
      patch_.emit("s_cmp_lg_u32 0, 0\n{}:", done);
    } else {
      moveOtherLanes(stores);
    }
    patch_.add(waitForEverything(target_.generation));
    if (parksBase_)
      patch_.emit("s_load_dword {}, flat_scratch, {}\ns_dcache_wb\ns_waitcnt 0", base_, area_ * 64);
  }

private:
  static constexpr unsigned firstSlot = 4;

  void moveOtherLanes(bool stores) {
    const std::string flip = fmt::format("s_not_{0} {1}, {1}", patch_.maskType(), patch_.exec());
    patch_.add(flip);
    moveActiveLanes(stores);
    patch_.add(flip);
  }

  void moveActiveLanes(bool stores) {
    unsigned offset = firstSlot + (base_.empty() ? area_ : 0);
    const std::string base = base_.empty() ? "off" : base_.str();
    for (const Registers run : runs_) {
      const std::string size = run.count == 1 ? "dword" : fmt::format("dwordx{}", run.count);
      if (stores)
        patch_.emit("scratch_store_{} off, {}, {} offset:{}", size, run, base, offset);
      else
        patch_.emit("scratch_load_{} {}, off, {} offset:{}", size, run, base, offset);
      offset += 4 * run.count;
    }
  }

  Patch& patch_;
  const target::Target& target_;
  std::vector<Registers> runs_;
  uint32_t area_ = 0;
  Registers base_; ///< Holds the area's offset, where an instruction cannot.
  bool parksBase_ = false;
};

Patch::Patch(Site& site, Place place) : site_(&site), place_(place) {
  const Function& function = site.function();
  if (place == Place::Entry) {
    live_ = named_ = function.kernel()->initialRegisters();
  } else {
    live_ = place == Place::Before ? function.liveness().before(site.index()) : function.liveness().after(site.index());
    for (const isa::Use& use : site.step().effects.uses)
      named_.add(use.registers);
  }
  live_.add(exec());
}

unsigned Patch::waveSize() const { return site_->function().waveSize(); }
Registers Patch::vgprs(unsigned count) { return take(isa::Vgpr0, count); }
Registers Patch::accVgprs(unsigned count) { return take(isa::AccVgpr0, count); }
Registers Patch::sgprs(unsigned count) { return take(isa::Register{}, count); }

Registers Patch::take(isa::Register file, unsigned count) {
  Group& group = site_->function().group();
  Registers registers = group.find(file, count, live_ | named_ | taken_);
  if (registers.empty())
    registers = group.find(file, count, named_ | taken_);
  if (registers.empty())
    throw site_->refusal(fmt::format("the kernel has no room for {} more {}", count,
                                     file == isa::Vgpr0      ? "VGPRs"
                                     : file == isa::AccVgpr0 ? "AccVGPRs"
                                                             : "SGPRs"));
  borrow(registers);
  return registers;
}

void Patch::borrow(Registers registers) {
  Group& group = site_->function().group();
  for (const Registers file : {allSgprs, allVgprs, allAccVgprs}) {
    const bool isNew = registers.overlaps(file) && !group.added_.has(registers.end() - 1);
    if (isNew && registers.end() > file.first + group.ceilingOf(static_cast<isa::Register>(file.first)))
      throw site_->refusal(fmt::format("the kernel's blocks leave no room for {}", registers));
  }
  group.added_.add(registers);
  taken_.add(registers);
  for (unsigned index = 0; index < registers.count; ++index) {
    const Registers one = part(registers, index);
    const auto makes = [&](const isa::Use& use) { return use.writes() && use.registers.overlaps(one); };
    const bool isResult = place_ == Place::Instead && std::ranges::any_of(site_->step().effects.uses, makes);
    if ((live_.overlaps(one) || group.reserved_.overlaps(one)) && !isResult)
      saved_.add(one);
  }
}

void Patch::add(std::string_view lines) {
  for (std::string& line : split(lines, '\n'))
    if (const size_t start = line.find_first_not_of(" \t"); start != std::string::npos)
      lines_.push_back({std::move(line.erase(0, start))});
}

std::string Patch::newLabel() { return fmt::format(".Lnew{}", labels_++); }

void Patch::loadAddress(Registers pair, uint64_t address) {
  borrow(scc);
  lines_.push_back({.pair = pair, .address = address});
}

Patch::Wrapping Patch::keepSpecialRegisters() {
  Wrapping wrapping;
  for (const Registers special : runsOf(saved_, {isa::VccLow, isa::FlatScratchLow - isa::VccLow}, 1)) {
    const Registers copy = sgprs();
    wrapping.before += special == scc ? fmt::format("s_cselect_b32 {}, 1, 0\n", copy)
                                      : fmt::format("s_mov_b32 {}, {}\n", copy, special);
    wrapping.after +=
        special == scc ? fmt::format("s_cmp_lg_u32 {}, 0\n", copy) : fmt::format("s_mov_b32 {}, {}\n", special, copy);
  }
  return wrapping;
}

Patch::Wrapping Patch::keepSgprs() {
  Wrapping wrapping;
  Registers bank;
  unsigned count = 0;
  for (const Registers sgpr : runsOf(saved_, allSgprs, 1)) {
    const unsigned lane = count++ % waveSize();
    if (lane == 0)
      bank = vgprs();
    wrapping.before += fmt::format("v_writelane_b32 {}, {}, {}\n", bank, sgpr, lane);
    wrapping.after += fmt::format("v_readlane_b32 {}, {}, {}\n", sgpr, bank, lane);
  }
  return wrapping;
}

Patch::Wrapping Patch::suspendIndexing() const {
  if (place_ == Place::Entry ||
      std::ranges::all_of(lines_, [](const Line& line) { return line.text.starts_with("s_"); }))
    return {};
  const Function& function = site_->function();
  const uint32_t step = stepAt(*site_, place_);
  if (function.rewriter().destination().generation == Generation::Gfx1250) {
    // An access that is replayed reads its registers again, although they seem dead.
    Wrapping wrapping{"s_wait_xcnt 0\n", "s_wait_xcnt 0\n"};
    if (const unsigned banks = function.flow()[step].vgprMsbs; banks != 0) {
      wrapping.before += fmt::format("s_set_vgpr_msb {}", banks << 8);
      wrapping.after += fmt::format("s_set_vgpr_msb {}", banks);
    }
    return wrapping;
  }
  const isa::Instruction* indexing = function.liveness().indexing(step);
  if (indexing == nullptr)
    return {};
  if (place_ == Place::Instead && site_->step().effects.is(isa::VectorAlu))
    throw site_->refusal("its registers are indexed, so it cannot be replaced");
  return {"s_set_gpr_idx_off", fmt::format("s_set_gpr_idx_on m0, {}", indexing->operands.back().value)};
}

void Patch::wrap(const Wrapping& wrapping) {
  std::vector<Line> inner = std::exchange(lines_, {});
  add(wrapping.before);
  std::ranges::move(inner, std::back_inserter(lines_));
  add(wrapping.after);
}

std::vector<Patch::Line> Patch::finish() && {
  if (lines_.empty())
    return {};
  wrap(keepSpecialRegisters());
  wrap(keepSgprs());
  if (std::vector runs = runsOf(saved_, {isa::Vgpr0, isa::RegisterCount - isa::Vgpr0}, 4); !runs.empty()) {
    std::vector<Line> inner = std::exchange(lines_, {});
    Spiller spiller(*this, std::move(runs));
    spiller.move(true);
    std::ranges::move(inner, std::back_inserter(lines_));
    spiller.move(false);
  }
  wrap(suspendIndexing());
  return std::move(lines_);
}

} // namespace drywave::rewrite

// A wave starts with its first SGPRs filled as the descriptor asks, without gaps. Asking for one more value thus moves
// all that follow it, and the kernel's new first instructions move them back.
#include "rewrite/base/rewriter.h"

#include <array>
#include <utility>

namespace drywave::rewrite {
namespace {

using isa::Registers;
using object::KernelDescriptor;
using target::Feature;
using target::Generation;

struct Request {
  bool KernelDescriptor::* flag;
  unsigned dwords;
};

/// By Initial.
constexpr std::array<Request, 13> requests{{
    {&KernelDescriptor::privateSegmentBuffer, 4},
    {&KernelDescriptor::dispatchPtr, 2},
    {&KernelDescriptor::queuePtr, 2},
    {&KernelDescriptor::kernargPtr, 2},
    {&KernelDescriptor::dispatchId, 2},
    {&KernelDescriptor::flatScratchInit, 2},
    {&KernelDescriptor::privateSegmentSize, 1},
    {nullptr, 0},
    {&KernelDescriptor::workgroupIdX, 1},
    {&KernelDescriptor::workgroupIdY, 1},
    {&KernelDescriptor::workgroupIdZ, 1},
    {&KernelDescriptor::workgroupInfo, 1},
    {&KernelDescriptor::privateSegment, 1},
}};

unsigned dwordsOf(size_t value, const KernelDescriptor& descriptor) {
  const Request& request = requests.at(value);
  return request.flag == nullptr ? descriptor.preloadDwords : descriptor.*request.flag ? request.dwords : 0;
}

unsigned dwordsBetween(Initial first, Initial end, const KernelDescriptor& descriptor) {
  unsigned dwords = 0;
  for (size_t value = std::to_underlying(first); value < std::to_underlying(end); ++value)
    dwords += dwordsOf(value, descriptor);
  return dwords;
}

bool writes(const isa::Step& step, Registers registers) {
  return std::ranges::any_of(step.effects.uses,
                             [&](const isa::Use& use) { return use.writes() && use.registers.overlaps(registers); });
}

bool misusesFlatScratch(const Function* function) {
  return (function->kernel() == nullptr || !function->kernel()->original().descriptor.flatScratchInit) &&
         std::ranges::any_of(function->flow().steps(),
                             [](const isa::Step& step) { return writes(step, {isa::FlatScratchLow, 2}); });
}

struct Move {
  Registers to, from;
};

/// As if all at once. VCC is free to break a circle.
std::string moveTogether(std::vector<Move> moves) {
  std::string lines;
  std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
  while (!moves.empty()) {
    const auto ready = std::ranges::find_if(
        moves, [&](const Move& move) { return std::ranges::count(moves, move.to, &Move::from) == 0; });
    if (ready != moves.end()) {
      lines += fmt::format("s_mov_b32 {}, {}\n", ready->to, ready->from);
      moves.erase(ready);
      continue;
    }
    const Registers blocked = moves.front().to;
    lines += fmt::format("s_mov_b32 vcc_lo, {}\n", blocked);
    for (Move& move : moves)
      if (move.from == blocked)
        move.from = {isa::VccLow, 1};
  }
  return lines;
}

} // namespace

Registers placeOf(Initial value, const KernelDescriptor& descriptor, const target::Target& target) {
  const unsigned dwords = dwordsOf(std::to_underlying(value), descriptor);
  if (dwords == 0 || (value == Initial::ScratchWaveOffset && target.has(Feature::ArchitectedFlatScratch)))
    return {};
  const unsigned first = value < Initial::WorkgroupIdX
                             ? dwordsBetween(Initial::PrivateSegmentBuffer, value, descriptor)
                             : descriptor.userSgprs + dwordsBetween(Initial::WorkgroupIdX, value, descriptor);
  return part(allSgprs, first, dwords);
}

Kernel::Kernel(const object::Kernel& original, Function& function)
    : descriptor(original.descriptor), maxBlockThreads(original.maxBlockThreads), original_(&original),
      function_(&function) {}

void Kernel::receive(Initial value, Registers registers) {
  if (const auto flag = requests.at(std::to_underlying(value)).flag)
    descriptor.*flag = true;
  received_.emplace_back(value, registers);
}

Patch& Kernel::atEntry() { return function_->sites().front().add(Patch::Place::Entry); }

isa::RegisterSet Kernel::initialRegisters() const {
  const target::Target& source = function_->rewriter().source();
  isa::RegisterSet registers;
  registers.add(part(allVgprs, 0, source.has(Feature::PackedWorkitemIds) ? 1 : descriptor.workitemIdDimensions));
  for (size_t value = 0; value < requests.size(); ++value)
    registers.add(placeOf(static_cast<Initial>(value), original_->descriptor, source));
  for (const auto& [value, place] : received_)
    registers.add(place);
  return registers;
}

void Kernel::growScratch(uint32_t bytes, const Site& asker) {
  const KernelDescriptor& old = original_->descriptor;
  const Rewriter& rewriter = function_->rewriter();
  descriptor.scratchBytes = bytes;
  descriptor.privateSegment = true;
  if (!rewriter.destination().has(Feature::ArchitectedFlatScratch)) {
    if (std::ranges::any_of(function_->group().functions(), misusesFlatScratch))
      throw asker.refusal("it needs scratch memory, but the kernel keeps values of its own in FLAT_SCRATCH");
    descriptor.flatScratchInit = setsUpScratch_ = true;
  }
  if (!old.dynamicStack)
    return;

  // A stack of unknown size would grow into the new bytes, so it starts after them.
  for (Site& site : function_->sites()) {
    const isa::Instruction& instruction = site.instruction();
    if (!writes(site.step(), stackPointer))
      continue;
    if (!instruction.mnemonic.starts_with("s_mov") || !Registers::of(instruction.operands[1], 64).empty())
      break;
    site.after().emit("s_mov_b32 {}, {}", stackPointer, bytes * (old.privateSegmentBuffer ? old.waveSize : 1));
    return;
  }
  throw asker.refusal(
      fmt::format("it needs scratch memory, but where the stack of {} starts is not known", function_->name()));
}

std::string Kernel::settleInitialSgprs() {
  const KernelDescriptor& old = original_->descriptor;
  const target::Target &source = function_->rewriter().source(), &destination = function_->rewriter().destination();
  const auto before = [&](Initial value) { return placeOf(value, old, source); };
  const auto now = [&](Initial value) { return placeOf(value, descriptor, destination); };

  // The code that stands in for preloading knows only the old places.
  const bool loadsArguments =
      old.preloadDwords != 0 && (before(Initial::PreloadedArguments) != now(Initial::PreloadedArguments) ||
                                 before(Initial::KernargPtr) != now(Initial::KernargPtr));
  if (loadsArguments) {
    if (!old.kernargPtr)
      throw function_->sites().front().refusal("its preloaded arguments must move, but it has no pointer to them");
    descriptor.preloadDwords = descriptor.preloadOffsetDwords = descriptor.userSgprs = 0;
  }
  descriptor.userSgprs =
      std::max(descriptor.userSgprs, dwordsBetween(Initial::PrivateSegmentBuffer, Initial::WorkgroupIdX, descriptor));

  std::string lines;
  if (setsUpScratch_) {
    const Registers base = now(Initial::FlatScratchInit);
    lines += fmt::format("s_add_u32 vcc_lo, {}, {}\ns_addc_u32 vcc_hi, {}, 0\n", part(base, 0),
                         now(Initial::ScratchWaveOffset), part(base, 1));
    lines += destination.generation == Generation::Gfx9
                 ? "s_mov_b64 flat_scratch, vcc\n"
                 : "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), vcc_lo\ns_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), vcc_hi\n";
  }
  std::vector<Move> moves;
  const auto move = [&](Registers to, Registers from) {
    for (unsigned index = 0; index < std::min(to.count, from.count); ++index)
      moves.push_back({part(to, index), part(from, index)});
  };
  for (size_t value = 0; value < requests.size(); ++value) {
    const Registers place = now(static_cast<Initial>(value));
    function_->group().added_.add(place);
    move(before(static_cast<Initial>(value)), place);
  }
  for (const auto& [value, place] : received_)
    move(place, now(value));
  lines += moveTogether(std::move(moves));

  for (unsigned index = 0; loadsArguments && index < old.preloadDwords; ++index)
    lines += fmt::format("s_load_dword {}, {}, {}\n", part(before(Initial::PreloadedArguments), index),
                         before(Initial::KernargPtr), 4 * (old.preloadOffsetDwords + index));
  return lines;
}

} // namespace drywave::rewrite

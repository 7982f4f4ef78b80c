// Calls a compiled function by the compiler's convention: arguments from v0 on, the return address in s[30:31], the
// stack in s32, and what a thread may ask about itself in fixed registers. Each site borrows the registers that the
// function names, so the two sides need agree on nothing else.
#include "isa/missing_waits.h"
#include "object/functions.h"
#include "object/kernel_names.h"
#include "rewrite/base/taken_addresses.h"
#include "rewrite/instrument/probe.h"
#include "support/text.h"

namespace drywave::rewrite {
namespace {

using isa::Registers;
using target::Feature;

constexpr Registers siteArgument{isa::Vgpr0, 1}, execArgument{isa::Vgpr0 + 1, 2}, addressArgument{isa::Vgpr0 + 3, 2};
constexpr Registers threadIds{isa::Vgpr0 + 31, 1};

/// What the convention passes in SGPRs. Without an `Initial`, a finished kernel cannot supply it.
struct Input {
  Registers place;
  std::optional<Initial> initial;
  std::string_view lack = {};
};
constexpr std::array<Input, 8> inputs{{
    {{0, 4}, {}, "reaches its stack through a buffer; pass its source instead"},
    {{4, 2}, Initial::DispatchPtr},
    {{6, 2}, Initial::QueuePtr},
    {{8, 2}, {}, "needs a kernel's hidden arguments, as blockDim, gridDim, printf and malloc do"},
    {{10, 2}, Initial::DispatchId},
    {{12, 1}, Initial::WorkgroupIdX},
    {{13, 1}, Initial::WorkgroupIdY},
    {{14, 1}, Initial::WorkgroupIdZ},
}};

object::Function chooseFunction(const object::CodeObject& code, const std::string& name) {
  std::vector<object::Function> functions = object::functionsOf(code);
  std::erase_if(functions, [](const object::Function& function) { return function.kernel != nullptr; });
  std::vector<std::string> names;
  for (const object::Function& function : functions) {
    if (object::isNamed(function.name, name.empty() ? "probe" : name) || (name.empty() && functions.size() == 1))
      return function;
    names.push_back(object::demangle(function.name));
  }
  if (names.empty())
    throw invalidInput("the probe's code object has no device function; mark it __attribute__((used))");
  throw invalidInput("the probe's code object has no function {}; choose from {} with --function",
                     name.empty() ? "probe" : name, join(names));
}

class CallingProbe : public Probe {
public:
  explicit CallingProbe(const InstrumentOptions& options)
      : code_(*options.probeCode), function_(chooseFunction(code_, options.probe)) {
    survey();
  }

  void prepare(Rewriter& rewriter, std::span<Group* const> groups, ProbeDescription& description) override {
    if (!rewriter.code().target().canRun(code_.target()))
      throw invalidInput("the probe is for {}, but the code is for {}", code_.target().str(),
                         rewriter.code().target().str());
    image_ = rewriter.addImage(code_);
    for (const object::Segment& segment : code_.segments())
      for (const object::Symbol& symbol : code_.symbols())
        if (segment.writable && symbol.size != 0 && symbol.address - segment.address < segment.size &&
            !symbol.name.starts_with("__hip_cuid"))
          description.variables.emplace_back(symbol.name);
    for (Group* group : groups)
      supply(*group);
  }

  void emit(Patch& patch, uint32_t site) const override {
    if (patch.waveSize() != function_.waveSize)
      throw patch.site().refusal(fmt::format("it runs in waves of {} lanes, and the probe in waves of {}",
                                             patch.waveSize(), function_.waveSize));
    for (uint16_t number = 0; number < isa::RegisterCount; ++number)
      if (named_.has(number) && (number < isa::Ttmp0 || number == isa::M0 || number >= isa::Vgpr0))
        patch.borrow({number, 1});

    // The instruction's operands may be in the very registers that the arguments go to.
    if (read_.overlaps(addressArgument)) {
      const Registers address = patch.vgprs(2);
      emitLaneAddress(patch, address);
      copy(patch, addressArgument, address);
    }
    patch.emit("v_mov_b32 {}, {}\nv_mov_b32 {}, 0", siteArgument, site, part(execArgument, 1));
    copy(patch, execArgument, patch.exec());
    const Supplies& supplies = supplies_.at(&patch.site().function().group());
    for (const auto& [to, from] : supplies.copies)
      copy(patch, to, from);
    if (supplies.stack)
      patch.emit("s_mov_b32 {}, {}", stackPointer, *supplies.stack);
    call(patch);
  }

private:
  /// Where a group keeps, from its entry on, what the function is to be given.
  struct Supplies {
    std::vector<std::pair<Registers, Registers>> copies;
    std::optional<uint32_t> stack;
  };

  /// Compiled code counts on an active lane, so a wave without one calls just the function's last instruction. A branch
  /// around the call would do too, but then the emulator would lift all that follows once for each site.
  void call(Patch& patch) const {
    const Registers shortCut = patch.sgprs(2);
    patch.loadAddress(shortCut, image_ + *return_);
    patch.loadAddress(isa::returnAddress, image_ + function_.address);
    patch.emit("s_cmp_eq_u{0} {1}, 0\ns_cselect_b64 {2}, {3}, {2}", patch.waveSize(), patch.exec(), isa::returnAddress,
               shortCut);
    // Neither way may leave a load in flight, and from gfx12 on a callee expects its SGPRs to have been written.
    patch.add(code_.target()->generation >= target::Generation::Gfx12 ? "s_wait_idle\ns_wait_alu 0" : "s_waitcnt 0");
    patch.emit("s_swappc_b64 {0}, {0}", isa::returnAddress);
  }

  static void copy(Patch& patch, Registers to, Registers from) {
    for (unsigned index = 0; index < from.count; ++index)
      patch.emit("{}_mov_b32 {}, {}", to.isVector() ? 'v' : 's', part(to, index), part(from, index));
  }

  Error refusal(std::string_view reason) const { return unsupported("the probe {}", reason); }

  void survey() {
    const target::Target& target = code_.target()->hardware();
    const isa::Code bytes{&target, function_.waveSize, [&](uint64_t address) { return code_.codeAt(address); }};
    isa::Flows flows;
    for (std::vector pending{function_.address}; !pending.empty();) {
      const auto [known, isNew] = flows.try_emplace(pending.back(), bytes, pending.back());
      pending.pop_back();
      if (!isNew)
        continue;
      const isa::ControlFlow& flow = known->second;
      if (!flow.gaps().empty())
        throw refusal(fmt::format("has no instruction of {} at {:#x}", target.name, flow.gaps().front()));
      for (const isa::Step& step : flow.steps()) {
        if (leadsAnywhere(step) || (step.effects.is(isa::DataShare) && accessesMemory(step)) ||
            isa::indexesRegisters(step.instruction, target))
          throw refusal(fmt::format(
              "has `{}` at {:#x}, but may neither call through a pointer, nor use LDS, nor index its registers",
              step.instruction.text, step.instruction.address));
        if (step.transfer == isa::Transfer::Call)
          pending.push_back(*step.target);
        if (step.jumpsThrough(isa::returnAddress))
          return_ = step.instruction.address;
        for (const isa::Use& use : step.effects.uses)
          named_.add(use.registers);
      }
      read_ |= isa::Liveness(flow, target, function_.waveSize, true, {}).before(0);
    }
    if (!return_)
      throw refusal("never returns");
    for (const Registers passed : {siteArgument, execArgument, addressArgument, isa::returnAddress})
      named_.add(passed);
    for (const Input& input : inputs) {
      if (read_.overlaps(input.place) && !input.initial)
        throw refusal(input.lack);
      if (read_.overlaps(input.place))
        named_.add(input.place);
    }
  }

  /// Only the descriptor of a kernel that calls it tells how much stack a function needs.
  uint32_t stackBytes() const {
    uint32_t bytes = 0;
    for (const object::Kernel& kernel : code_.kernels()) {
      if (kernel.descriptor.dynamicStack)
        throw refusal("has a stack of unknown size");
      bytes = std::max(bytes, kernel.descriptor.scratchBytes);
    }
    if (bytes == 0)
      throw refusal("uses a stack whose size no kernel in its code object tells; pass its source instead");
    return bytes;
  }

  /// None of them may be a register that the function names, since those are handed over.
  void supply(Group& group) {
    Supplies& supplies = supplies_[&group];
    const Site& first = group.functions().front()->sites().front();
    const auto keep = [&](Registers place) {
      Registers kept;
      do {
        kept = place.isVector() ? group.reserveVgprs(place.count) : group.reserveSgprs(place.count);
      } while (named_.overlaps(kept));
      if (kept.empty())
        throw first.refusal("it has no register to spare for the ids that the probe asks for");
      return supplies.copies.emplace_back(place, kept).second;
    };
    for (const Input& input : inputs) {
      if (!read_.overlaps(input.place))
        continue;
      const Registers kept = keep(input.place);
      for (Kernel* kernel : group.kernels())
        kernel->receive(*input.initial, kept);
    }
    if (read_.overlaps(threadIds)) {
      const Registers kept = keep(threadIds);
      for (Kernel* kernel : group.kernels())
        keepThreadIds(*kernel, kept);
    }
    // From gfx12 on they are in trap temporaries, but only those that the descriptor asks for.
    for (Kernel* kernel : group.kernels())
      if (read_.overlaps({isa::Ttmp0, isa::M0 - isa::Ttmp0}))
        kernel->descriptor.workgroupIdX = kernel->descriptor.workgroupIdY = kernel->descriptor.workgroupIdZ = true;
    if (read_.overlaps(stackPointer))
      supplies.stack = group.reserveScratch(stackBytes(), first);
  }

  static void keepThreadIds(Kernel& kernel, Registers kept) {
    constexpr unsigned bitsEach = 10;
    const unsigned dimensions = std::exchange(kernel.descriptor.workitemIdDimensions, 3);
    Patch& patch = kernel.atEntry();
    if (kernel.function().rewriter().destination().has(Feature::PackedWorkitemIds))
      patch.emit("v_mov_b32 {}, v0\nv_bfe_u32 v0, v0, 0, {}", kept, bitsEach * dimensions);
    else
      patch.emit("v_lshl_or_b32 {0}, v2, {1}, v1\nv_lshl_or_b32 {0}, {0}, {1}, v0", kept, bitsEach);
  }

  const object::CodeObject& code_;
  object::Function function_;
  isa::RegisterSet named_, read_;
  std::optional<uint64_t> return_; ///< The address of an instruction that returns.
  uint64_t image_ = 0;
  std::map<const Group*, Supplies> supplies_;
};

} // namespace

std::unique_ptr<Probe> makeCallingProbe(const InstrumentOptions& options) {
  return std::make_unique<CallingProbe>(options);
}

} // namespace drywave::rewrite

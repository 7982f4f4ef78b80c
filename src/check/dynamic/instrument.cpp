#include "check/dynamic/instrument.h"

#include "check/dynamic/shadow.h"
#include "check/dynamic/survey.h"
#include "ir/analysis.h"

#include <algorithm>

namespace drywave::check {
namespace {

using ir::Access, ir::Counter, ir::Node, ir::Op, ir::Space, ir::Type, ir::Value;

bool isTransferToLds(const Node& node) {
  return node.op == Op::Store && node.as<Access>().space == Space::Lds && node.as<Access>().counter != Counter::Lds;
}

bool isDeviceWide(const Node& fence) { return fence.as<ir::Fence>().scope >= ir::Scope::Device; }

class Instrumenter {
public:
  Instrumenter(const ir::Region& old, const lift::Machine& machine, KernelTraits& kernel)
      : old_(old), machine_(machine), kernel_(kernel), tracksValues_(kernel.tools.has(Tool::Init)),
        tracksOrder_(kernel.tools.has(Tool::Race)), facts_(surveyAccesses(old)),
        new_{old.waveSize, old.startsZeroed, {}, old.blocks, old.errors, old.functions, old.matrices}, builder_(new_),
        registers_(builder_, machine.vectorRegisters()), values_(old.size()), shadows_(old.size(), ir::none) {}

  ir::Region run() && {
    const std::vector<Value> live = liveNodes(old_);
    if (kernel_.sites.size() == 1)
      for (const Value value : live)
        noteSynchronisation(old_[value]);
    for (const Value value : live)
      copy(value);
    return std::move(new_);
  }

private:
  /// Most kernels only meet at barriers, and need no record of who has read whose flag.
  void noteSynchronisation(const Node& node) {
    const bool reads = node.op == Op::Load || node.op == Op::Atomic;
    const Atomicity atomicity = reads ? atomicityOf(node) : Atomicity::Plain;
    const bool seesOtherUnits = (node.op == Op::Load && node.as<Access>().scope >= ir::Scope::Device) ||
                                (node.op == Op::Fence && node.as<ir::Fence>().invalidates && isDeviceWide(node)) ||
                                node.op == Op::Exit;
    kernel_.synchronisesWorkgroups |= seesOtherUnits;
    kernel_.synchronises |=
        seesOtherUnits || (atomicity != Atomicity::Plain && (node.op == Op::Load || facts_[node.address].resultIsUsed));
  }

  Atomicity atomicityOf(const Node& node) {
    const AccessFacts& facts = facts_[node.address];
    if (node.op == Op::Atomic)
      return facts.polls || isCompareSwap(node) ? Atomicity::Polling : Atomicity::Modify;
    const auto access = node.as<Access>(); // LDS has no cache, so there its scope tells nothing.
    if ((access.space != Space::Lds && access.scope != ir::Scope::Wave) || facts.seedsSwap)
      return Atomicity::Coherent;
    return facts.polls && node.op == Op::Load ? Atomicity::Polling : Atomicity::Plain;
  }

  void copy(Value value) {
    const Node& old = old_[value];
    Node node = old;
    ir::Operands shadows;
    for (Value& operand : node.operands) {
      shadows.push_back(shadows_[operand]);
      operand = values_[operand];
    }
    builder_.block = node.block;
    builder_.address = node.address;

    if (isAccess(node.op))
      return copyAccess(value, node, shadows);
    if (isPinned(node.op))
      probeEffect(node, shadows);
    values_[value] = builder_.add(node);
    if (tracksValues_)
      shadows_[value] = shadowOfCopy(old, node, shadows, values_[value]);
  }

  Value shadowOfCopy(const Node& old, const Node& node, const ir::Operands& shadows, Value copy) {
    if (node.op == Op::GetRegister)
      return registers_.get(node);
    if (isPinned(node.op) || shadows.empty() || shadows[0] == ir::none)
      return node.type == Type::None ? ir::none : builder_.constant(node.type, 0);
    if (node.op == Op::Part) {
      const Value part = builder_.add(Op::Part, Type::B32, shadows, node.immediate);
      return old_[old[0]].op == Op::Matrix ? allBitsIf(builder_, Type::B32, isAnySet(builder_, part)) : part;
    }
    const Value shadow = shadowOf(builder_, node, shadows);
    if (!isFloat(node.op) && !isBetween(node.op, Op::PopCount, Op::TrailingZeros))
      return shadow;
    return builder_.binary(Op::And, shadow, builder_.constant(node.type, builder_.possibleBits(copy)));
  }

  void probeEffect(const Node& node, const ir::Operands& shadows) {
    switch (node.op) {
    case Op::SetRegister:
      if (!tracksValues_)
        return;
      if (node.as<ir::Register>().file == ir::Register::File::Scalar &&
          node.as<ir::Register>().number == ir::Register::Exec)
        probe(ProbeKind::UndefinedExec, {shadows[0]});
      return registers_.set(node, shadows[0]);
    case Op::Exit:
      waitFor({.counters = ~0U}); // As every function does at its start.
      [[fallthrough]];
    case Op::Branch:
      if (tracksValues_)
        probe(ProbeKind::UndefinedBranch, {allBitsIf(builder_, new_.maskType(), isAnySet(builder_, shadows[0]))});
      return;
    case Op::Wait:
      if (const auto wait = node.as<ir::WaitCount>();
          !kernel_.needsWriteBack && wait.outstanding == 0 && (wait.counters & bitOf(Counter::Store)) != 0)
        fence(ProbeKind::Release);
      return waitFor(node.as<ir::WaitCount>());
    case Op::Fence:
      if (node.as<ir::Fence>().writesBack && isDeviceWide(node) && kernel_.needsWriteBack)
        fence(ProbeKind::Release);
      if (node.as<ir::Fence>().invalidates && isDeviceWide(node))
        fence(ProbeKind::Acquire);
      if (machine_.target->generation == target::Generation::Gfx9)
        issue(node, Counter::Load);
      return;
    default:
      return;
    }
  }

  void copyAccess(Value value, const Node& node, const ir::Operands& shadows) {
    const AccessFacts facts = facts_[node.address];
    const auto access = node.as<Access>();
    const bool watched = !(node.op == Op::Load && facts.readsArguments) &&
                         (tracksValues_ || tracksOrder_ || (kernel_.transfersToLds && access.space != Space::Global));
    if (access.counter != Counter::Lds && access.counter != Counter::Scalar)
      issue(node, access.counter);
    if (tracksValues_)
      probe(ProbeKind::UndefinedAddress,
            {builder_.add(Op::Ballot, new_.maskType(),
                          {isAnySet(builder_, shadows[ir::AccessIndex]), node[ir::AccessMask]})},
            std::to_underlying(access.space));
    if (node.op == Op::Atomic && access.counter >= Counter::Async)
      waitFor({.counters = bitOf(access.counter)}); // It arrives once the transfers before it are complete.

    Value seen = ir::none;
    if (watched && node.op != Op::Load)
      seen = probeAccess(node.op == Op::Store ? ProbeKind::Store : ProbeKind::Atomic, node, shadows);
    values_[value] = builder_.add(node);
    if (watched && node.op == Op::Load)
      seen = probeAccess(ProbeKind::Load, node, shadows);
    if (node.op == Op::Atomic && facts.resultIsUsed && tracksOrder_ && kernel_.synchronises)
      probeAccess(ProbeKind::Returned, node, shadows);

    const auto part = [&](unsigned dword) { return builder_.add(Op::Part, Type::B32, {seen}, dword); };
    if (tracksValues_ && node.op == Op::Atomic)
      seen = node.type == Type::B64 ? builder_.add(Op::Pack, Type::B64, {part(0), part(1)}) : part(0);
    shadows_[value] = seen;
  }

  Value probeAccess(ProbeKind kind, const Node& node, const ir::Operands& shadows) {
    const auto access = node.as<Access>();
    ir::Operands operands{node[ir::AccessMask], builder_.constant(Type::B64, node.immediate), node[ir::AccessIndex],
                          node[ir::AccessRoom]};
    if (kind == ProbeKind::Store) {
      for (unsigned dword = 0; dword < access.dwords(); ++dword)
        operands.push_back(node[ir::AccessData + dword]);
      for (unsigned dword = 0; tracksValues_ && dword < access.dwords(); ++dword)
        operands.push_back(shadows[ir::AccessData + dword]);
    } else if (kind == ProbeKind::Atomic && tracksValues_) {
      operands.push_back(isAnySet(builder_, shadows[ir::AccessData]));
    }
    // The results must vary just when those of the access do.
    if (kind == ProbeKind::Atomic || access.space == Space::Scratch || access.space == Space::Flat)
      operands.push_back(builder_.add(Op::LaneId, Type::B32));

    const bool gives = tracksValues_ && (kind == ProbeKind::Load || kind == ProbeKind::Atomic);
    const AccessFacts facts = facts_[node.address];
    const AccessDetail detail{siteOf(node.address), atomicityOf(node), facts.computedDwords, facts.setsBitFields};
    return probe(kind, std::move(operands), std::bit_cast<uint32_t>(detail), gives ? access.dwords() : 0);
  }

  uint16_t siteOf(uint32_t address) {
    std::vector<uint32_t>& sites = kernel_.sites;
    if (sites.back() != address && sites.size() < sites.capacity())
      sites.push_back(address);
    return sites.back() == address ? sites.size() - 1 : 0;
  }

  void fence(ProbeKind kind) {
    if (tracksOrder_ && kernel_.synchronisesWorkgroups)
      probe(kind, {everyLane()});
  }

  /// An instruction counts once, however many accesses it makes. One that is reached in two modes is in two blocks.
  void issue(const Node& node, Counter counter) {
    if (const std::pair place(node.block, node.address);
        kernel_.transfersToLds && std::exchange(lastIssued_, place) != place)
      probe(ProbeKind::Issue, {everyLane()}, std::to_underlying(counter));
  }

  void waitFor(ir::WaitCount wait) {
    if (kernel_.transfersToLds && (wait.counters & ~(bitOf(Counter::Lds) | bitOf(Counter::Scalar))) != 0)
      probe(ProbeKind::Wait, {everyLane(), builder_.constant(Type::B64, immediateOf(wait))});
  }

  Value everyLane() { return builder_.constant(new_.maskType(), ~0ULL); }

  Value probe(ProbeKind kind, ir::Operands operands, uint32_t detail = 0, unsigned results = 0) {
    return builder_.add(Op::Probe, Type::None, std::move(operands),
                        immediateOf(ir::Probe{static_cast<uint16_t>(results), std::to_underlying(kind), detail}));
  }

  const ir::Region& old_;
  const lift::Machine& machine_;
  KernelTraits& kernel_;
  const bool tracksValues_, tracksOrder_;
  std::unordered_map<uint32_t, AccessFacts> facts_;
  ir::Region new_;
  ir::Builder builder_;
  ShadowRegisters registers_;
  /// For each old value. The shadow of a load is its probe, or none if all that it reads is defined.
  std::vector<Value> values_, shadows_;
  std::pair<ir::BlockId, uint32_t> lastIssued_;
};

} // namespace

KernelTraits traitsFor(const target::Target& target, ToolSet tools) {
  // The targets whose L2 cache is in several parts are also the first on which a store names its scope.
  const bool splitCache = target.matrixUnit == target::MatrixUnit::Cdna3 ||
                          target.matrixUnit == target::MatrixUnit::Cdna4 ||
                          target.matrixUnit == target::MatrixUnit::Cdna5;
  KernelTraits traits{.tools = tools,
                      .storesMayBeAtomic = !splitCache && target.generation < target::Generation::Gfx12,
                      .needsWriteBack = splitCache};
  traits.sites.reserve(1 << AccessDetail::siteBits);
  traits.sites.push_back(0);
  return traits;
}

ir::Region instrument(ir::Region lifted, const lift::Machine& machine, KernelTraits& kernel) {
  if (kernel.tools.has(Tool::Wait))
    for (const Node& node : lifted.nodes)
      if (isTransferToLds(node))
        kernel.transfersToLds = true;
  if (!kernel.tools.has(Tool::Init) && !kernel.tools.has(Tool::Race) && !kernel.transfersToLds)
    return lifted;
  return Instrumenter(lifted, machine, kernel).run();
}

} // namespace drywave::check

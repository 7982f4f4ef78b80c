#include "instruction_counter.h"

#include "engine/core/call.h"
#include "isa/decoder.h"

namespace drywave::ptx {
namespace {

/// Adds up what the probes carry. It keeps nothing else, so one class serves for a launch, a workgroup and a wave.
class Tally : public device::LaunchObserver, public device::WorkgroupObserver, public engine::Observer {
public:
  explicit Tally(uint64_t& count) : count_(count) {}

  std::unique_ptr<WorkgroupObserver> watchWorkgroups() override { return std::make_unique<Tally>(count_); }
  void start(uint64_t) override {}
  engine::Observer& startWave(unsigned) override { return *this; }
  void pause(std::span<const std::unique_ptr<device::WaveSlot>>) override {}
  void finish() override {}
  void probe(const engine::Wave&, const engine::Call& call) noexcept override {
    count_ += call.node->as<ir::Probe>().detail;
  }
  Verdict judge(const engine::Wave&, const engine::Call&, const engine::Stop&, unsigned) noexcept override {
    return Verdict::AsUsual;
  }

private:
  uint64_t& count_;
};

/// Ends each block with a probe that carries its length.
class BlockCounter : public device::KernelObserver {
public:
  BlockCounter(const object::CodeObject& code, const lift::Machine& machine, uint64_t& count)
      : code_(code), decoder_(*machine.target, machine.descriptor.waveSize), count_(count) {}

  ir::Region instrument(ir::Region region) override {
    for (ir::Value value = 0, end = region.size(); value < end; ++value) {
      const ir::Node last = region[value];
      if (!isTerminator(last.op) || last.block == 0) // The first block holds no instruction.
        continue;
      const ir::Probe probe{.detail = lengthOf(region.blocks[last.block].address, last.address)};
      region.nodes[value] = {
          .op = ir::Op::Constant, .type = region.maskType(), .immediate = allOnes(region.maskType())};
      region.append({.op = ir::Op::Probe,
                     .block = last.block,
                     .address = last.address,
                     .immediate = immediateOf(probe),
                     .operands = {value}});
      region.append(last);
    }
    return region;
  }

  bool wantsExactBounds() const override { return false; }
  std::unique_ptr<device::LaunchObserver> watch(const device::Dispatch&) override {
    return std::make_unique<Tally>(count_);
  }

private:
  /// A block runs on through a jump to where nothing else leads.
  uint32_t lengthOf(uint64_t address, uint64_t last) {
    uint32_t length = 1;
    for (; address != last; ++length) {
      const isa::Instruction instruction = decoder_.decode(code_.codeAt(address), address);
      address = instruction.next() +
                (instruction.mnemonic == "s_branch" ? 4 * static_cast<int16_t>(instruction.words[0]) : 0);
    }
    return length;
  }

  const object::CodeObject& code_;
  isa::Decoder decoder_;
  uint64_t& count_;
};

} // namespace

std::unique_ptr<device::KernelObserver> InstructionCounter::watch(const object::CodeObject& code, const object::Kernel&,
                                                                  const lift::Machine& machine) {
  return std::make_unique<BlockCounter>(code, machine, count_);
}

} // namespace drywave::ptx

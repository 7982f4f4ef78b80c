// Changes the machine code of a finished code object.
//
//   Rewriter rewriter(code, destination);
//   for (Function& function : rewriter.functions())
//     for (Site& site : function.sites())
//       if (site.instruction().mnemonic == "v_something") {
//         Patch& patch = site.replace();
//         patch.emit("v_mov_b32 {}, 0", patch.vgprs());
//       }
//   Bytes result = std::move(rewriter).finish();
//
// The old image stays at its addresses, so nothing that points at data has to be found. Its code becomes mere data, and
// all functions are laid out anew behind it. Whatever cannot be done safely is thrown as unsupported.
#pragma once

#include "object/code_object.h"
#include "rewrite/base/patch.h"
#include "support/error.h"

#include <deque>
#include <list>

namespace drywave::rewrite {

class Function;
class Group;
class Kernel;
class Rewriter;

/// One instruction of the original. If it is not replaced, it keeps its bits where the destination prints them alike,
/// and is otherwise assembled from its text, or refused.
class Site {
public:
  Site(Function& function, uint32_t index) : function_(&function), index_(index) {}

  Function& function() const { return *function_; }
  /// In the function's control flow.
  uint32_t index() const { return index_; }
  const isa::Step& step() const;
  const isa::Instruction& instruction() const { return step().instruction; }

  /// Each call starts a patch, which runs after the earlier ones of its kind. A branch to the instruction runs those
  /// before it, and a branch that it takes skips those after it.
  Patch& before() { return add(Patch::Place::Before); }
  Patch& after() { return add(Patch::Place::After); }
  /// With no lines, this removes the instruction. Branches, calls and s_getpc cannot be replaced.
  Patch& replace() { return add(Patch::Place::Instead); }

  /// Whether every lane that the wave started with is sure to be active.
  bool hasAllLanes() const;

  /// To be thrown: "kernel K: `INSTRUCTION` at ADDRESS: reason".
  Error refusal(std::string_view reason) const;

private:
  friend class Emitter;
  friend class Kernel;
  Patch& add(Patch::Place place);

  Function* function_;
  uint32_t index_;

  std::list<std::pair<Patch::Place, Patch>> patches_;
};

/// The code that is reached from a kernel's entry, or from an address that is called or taken. Code that two functions
/// reach without a call is in both. A kernel starts after the 256 bytes that stand in for kernarg preload.
class Function {
public:
  Function(Rewriter& rewriter, std::string name, uint64_t entry, unsigned waveSize, isa::ControlFlow flow);
  Function(const Function&) = delete;

  Rewriter& rewriter() const { return rewriter_; }
  const std::string& name() const { return name_; }
  uint64_t entry() const { return entry_; }
  unsigned waveSize() const { return waveSize_; }
  /// Null for a function that is called.
  Kernel* kernel() const { return kernel_; }
  Group& group() const { return *group_; }

  const isa::ControlFlow& flow() const { return flow_; }
  const isa::Liveness& liveness() const;
  /// In the order of the code, from the entry on.
  std::span<Site> sites() { return sites_; }
  /// By its index in `flow`.
  Site& siteOf(uint32_t step) { return sites_[positions_[step]]; }

private:
  friend class Rewriter;

  Rewriter& rewriter_;
  std::string name_;
  uint64_t entry_;
  unsigned waveSize_;
  isa::ControlFlow flow_;
  std::vector<Site> sites_;
  std::vector<uint32_t> positions_;
  Kernel* kernel_ = nullptr;
  Group* group_ = nullptr;
  mutable std::optional<isa::Liveness> liveness_;
};

/// What a wave may find in its first SGPRs, in their order.
enum class Initial : uint8_t {
  PrivateSegmentBuffer,
  DispatchPtr,
  QueuePtr,
  KernargPtr,
  DispatchId,
  FlatScratchInit,
  PrivateSegmentSize,
  PreloadedArguments,
  WorkgroupIdX,
  WorkgroupIdY,
  WorkgroupIdZ,
  WorkgroupInfo,
  ScratchWaveOffset,
};

/// Where a kernel with this descriptor finds the value. Empty if it does not get it.
isa::Registers placeOf(Initial value, const object::KernelDescriptor& descriptor, const target::Target& target);

class Kernel {
public:
  Kernel(const object::Kernel& original, Function& function);

  const object::Kernel& original() const { return *original_; }
  Function& function() const { return *function_; }

  /// The new descriptor, which the metadata follows. The entry is the rewriter's to set, and the counts of registers
  /// and user SGPRs grow by themselves. If initial SGPRs come or go, the others are moved to their old places.
  object::KernelDescriptor descriptor;
  /// The kernel gains no more VGPRs than leave room for a block of this size.
  uint32_t maxBlockThreads;

  /// Asks for an initial value, whether the original did or not, and has it in `registers` when the code starts.
  void receive(Initial value, isa::Registers registers);
  /// Runs once, with the initial SGPRs in their old places, before the first instruction.
  Patch& atEntry();

private:
  friend class Emitter;
  friend class Group;
  friend class Patch;

  /// What holds a value when the code starts.
  isa::RegisterSet initialRegisters() const;
  void growScratch(uint32_t bytes, const Site& asker);
  /// Completes the descriptor, and returns the lines that give the code the SGPRs which it expects.
  std::string settleInitialSgprs();

  const object::Kernel* original_;
  Function* function_;
  std::vector<std::pair<Initial, isa::Registers>> received_;
  bool setsUpScratch_ = false;
};

/// Kernels and the functions that they may reach. Since they share code, they agree on their spare registers.
class Group {
public:
  std::span<Kernel* const> kernels() const { return kernels_; }
  std::span<Function* const> functions() const { return functions_; }
  /// The s_endpgm of all its functions.
  std::vector<Site*> exits() const;

  /// Registers that no instruction and no temporary uses, from the entry to the end. Empty when there are none left, so
  /// it is best asked before patches take theirs.
  isa::Registers reserveSgprs(unsigned count) { return reserve(isa::Register{}, count); }
  isa::Registers reserveVgprs(unsigned count) { return reserve(isa::Vgpr0, count); }

  /// Bytes of each lane's scratch that the original does not use: returns their offset for
  /// scratch_* instructions, which are made to work. `asker` is blamed where that cannot be done.
  uint32_t reserveScratch(uint32_t bytes, const Site& asker);

private:
  friend class Emitter;
  friend class Function;
  friend class Kernel;
  friend class Patch;
  friend class Rewriter;

  void survey();
  /// Adds the first `count` aligned registers of a file that a wave may have, and that are not in `busy`.
  isa::Registers find(isa::Register file, unsigned count, const isa::RegisterSet& busy);
  unsigned vgprsOf(const Kernel& kernel) const;
  unsigned accVgprsOf(const Kernel& kernel) const;
  unsigned ceilingOf(isa::Register file) const;
  isa::Registers reserve(isa::Register file, unsigned count);
  uint32_t spillArea(uint32_t bytes, const Site& asker);

  std::vector<Kernel*> kernels_;
  std::vector<Function*> functions_;
  isa::RegisterSet named_; ///< By the original.
  isa::RegisterSet reserved_, added_;
  const Site* scratchAsker_ = nullptr; ///< Null while no scratch is added.
  uint32_t scratchEnd_ = 0;
  std::optional<uint32_t> spillOffset_;
};

class Rewriter {
public:
  /// `code` must outlive the rewriter. `destination` must have the encodings of the code's generation.
  Rewriter(const object::CodeObject& code, const target::TargetId& destination);
  Rewriter(const Rewriter&) = delete;
  ~Rewriter();

  const object::CodeObject& code() const { return code_; }
  const target::Target& source() const { return *code_.target().target; }
  const target::Target& destination() const { return *destination_.target; }

  std::deque<Function>& functions() { return functions_; }
  std::deque<Kernel>& kernels() { return kernels_; }
  std::deque<Group>& groups() { return groups_; }

  /// Adds a variable that the runtime finds by name, and returns its address for `Patch::loadAddress`. It starts with
  /// `contents`; the zeros after them take no room in the file.
  uint64_t addGlobal(std::string_view name, uint64_t bytes, ByteView contents = {});
  /// Adds the code and variables of another object for the destination, but not its kernels. Returns what to add to its
  /// addresses.
  uint64_t addImage(const object::CodeObject& other);

  /// The new code object. It has no debugging information, which would describe the old code.
  Bytes finish() &&;

private:
  friend class Emitter;
  struct Parts;

  Function& add(std::string name, uint64_t entry, unsigned waveSize);
  void addCallable(uint64_t entry, unsigned waveSize);
  /// Of the functions from this index on, and so on.
  void findCallees(size_t first);
  void formGroups();

  const object::CodeObject& code_;
  target::TargetId destination_;
  std::deque<Function> functions_;
  std::deque<Kernel> kernels_;
  std::deque<Group> groups_;
  std::unique_ptr<Parts> parts_;
};

} // namespace drywave::rewrite

// Code that asks where it is gets the old answer: each s_getpc is replaced by the making of its old result, so whatever
// is added to that still leads to the same data. Where the sum is the address of code, the new address is put over it.
#include "rewrite/base/emitter.h"

#include "isa/decoder.h"
#include "object/descriptor.h"
#include "support/bits.h"
#include "support/text.h"

namespace drywave::rewrite {

using isa::Transfer;
using Label = Listing::Label;
using Place = Patch::Place;

class Emitter::FunctionEmitter {
public:
  FunctionEmitter(Emitter& emitter, const Placed& placed)
      : emitter_(emitter), listing_(emitter.listing_), placed_(placed), function_(*placed.function),
        rewriter_(function_.rewriter()) {
    if (&rewriter_.source().hardware() != &rewriter_.destination().hardware())
      decoder_.emplace(rewriter_.destination().hardware(), function_.waveSize());
    for (const Site& site : function_.sites())
      labels_[site.instruction().address] = listing_.newLabel();
  }

  void run() {
    const std::span<Site> sites = function_.sites();
    emitEntry(sites.front());
    for (size_t index = 0; index < sites.size(); ++index)
      emit(sites[index], index + 1 < sites.size() ? &sites[index + 1] : nullptr);
    if (unreachable_) {
      listing_.place(*unreachable_);
      listing_.add(sites.back(), "s_trap 2");
    }
    listing_.place(placed_.end);
  }

private:
  void emitEntry(const Site& first) {
    Kernel* kernel = function_.kernel();
    if (kernel == nullptr) {
      listing_.place(placed_.start);
      listing_.place(placed_.entry);
      return;
    }
    const std::string moves = kernel->settleInitialSgprs();
    listing_.alignKernel();
    listing_.place(placed_.start);
    listing_.copy(rewriter_.code()
                      .codeAt(kernel->original().descriptor.entry)
                      .first(fallbackBytes(kernel->descriptor, rewriter_.destination())));
    listing_.place(placed_.entry);
    for (const std::string& line : split(moves, '\n'))
      if (!line.empty())
        listing_.add(first, line);
    emitPatches(first, Place::Entry);
  }

  /// Compilers end what cannot be reached with nothing at all.
  Label labelOf(uint64_t address) {
    if (const auto found = labels_.find(address); found != labels_.end())
      return found->second;
    if (!unreachable_)
      unreachable_ = listing_.newLabel();
    return *unreachable_;
  }

  void emit(const Site& site, const Site* next) {
    const isa::Step& step = site.step();
    const uint64_t address = step.instruction.address;
    listing_.place(labels_[address]);
    if (const auto named = emitter_.named_.find(address); named != emitter_.named_.end() && named->second == 0)
      named->second = labels_[address];
    emitPatches(site, Place::Before);
    if (!emitPatches(site, Place::Instead))
      emitInstruction(site, next);
    if (step.transfer == Transfer::Jump || step.transfer == Transfer::End)
      return;
    emitPatches(site, Place::After);
    if (next == nullptr || next->instruction().address != step.instruction.next())
      listing_.addBranch(site, "s_branch", labelOf(step.instruction.next()));
  }

  void emitInstruction(const Site& site, const Site* next) {
    const isa::Step& step = site.step();
    const isa::Instruction& instruction = step.instruction;
    const bool holdsDistance = isa::relativeTargetOf(instruction).has_value();
    if (step.transfer == Transfer::Jump && step.target)
      listing_.addBranch(site, "s_branch", labelOf(*step.target));
    else if (holdsDistance)
      listing_.copy(site, step.transfer == Transfer::Call ? emitter_.callees_.at(*step.target) : labelOf(*step.target));
    else if (instruction.text.contains("MSG_DEALLOC_VGPRS") &&
             (!site.patches_.empty() || (next != nullptr && !next->patches_.empty())))
      listing_.omit(site);
    else if (!decoder_ || readsAlike(instruction))
      listing_.copy(site);
    else
      listing_.add(site, instruction.text);
  }

  bool readsAlike(const isa::Instruction& instruction) {
    const auto there = decoder_->tryDecode(rewriter_.code().codeAt(instruction.address), instruction.address);
    return there && there->text == instruction.text;
  }

  /// False if there are none.
  bool emitPatches(const Site& site, Place place) {
    bool found = false;
    for (const auto& [where, patch] : site.patches_) {
      if (where == place) {
        emitLines(site, emitter_.lines_.at(&patch));
        found = true;
      }
    }
    if (found && place == Place::Instead)
      listing_.omit(site);
    return found;
  }

  void emitLines(const Site& site, const Lines& lines) {
    std::map<std::string_view, Label> local;
    for (const Patch::Line& line : lines)
      if (line.text.ends_with(':'))
        local[std::string_view(line.text).substr(0, line.text.size() - 1)] = listing_.newLabel();
    for (const Patch::Line& line : lines) {
      const std::string_view text = line.text;
      const size_t space = text.rfind(' ');
      if (!line.pair.empty())
        emitAddress(site, line);
      else if (text.ends_with(':'))
        listing_.place(local.at(text.substr(0, text.size() - 1)));
      else if (const auto target = local.find(text.substr(space + 1)); target != local.end())
        listing_.addBranch(site, text.substr(0, space), target->second);
      else
        listing_.add(site, text);
    }
  }

  void emitAddress(const Site& site, const Patch::Line& line) {
    const auto callee = emitter_.callees_.find(line.address);
    if (!line.isCode)
      listing_.addAddress(site, line.pair, line.address);
    else
      listing_.addAddress(site, line.pair, 0,
                          callee != emitter_.callees_.end() ? callee->second : labelOf(line.address));
  }

  Emitter& emitter_;
  Listing& listing_;
  const Placed& placed_;
  Function& function_;
  const Rewriter& rewriter_;
  std::optional<isa::Decoder> decoder_; ///< For the destination, if that is another target.
  std::unordered_map<uint64_t, Label> labels_;
  std::optional<Label> unreachable_;
};

Emitter::Emitter(Rewriter& rewriter)
    : rewriter_(rewriter), parts_(*rewriter.parts_),
      listing_(rewriter.destination(), parts_.elf.nextAddress(), [](const Site& site, const isa::Effects& effects) {
        for (const isa::Use& use : effects.uses)
          site.function().group().added_.add(use.registers);
      }) {}

Bytes Emitter::run() {
  for (Function& function : rewriter_.functions()) {
    redirectAddresses(function);
    finishPatches(function);
    placed_.push_back({&function, listing_.newLabel(), listing_.newLabel(), listing_.newLabel()});
    if (function.kernel() == nullptr)
      callees_[function.entry()] = placed_.back().entry;
  }
  for (Group& group : rewriter_.groups())
    growScratch(group);
  for (const object::Symbol& symbol : rewriter_.code().symbols())
    named_[symbol.address] = 0;
  for (const Placed& placed : placed_)
    FunctionEmitter(*this, placed).run();

  Bytes text = repair(listing_, placed_, rewriter_.destination());
  std::vector<object::Kernel> kernels;
  for (const Placed& placed : placed_)
    if (placed.function->kernel() != nullptr)
      kernels.push_back(describe(placed));
  parts_.elf.replaceCode(std::move(text), moves());
  return std::move(parts_.elf).finish(kernels);
}

void Emitter::redirectAddresses(Function& function) {
  for (const TakenAddress& taken : parts_.taken.at(&function)) {
    const auto prepend = [&](uint32_t step, Place place) -> Patch& {
      Site& site = function.siteOf(step);
      return site.patches_.emplace_front(place, Patch(site, place)).second;
    };
    prepend(taken.first, Place::Instead).loadAddress(taken.pair, function.flow()[taken.first].instruction.next());
    if (taken.isCode) {
      Patch& patch = prepend(taken.last, Place::After);
      patch.loadAddress(taken.pair, taken.address);
      patch.lines_.back().isCode = true;
    }
  }
}

void Emitter::finishPatches(Function& function) {
  for (Site& site : function.sites())
    for (auto& [place, patch] : site.patches_)
      if (!lines_.contains(&patch))
        lines_[&patch] = std::move(patch).finish();
}

void Emitter::growScratch(Group& group) {
  if (group.scratchAsker_ == nullptr)
    return;
  for (Kernel* kernel : group.kernels()) {
    kernel->growScratch(group.scratchEnd_, *group.scratchAsker_);
    finishPatches(kernel->function());
  }
}

object::Kernel Emitter::describe(const Placed& placed) const {
  const Kernel& kernel = *placed.function->kernel();
  const Group& group = placed.function->group();
  const target::Target& target = rewriter_.destination();
  const bool isUnified = target.has(target::Feature::UnifiedVgprFile);
  object::Kernel result = kernel.original();
  result.maxBlockThreads = kernel.maxBlockThreads;

  object::KernelDescriptor& descriptor = result.descriptor = kernel.descriptor;
  descriptor.entry = listing_.addressOf(placed.start);
  descriptor.vgprs = group.vgprsOf(kernel);
  descriptor.accVgprs = group.accVgprsOf(kernel);
  descriptor.sgprs =
      std::max(std::min(group.named_.extentIn(allSgprs), descriptor.sgprs), group.added_.extentIn(allSgprs));

  const unsigned vgprs = std::min((group.named_ | group.added_).extentIn(allVgprs), descriptor.vgprs);
  result.sgprsUsed = std::max(result.sgprsUsed, descriptor.sgprs + object::extraSgprs(target));
  result.accVgprsUsed = std::max(result.accVgprsUsed, descriptor.accVgprs);
  result.vgprsUsed = std::max<unsigned>(result.vgprsUsed, isUnified && descriptor.accVgprs != 0
                                                              ? roundUp(descriptor.vgprs, 4) + descriptor.accVgprs
                                                              : std::max(vgprs, descriptor.accVgprs));
  return result;
}

ElfEditor::Moves Emitter::moves() const {
  ElfEditor::Moves moves;
  for (const Placed& placed : placed_) {
    const Function& function = *placed.function;
    const uint64_t old =
        function.kernel() != nullptr ? function.kernel()->original().descriptor.entry : function.entry();
    const uint64_t start = listing_.addressOf(placed.start);
    moves.try_emplace(old, start, listing_.addressOf(placed.end) - start, function.name());
  }
  for (const auto& [old, label] : named_)
    if (label != 0)
      moves.try_emplace(old, listing_.addressOf(label));
  return moves;
}

} // namespace drywave::rewrite

// Finds the functions of a code object, and which of them belong together.
#include "rewrite/base/rewriter.h"

#include "isa/decoder.h"
#include "object/functions.h"
#include "rewrite/base/emitter.h"
#include "rewrite/base/parts.h"

#include <numeric>

namespace drywave::rewrite {
namespace {

using isa::Step;
using isa::Transfer;

/// Assembly may run on from one function into the next. A compiler's function does so only where it cannot be reached.
isa::ControlFlow flowFrom(const object::CodeObject& code, uint64_t entry, unsigned waveSize) {
  const isa::Code bytes{&code.target()->hardware(), waveSize, [&](uint64_t address) { return code.codeAt(address); }};
  for (uint64_t last = entry;;) {
    const object::Symbol* symbol = code.functionAt(last);
    const uint64_t end = symbol != nullptr ? symbol->address + symbol->size : last + code.codeAt(last).size();
    isa::ControlFlow flow(bytes, entry, end);
    const object::Symbol* next = code.functionAt(end);
    const auto runsOn = [&](const Step& step) {
      if (step.transfer == Transfer::Call || step.transfer == Transfer::End)
        return false;
      return step.target == end || (step.transfer != Transfer::Jump && step.instruction.next() == end);
    };
    if (next == nullptr || end == last || code.findKernel(next->name) != nullptr ||
        std::ranges::none_of(flow.steps(), runsOn))
      return flow;
    last = end;
  }
}

std::string nameAt(const object::CodeObject& code, uint64_t address) {
  const object::Symbol* symbol = code.functionAt(address);
  if (symbol != nullptr && symbol->address == address)
    return std::string(symbol->name);
  return fmt::format("{}.{:x}", symbol != nullptr ? symbol->name : "code", address);
}

void refuseWhatCannotMove(Function& function) {
  const isa::ControlFlow& flow = function.flow();
  const object::CodeObject& code = function.rewriter().code();
  for (const uint64_t gap : flow.gaps()) {
    try {
      isa::Decoder(code.target()->hardware(), function.waveSize()).decode(code.codeAt(gap), gap);
    } catch (const Error& error) {
      throw unsupported("{}: {}", object::demangle(function.name()), error.what());
    }
  }
  const Site* previous = nullptr;
  for (const Site& site : function.sites()) {
    const Step& step = site.step();
    const bool isRelative = step.transfer == Transfer::Branch || step.instruction.mnemonic.starts_with("s_add_pc");
    if (isRelative && !step.target)
      throw site.refusal("only a run decides how far it goes, so the code cannot be moved");
    if (previous != nullptr && previous->instruction().address == step.instruction.address)
      throw site.refusal("it is reached with two settings of the VGPR banks");
    if (step.vgprMsbs != 0 && (step.isIndirect() || step.transfer == Transfer::Call))
      throw site.refusal("it leaves its function with the VGPR banks switched");
    previous = &site;
  }
}

} // namespace

const isa::Step& Site::step() const { return function_->flow()[index_]; }
bool Site::hasAllLanes() const { return function_->liveness().hasAllLanes(index_); }

Error Site::refusal(std::string_view reason) const {
  const bool isKernel = function_->rewriter().code().findKernel(function_->name()) != nullptr;
  return unsupported("{} {}: `{}` at {:#x}: {}", isKernel ? "kernel" : "function", object::demangle(function_->name()),
                     instruction().text, instruction().address, reason);
}

Patch& Site::add(Patch::Place place) {
  if (place == Patch::Place::Instead && (step().transfer != Transfer::None || readsProgramCounter(instruction())))
    throw refusal("it cannot be replaced");
  return patches_.emplace_back(place, Patch(*this, place)).second;
}

Function::Function(Rewriter& rewriter, std::string name, uint64_t entry, unsigned waveSize, isa::ControlFlow flow)
    : rewriter_(rewriter), name_(std::move(name)), entry_(entry), waveSize_(waveSize), flow_(std::move(flow)),
      positions_(flow_.size()) {
  std::vector<uint32_t> order(flow_.size());
  std::iota(order.begin(), order.end(), 0);
  // What lies before the entry wraps round, and so comes last.
  std::ranges::sort(order, {}, [&](uint32_t index) { return flow_[index].instruction.address - entry; });
  sites_.reserve(order.size());
  for (const uint32_t index : order) {
    positions_[index] = sites_.size();
    sites_.emplace_back(*this, index);
  }
}

const isa::Liveness& Function::liveness() const {
  if (!liveness_)
    liveness_.emplace(flow_, rewriter_.source(), waveSize_, kernel_ != nullptr, group_->named_);
  return *liveness_;
}

Rewriter::Rewriter(const object::CodeObject& code, const target::TargetId& destination)
    : code_(code), destination_(destination), parts_(new Parts{ElfEditor(code, destination)}) {
  if (destination->generation != code.target()->generation)
    throw unsupported("the instructions of {} cannot be kept for {}", code.target()->name, destination->name);
  for (const object::Kernel& kernel : code.kernels()) {
    const uint64_t entry = kernel.descriptor.entry + fallbackBytes(kernel.descriptor, source());
    Function& function = add(kernel.name, entry, kernel.descriptor.waveSize);
    function.kernel_ = &kernels_.emplace_back(kernel, function);
  }
  findCallees(0);

  // What no kernel is known to call may still be reached through a pointer.
  const size_t reached = functions_.size();
  unsigned waveSize = source().defaultWaveSize();
  for (const object::Function& function : object::functionsOf(code)) {
    waveSize = function.waveSize;
    if (function.kernel == nullptr)
      addCallable(function.address, waveSize);
  }
  for (const uint64_t address : parts_->elf.relocatedAddresses()) {
    const auto startsThere = [&](const object::Kernel& kernel) { return kernel.descriptor.entry == address; };
    if (mayBeCode(code, address) && std::ranges::none_of(code.kernels(), startsThere))
      addCallable(address, waveSize);
  }
  findCallees(reached);
  formGroups();
}

Rewriter::~Rewriter() = default;

Function& Rewriter::add(std::string name, uint64_t entry, unsigned waveSize) {
  Function& function =
      functions_.emplace_back(*this, std::move(name), entry, waveSize, flowFrom(code_, entry, waveSize));
  refuseWhatCannotMove(function);
  parts_->taken[&function] = takenAddressesOf(function);
  return function;
}

void Rewriter::addCallable(uint64_t entry, unsigned waveSize) {
  if (Function*& function = parts_->callable[entry]; function == nullptr)
    function = &add(nameAt(code_, entry), entry, waveSize);
}

void Rewriter::findCallees(size_t first) {
  for (size_t index = first; index < functions_.size(); ++index) {
    const Function& function = functions_[index];
    const std::vector<Step>& steps = function.flow().steps();
    for (const Step& step : steps)
      if (step.transfer == Transfer::Call && step.target)
        addCallable(*step.target, function.waveSize());
    for (const TakenAddress& taken : parts_->taken[&function]) {
      const auto jumpsThere = [&](const Step& step) {
        return step.transfer == Transfer::Jump && step.target == taken.address;
      };
      if (taken.isCode && std::ranges::none_of(steps, jumpsThere))
        addCallable(taken.address, function.waveSize());
    }
  }
}

void Rewriter::formGroups() {
  std::map<const Function*, std::vector<Function*>> neighbours;
  const auto link = [&](Function& one, Function& other) {
    neighbours[&one].push_back(&other);
    neighbours[&other].push_back(&one);
  };
  Function* firstUnknown = nullptr; // It stands for all that call through pointers.
  for (Function& function : functions_) {
    for (const Step& step : function.flow().steps())
      if (step.transfer == Transfer::Call && step.target)
        link(function, *parts_->callable.at(*step.target));
    if (parts_->callable.empty() || std::ranges::none_of(function.flow().steps(), leadsAnywhere))
      continue;
    if (firstUnknown == nullptr) {
      firstUnknown = &function;
      for (const auto& [entry, callee] : parts_->callable)
        link(function, *callee);
    }
    link(function, *firstUnknown);
  }

  for (Function& first : functions_) {
    if (first.group_ != nullptr)
      continue;
    Group& group = groups_.emplace_back();
    for (std::vector pending{&first}; !pending.empty();) {
      Function* function = pending.back();
      pending.pop_back();
      if (std::exchange(function->group_, &group) != nullptr)
        continue;
      group.functions_.push_back(function);
      if (function->kernel_ != nullptr)
        group.kernels_.push_back(function->kernel_);
      std::ranges::copy(neighbours[function], std::back_inserter(pending));
    }
    group.survey();
  }
}

uint64_t Rewriter::addGlobal(std::string_view name, uint64_t bytes, ByteView contents) {
  return parts_->elf.addGlobal(name, bytes, contents);
}

uint64_t Rewriter::addImage(const object::CodeObject& other) { return parts_->elf.addImage(other); }

Bytes Rewriter::finish() && { return Emitter(*this).run(); }

} // namespace drywave::rewrite

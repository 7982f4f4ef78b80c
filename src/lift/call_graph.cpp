#include "lift/call_graph.h"

#include "lift/prologue.h"
#include "object/functions.h"

namespace drywave::lift {
namespace {

/// How many instructions the further copies of one function may add.
constexpr size_t copyBudget = 8'000;

std::vector<Place> sharedPlaces(const std::set<uint64_t>& addresses) {
  std::vector<Place> places;
  places.reserve(addresses.size());
  for (const uint64_t address : addresses)
    places.push_back({address});
  return places;
}

} // namespace

CallGraph::CallGraph(const object::CodeObject& code, const Machine& machine)
    : code_(code), machineCode_{machine.target, machine.descriptor.waveSize,
                                [&code](uint64_t address) { return code.codeAt(address); }},
      kernel_(entryOf(machine)) {
  reach(kernel_, {});
  while (!pending_.empty()) {
    const auto [entry, link] = pending_.back();
    pending_.pop_back();
    explore(entry, link);
  }
  for (const auto& [entry, function] : functions_)
    if (function.jumpsToPointer)
      pointerSites_.insert(function.returnSites.begin(), function.returnSites.end());
}

/// `link` is where its first caller leaves the return address.
void CallGraph::reach(uint64_t entry, isa::Registers link) {
  if (functions_.try_emplace(entry).second)
    pending_.emplace_back(entry, link);
}

/// Another kernel may have taken a function's address, and nothing records that. So a pointer may name any of them.
void CallGraph::reachPointedFunctions() {
  if (!pointed_.empty())
    return;
  for (const object::Function& function : object::functionsOf(code_)) {
    if (function.kernel == nullptr) {
      pointed_.insert(function.address);
      reach(function.address, isa::returnAddress);
    }
  }
}

void CallGraph::explore(uint64_t entry, isa::Registers link) {
  const object::Symbol* symbol = code_.functionAt(entry);
  const isa::ControlFlow flow(machineCode_, entry,
                              symbol ? std::optional(symbol->address + symbol->size) : std::nullopt);
  Function& function = functions_.at(entry);
  function.instructions = flow.size();
  for (const isa::Step& step : flow.steps()) {
    const bool calls = step.transfer == isa::Transfer::Call;
    if (!calls && step.transfer != isa::Transfer::Jump)
      continue;
    const bool returns = entry != kernel_ && (step.jumpsThrough(link) || step.jumpsThrough(isa::returnAddress));
    transfers_.try_emplace(step.instruction.address, Transfer{step.target, returns})
        .first->second.functions.push_back(entry);
    if (calls && step.target) {
      reach(*step.target, isa::Registers::of(step.instruction.operands[0], 64));
      function.callees.push_back(*step.target);
      functions_.at(*step.target).returnSites.insert(step.instruction.next());
    } else if (calls) {
      function.callsPointer = true;
      pointerSites_.insert(step.instruction.next());
      reachPointedFunctions();
    } else if (!step.target && !returns && entry != kernel_) {
      function.jumpsToPointer = true;
      reachPointedFunctions();
    }
  }
}

bool CallGraph::isCopied(uint64_t entry) {
  Function& function = functions_.at(entry);
  if (function.copied)
    return *function.copied;
  function.copied = false; // Which is the answer if a callee asks.
  if (function.callsPointer || function.jumpsToPointer)
    return false;
  for (const uint64_t callee : function.callees) {
    if (!isCopied(callee))
      return false;
    function.instructions += functions_.at(callee).instructions;
  }
  return *(function.copied = function.instructions * (function.returnSites.size() - 1) <= copyBudget);
}

std::set<uint64_t> CallGraph::returnSitesOf(const Transfer& transfer) {
  std::set<uint64_t> sites;
  for (const uint64_t entry : transfer.functions) {
    const std::set<uint64_t>& direct = functions_.at(entry).returnSites;
    if (!direct.empty() && !isCopied(entry))
      sites.insert(direct.begin(), direct.end());
    if (pointed_.contains(entry))
      sites.insert(pointerSites_.begin(), pointerSites_.end());
  }
  return sites;
}

uint32_t CallGraph::contextReturningTo(Place site) {
  const auto [found, isNew] = contexts_.try_emplace(site, returns_.size());
  if (isNew)
    returns_.push_back(site);
  return found->second;
}

std::vector<Place> CallGraph::targetsOf(const isa::Instruction& instruction, uint32_t context) {
  const auto found = transfers_.find(instruction.address);
  if (found == transfers_.end())
    return {};
  const Transfer& transfer = found->second;
  const bool calls = isa::transferOf(instruction) == isa::Transfer::Call;
  if (transfer.target && calls)
    return {{*transfer.target, isCopied(*transfer.target) ? contextReturningTo({instruction.next(), context}) : 0}};
  if (transfer.target)
    return {{*transfer.target, context}};
  if (context != 0)
    return {returns_[context]};

  if (calls ? pointed_.empty() : transfer.functions.front() == kernel_)
    throw at(instruction, unsupported("the targets of a {} cannot be listed", calls ? "call" : "jump"));
  std::set<uint64_t> addresses = calls ? std::set<uint64_t>() : returnSitesOf(transfer);
  if (!transfer.returns)
    addresses.insert(pointed_.begin(), pointed_.end());
  return sharedPlaces(addresses);
}

} // namespace drywave::lift

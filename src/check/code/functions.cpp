#include "check/code/functions.h"

#include "device/report_parts.h"

namespace drywave::check {

Functions::Functions(const object::CodeObject& code, const object::Function& root)
    : object_(code), root_(root),
      code_{&code.target()->hardware(), root.waveSize, [&code](uint64_t address) { return code.codeAt(address); }} {
  for (std::vector pending{root.address}; !pending.empty();) {
    const uint64_t entry = pending.back();
    pending.pop_back();
    const object::Symbol* symbol = code.functionAt(entry);
    const auto end = symbol != nullptr ? symbol->address + symbol->size : entry + code.codeAt(entry).size();
    if (const auto [place, isNew] = flows_.try_emplace(entry, code_, entry, end); isNew)
      for (const isa::Step& step : place->second.steps())
        if (step.transfer == isa::Transfer::Call && step.target)
          pending.push_back(*step.target);
  }
}

Finding Functions::newFinding(Tool tool, std::string_view kind, std::string summary) const {
  return {.tool = tool,
          .kind = std::string(kind),
          .summary = std::move(summary),
          .kernel = std::string(root_.name),
          .target = object_.target().str()};
}

Site Functions::siteOf(const isa::Step& step, std::string role) const {
  return {.role = std::move(role),
          .address = step.instruction.address,
          .instruction = step.instruction.text,
          .source = device::sourceAt(object_, step.instruction.address)};
}

} // namespace drywave::check

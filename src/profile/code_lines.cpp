#include "profile/code_lines.h"

#include "device/report_parts.h"
#include "isa/decoder.h"
#include "object/functions.h"
#include "support/hash.h"

namespace drywave::profile {

CodeLines::CodeLines(const object::CodeObject& code) : hash_(hashOf(code.bytes())) {
  for (const object::Function& function : functionsOf(code)) {
    if (code.sourceLines(function.address).empty())
      continue;
    isa::Decoder decoder(code.target()->hardware(), function.waveSize);
    Line latest;
    for (size_t offset = 0; offset < function.usedBytes();) {
      const uint64_t address = function.address + offset;
      const std::optional<isa::Instruction> instruction = decoder.tryDecode(function.code.subspan(offset), address);
      offset += instruction ? instruction->size : 4;

      const std::vector<object::SourceLine> source = code.sourceLines(address);
      Entry& entry = entries_[address];
      for (const object::SourceLine& line : source)
        if (line.line != 0 && !device::isLibraryHeader(line))
          entry.covered.push_back({line.file, line.line});
      // An instruction that the compiler merged from several lines has none, and goes with the one before it.
      if (const object::SourceLine* line = device::userLineOf(source); line != nullptr && line->line != 0)
        latest = {line->file, line->line};
      entry.toBlame = latest;
    }
  }
}

Line CodeLines::lineToBlame(uint64_t address) const {
  const auto found = entries_.find(address);
  return found != entries_.end() ? found->second.toBlame : Line{};
}

void CodeLines::addCoverage(const std::map<uint64_t, uint64_t>& threadsByAddress,
                            std::map<Line, uint64_t>& coverage) const {
  std::map<Line, uint64_t> own;
  for (const auto& [address, entry] : entries_) {
    const auto found = threadsByAddress.find(address);
    for (const Line& line : entry.covered)
      own[line] = std::max(own[line], found != threadsByAddress.end() ? found->second : 0);
  }
  for (const auto& [line, threads] : own)
    coverage[line] += threads;
}

} // namespace drywave::profile

#include "object/functions.h"

#include <algorithm>
#include <unordered_set>

namespace drywave::object {
namespace {

/// To the end of the symbol that holds `address`, or of the segment when there is none.
ByteView codeFrom(const CodeObject& code, uint64_t address) {
  const ByteView rest = code.codeAt(address);
  const Symbol* symbol = code.functionAt(address);
  return symbol != nullptr ? rest.first(std::min(symbol->address + symbol->size - address, rest.size())) : rest;
}

} // namespace

std::vector<Function> functionsOf(const CodeObject& code) {
  std::vector<Function> functions;
  std::unordered_set<uint64_t> listed;
  for (const Kernel& kernel : code.kernels()) {
    const uint64_t entry = kernel.descriptor.entry;
    functions.push_back({kernel.name, entry, codeFrom(code, entry), kernel.descriptor.waveSize, &kernel});
    listed.insert(entry);
  }
  // Only kernels state a wave size, and the functions that they call share it.
  const unsigned waveSize = functions.empty() ? code.target()->defaultWaveSize() : functions.front().waveSize;
  for (const Symbol& symbol : code.symbols())
    if (symbol.function && listed.insert(symbol.address).second)
      functions.push_back({symbol.name, symbol.address, codeFrom(code, symbol.address), waveSize});
  return functions;
}

} // namespace drywave::object

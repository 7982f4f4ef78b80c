#include "object/symbol_table.h"

#include "support/error.h"

#include <algorithm>
#include <unordered_set>

namespace drywave::object {
namespace {

struct Definition {
  Symbol symbol;
  uint64_t sectionEnd = 0;
  bool local = false;
};

/// The full table, or the exported symbols of a stripped file.
const Elf64_Shdr* findTable(const ElfFile& elf) {
  for (const uint32_t type : {SHT_SYMTAB, SHT_DYNSYM})
    if (const auto table = std::ranges::find(elf.sections(), type, &Elf64_Shdr::sh_type); table != elf.sections().end())
      return &*table;
  return nullptr;
}

std::vector<Definition> readDefinitions(const ElfFile& elf) {
  const Elf64_Shdr* table = findTable(elf);
  if (table == nullptr)
    throw invalidInput("the code object has no symbol table");
  std::vector<Definition> definitions;
  for (const Elf64_Sym& entry : elf.entriesOf<Elf64_Sym>(*table)) {
    if (entry.st_name == 0 || entry.st_shndx == SHN_UNDEF || entry.st_shndx >= SHN_LORESERVE)
      continue;
    const Elf64_Shdr& section = elf.section(entry.st_shndx);
    if ((section.sh_flags & SHF_ALLOC) == 0)
      continue;
    const std::string_view name = elf.stringAt(elf.section(table->sh_link), entry.st_name);
    const bool function = ELF64_ST_TYPE(entry.st_info) == STT_FUNC;
    const uint64_t end = section.sh_addr + section.sh_size;
    if (entry.st_size != 0 && (entry.st_value > end || entry.st_size > end - entry.st_value))
      throw invalidInput("the symbol {} reaches outside its section", name);
    definitions.push_back(
        {{name, entry.st_value, entry.st_size, function}, end, ELF64_ST_BIND(entry.st_info) == STB_LOCAL});
  }
  return definitions;
}

/// Assembly often leaves a kernel's label without a type.
void markKernels(std::vector<Definition>& definitions) {
  std::unordered_set<std::string_view> kernels;
  for (const Definition& definition : definitions)
    if (const std::string_view name = definition.symbol.name; name.ends_with(descriptorSuffix))
      kernels.insert(name.substr(0, name.size() - descriptorSuffix.size()));
  for (Definition& definition : definitions)
    definition.symbol.function |= kernels.contains(definition.symbol.name);
}

/// It leaves out sizes too. The definitions are sorted.
void inferFunctionSizes(std::vector<Definition>& definitions) {
  uint64_t current = UINT64_MAX, next = UINT64_MAX;
  for (size_t i = definitions.size(); i-- != 0;) {
    Symbol& symbol = definitions[i].symbol;
    if (!symbol.function)
      continue;
    if (symbol.address != current)
      next = std::exchange(current, symbol.address);
    if (symbol.size == 0)
      symbol.size = std::max(std::min(next, definitions[i].sectionEnd), symbol.address) - symbol.address;
  }
}

} // namespace

SymbolTable::SymbolTable(const ElfFile& elf) {
  std::vector<Definition> definitions = readDefinitions(elf);
  std::ranges::sort(definitions, {},
                    [](const Definition& each) { return std::pair(each.symbol.address, each.symbol.name); });
  markKernels(definitions);
  inferFunctionSizes(definitions);

  for (const Definition& definition : definitions) {
    const auto index = static_cast<uint32_t>(symbols_.size());
    symbols_.push_back(definition.symbol);
    if (definition.symbol.function)
      functions_.push_back(index);
    if (const auto [known, added] = byName_.try_emplace(definition.symbol.name, index); !added && !definition.local)
      known->second = index;
  }
}

const Symbol* SymbolTable::find(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : &symbols_[found->second];
}

const Symbol* SymbolTable::functionAt(uint64_t address) const {
  const auto after = std::ranges::upper_bound(functions_, address, {}, [&](uint32_t i) { return symbols_[i].address; });
  if (after == functions_.begin())
    return nullptr;
  const Symbol& function = symbols_[*std::prev(after)];
  return address - function.address < function.size ? &function : nullptr;
}

} // namespace drywave::object

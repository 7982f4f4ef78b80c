#pragma once

#include "object/code_object.h"
#include "object/elf_file.h"

#include <unordered_map>

namespace drywave::object {

/// What a kernel's name is followed by in the name of its descriptor.
constexpr std::string_view descriptorSuffix = ".kd";

/// The functions, variables and labels of an image, by name and by address.
class SymbolTable {
public:
  explicit SymbolTable(const ElfFile& elf);

  std::span<const Symbol> all() const { return symbols_; }
  const Symbol* find(std::string_view name) const;
  const Symbol* functionAt(uint64_t address) const;

private:
  std::vector<Symbol> symbols_;
  std::vector<uint32_t> functions_;
  std::unordered_map<std::string_view, uint32_t> byName_;
};

} // namespace drywave::object

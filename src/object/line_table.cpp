// This uses elfutils, not LLVM, whose DWARF reader overruns its buffers when a single byte is damaged.
#include "object/line_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

namespace drywave::object {
namespace {

/// Deeper than any real nesting of namespaces, blocks and inlined calls.
constexpr unsigned maxDepth = 1000;

std::string textOf(const char* text) { return text != nullptr ? text : ""; }

const char* stringOf(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
}

unsigned numberOf(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number) == 0 ? number : 0;
}

std::string functionName(Dwarf_Die& function) {
  const char* mangled = stringOf(function, DW_AT_linkage_name);
  return mangled != nullptr ? demangle(mangled) : textOf(stringOf(function, DW_AT_name));
}

std::string absolutePath(Dwarf_Die& unit, const char* file) {
  const char* folder = stringOf(unit, DW_AT_comp_dir);
  return file != nullptr && file[0] != '/' && folder != nullptr && folder[0] == '/' ? textOf(folder) + '/' + file
                                                                                    : textOf(file);
}

/// Appends the functions below `parent` that cover `address`, the innermost first.
bool findFunctions(Dwarf_Die& parent, uint64_t address, unsigned depth, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child;
  for (bool more = depth < maxDepth && dwarf_child(&parent, &child) == 0; more;
       more = dwarf_siblingof(&child, &child) == 0) {
    const int tag = dwarf_tag(&child);
    if (dwarf_haspc(&child, address) == 1) {
      findFunctions(child, address, depth + 1, functions);
      if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
        functions.push_back(child);
      return true;
    }
    if (tag == DW_TAG_namespace && findFunctions(child, address, depth + 1, functions))
      return true;
  }
  return false;
}

SourceLine callerOf(Dwarf_Die& unit, Dwarf_Die& call) {
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  return {.file = absolutePath(unit, dwarf_filesrc(files, numberOf(call, DW_AT_call_file), nullptr, nullptr)),
          .line = numberOf(call, DW_AT_call_line),
          .column = numberOf(call, DW_AT_call_column)};
}

std::vector<SourceLine> linesInUnit(Dwarf_Die& unit, uint64_t address) {
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  if (row == nullptr)
    return {};
  int line = 0, column = 0;
  dwarf_lineno(row, &line);
  dwarf_linecol(row, &column);
  std::vector<SourceLine> lines{{.file = absolutePath(unit, dwarf_linesrc(row, nullptr, nullptr)),
                                 .line = static_cast<unsigned>(line),
                                 .column = static_cast<unsigned>(column)}};

  std::vector<Dwarf_Die> functions;
  findFunctions(unit, address, 0, functions);
  for (Dwarf_Die& function : functions) {
    lines.back().function = functionName(function);
    if (dwarf_tag(&function) != DW_TAG_inlined_subroutine)
      break;
    lines.push_back(callerOf(unit, function));
  }
  return lines;
}

} // namespace

struct LineTable::Reader {
  /// A copy, because libelf wants the file aligned and may write to it.
  std::string file;
  std::unique_ptr<Elf, decltype(&elf_end)> elf{nullptr, elf_end};
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf{nullptr, dwarf_end};

  explicit Reader(ByteView bytes) : file(asText(bytes)) {
    elf_version(EV_CURRENT);
    elf.reset(elf_memory(file.data(), file.size()));
    dwarf.reset(elf ? dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr) : nullptr);
    if (!dwarf) {
      elf.reset();
      std::string().swap(file);
    }
  }
};

LineTable::LineTable(ByteView file) : file_(file) {}

LineTable::~LineTable() = default;

std::vector<SourceLine> LineTable::linesAt(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  if (!reader_)
    reader_ = std::make_unique<Reader>(file_);
  Dwarf_Die unit;
  for (Dwarf_CU* cursor = nullptr;
       dwarf_get_units(reader_->dwarf.get(), cursor, &cursor, nullptr, nullptr, &unit, nullptr) == 0;)
    if (unit.addr != nullptr && dwarf_haspc(&unit, address) == 1)
      return linesInUnit(unit, address);
  return {};
}

} // namespace drywave::object

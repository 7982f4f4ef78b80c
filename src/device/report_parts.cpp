#include "device/report_parts.h"

#include "isa/decoder.h"

#include <algorithm>

namespace drywave::device {
namespace {

std::string positionIn(const Allocation& allocation, uint64_t address) {
  if (address < allocation.address)
    return fmt::format("{} bytes before", allocation.address - address);
  return address < allocation.end() ? fmt::format("{} bytes into", address - allocation.address)
                                    : fmt::format("{} bytes past the end of", address - allocation.end());
}

} // namespace

std::string instructionAt(const object::CodeObject& code, unsigned waveSize, uint64_t address) {
  const auto instruction = isa::Decoder(code.target()->hardware(), waveSize).tryDecode(code.codeAt(address), address);
  return instruction ? instruction->text : "";
}

/// An instruction that the compiler merged from several lines has none, and then the one before it is the best guide.
std::vector<object::SourceLine> sourceAt(const object::CodeObject& code, uint64_t address) {
  constexpr uint64_t lookBack = 128;
  std::vector<object::SourceLine> exact = code.sourceLines(address);
  for (uint64_t back = 0; !exact.empty() && back <= std::min(lookBack, address); back += 4)
    if (auto lines = code.sourceLines(address - back); !lines.empty() && lines.front().line != 0)
      return lines;
  return exact;
}

bool isLibraryHeader(const object::SourceLine& line) {
  constexpr std::array<std::string_view, 5> folders{"/usr/include/", "/include/hip/", "/lib/clang/", "/include/c++/",
                                                    "/share/drywave/"};
  return std::ranges::any_of(folders, [&](std::string_view folder) { return line.file.contains(folder); });
}

const object::SourceLine* userLineOf(std::span<const object::SourceLine> source) {
  const auto line = std::ranges::find_if_not(source, isLibraryHeader);
  if (line != source.end())
    return &*line;
  return source.empty() ? nullptr : &source.back();
}

std::string placeOf(const object::SourceLine& line) {
  if (line.line == 0)
    return line.file;
  return line.column != 0 ? fmt::format("{}:{}:{}", line.file, line.line, line.column)
                          : fmt::format("{}:{}", line.file, line.line);
}

std::string tupleOf(Dim3 position) { return fmt::format("({}, {}, {})", position.x, position.y, position.z); }

std::string describe(const Allocation& allocation, std::optional<uint64_t> address) {
  const std::string name =
      allocation.name.empty() ? fmt::format("{} allocation", nameOf(allocation.kind)) : allocation.name;
  return fmt::format("{}, {} bytes at {:#x}{}{}", name, allocation.size, allocation.address,
                     allocation.freed ? ", already freed" : "",
                     address ? fmt::format("; the address is {} it", positionIn(allocation, *address)) : "");
}

void ReportText::add(std::string_view label, std::string_view value) {
  text += fmt::format("\n{:{}}{:<12} {}", "", indent, label, value);
}

void ReportText::addSource(std::span<const object::SourceLine> source) {
  const object::SourceLine* line = userLineOf(source);
  if (line == nullptr)
    return;
  add("source", placeOf(*line));
  if (line != source.data())
    add("inside", fmt::format("{} at {}", object::demangle(line[-1].function), placeOf(line[-1])));
  while (++line != source.data() + source.size())
    add("inlined at", placeOf(*line));
}

} // namespace drywave::device

#include "device/fault.h"

#include <algorithm>

namespace drywave::device {
namespace {

std::string tupleOf(Dim3 position) { return fmt::format("({}, {}, {})", position.x, position.y, position.z); }

bool isLibraryHeader(const object::SourceLine& line) {
  constexpr std::array<std::string_view, 5> folders{"/usr/include/", "/include/hip/", "/lib/clang/", "/include/c++/",
                                                    "/share/drywave/"};
  return std::ranges::any_of(folders, [&](std::string_view folder) { return line.file.contains(folder); });
}

std::string placeOf(const object::SourceLine& line) {
  return line.column != 0 ? fmt::format("{}:{}:{}", line.file, line.line, line.column)
                          : fmt::format("{}:{}", line.file, line.line);
}

std::string describe(const Allocation& allocation, uint64_t address) {
  const std::string name =
      allocation.name.empty() ? fmt::format("{} allocation", nameOf(allocation.kind)) : allocation.name;
  const std::string where = address < allocation.address ? fmt::format("{} bytes before", allocation.address - address)
                            : address < allocation.end()
                                ? fmt::format("{} bytes into", address - allocation.address)
                                : fmt::format("{} bytes past the end of", address - allocation.end());
  return fmt::format("{}, {} bytes at {:#x}{}; the address is {} it", name, allocation.size, allocation.address,
                     allocation.freed ? ", already freed" : "", where);
}

} // namespace

const object::SourceLine* Fault::userLine() const {
  const auto line = std::ranges::find_if_not(source, isLibraryHeader);
  if (line != source.end())
    return &*line;
  return source.empty() ? nullptr : &source.back();
}

std::string Fault::text() const {
  std::string text = fmt::format("kernel {}: {}", object::demangle(kernel), summary);
  const auto add = [&](std::string_view label, const std::string& value) {
    text += fmt::format("\n  {:<12} {}", label, value);
  };
  if (const object::SourceLine* line = userLine()) {
    add("source", placeOf(*line));
    if (line != source.data())
      add("inside", fmt::format("{} at {}", object::demangle(line[-1].function), placeOf(line[-1])));
    while (++line != source.data() + source.size())
      add("inlined at", placeOf(*line));
  }
  if (!instruction.empty() && !summary.contains(instruction))
    add("instruction", fmt::format("{} at {:#x}", instruction, address));
  add("block", tupleOf(block));
  if (thread)
    add("thread", fmt::format("{} in wave {}", tupleOf(*thread), wave));
  else
    add("wave", std::to_string(wave));
  if (access && access->nearest)
    add("nearest", describe(*access->nearest, access->address));
  if (access && !access->hint.empty())
    add("hint", access->hint);
  return text;
}

} // namespace drywave::device

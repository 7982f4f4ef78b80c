// The pieces that the reports of faults and of findings share.
#pragma once

#include "device/memory.h"
#include "object/code_object.h"

namespace drywave::device {

/// The text of the instruction at this address of the image. Empty when there is none.
std::string instructionAt(const object::CodeObject& code, unsigned waveSize, uint64_t address);

/// The line to blame for an instruction, then the lines from which it was inlined. Empty without line tables.
std::vector<object::SourceLine> sourceAt(const object::CodeObject& code, uint64_t address);

bool isLibraryHeader(const object::SourceLine& line);
/// The innermost line that is not in a library's header. Null when there are no lines.
const object::SourceLine* userLineOf(std::span<const object::SourceLine> source);

/// As in "blur.hip:12:7".
std::string placeOf(const object::SourceLine& line);
/// As in "(3, 0, 0)".
std::string tupleOf(Dim3 position);
/// As in "device allocation, 64 bytes at 0x1000; the address is 4 bytes past the end of it".
std::string describe(const Allocation& allocation, std::optional<uint64_t> address);

/// A heading, and labelled lines below it. It has no newline at its end.
struct ReportText {
  explicit ReportText(std::string heading) : text(std::move(heading)) {}

  void add(std::string_view label, std::string_view value);
  /// The user's line, with the library function that it calls and the lines from which it was inlined.
  void addSource(std::span<const object::SourceLine> source);

  std::string text;
  unsigned indent = 2;
};

} // namespace drywave::device

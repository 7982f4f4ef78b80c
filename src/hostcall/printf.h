#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <span>
#include <string>

namespace drywave::hostcall {

/// Formats what a kernel has sent: the format string, then its arguments. A number takes one word, and a string as
/// many as hold it and its terminator. The text ends where the arguments run out.
std::string formatPrintf(std::span<const uint64_t> words);

/// Flushes too, so that the text is not lost if the program ends badly.
void printNow(FILE* stream, std::string_view text);

/// Receives what a kernel prints, with the stream that it is meant for.
using Printer = std::function<void(FILE*, std::string_view)>;

} // namespace drywave::hostcall

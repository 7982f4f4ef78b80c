#include "inspect/output.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace drywave::inspect {

void Output::write(std::string_view text) {
  constexpr size_t pieceBytes = 1 << 20;
  pending_ += text;
  if (pending_.size() >= pieceBytes)
    flush();
}

void Output::flush() {
  if (std::fwrite(pending_.data(), 1, pending_.size(), stdout) != pending_.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  pending_.clear();
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return (letter < ' ' && letter != '\t') || letter == 0x7f; }, '?');
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace drywave::inspect

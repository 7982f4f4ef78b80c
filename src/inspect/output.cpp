#include "inspect/output.h"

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

} // namespace drywave::inspect

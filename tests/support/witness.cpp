#include "support/witness.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

namespace drywave::test {

void recordChecked(std::string_view mnemonic, Witness witness) {
  constexpr std::string_view names[] = {"own", "mpfr", "llvm", "model"};
  // One write for each line, since tests run side by side.
  if (const char* path = std::getenv("DRYWAVE_TEST_MNEMONICS"))
    std::ofstream(path, std::ios::app) << fmt::format("{} {}\n", mnemonic, names[static_cast<unsigned>(witness)]);
}

} // namespace drywave::test

// PTX, from its text to LLVM IR and HIP.
#include "fuzz.h"
#include "ptx/translate.h"

namespace drywave {

void fuzz::parse(ByteView input) {
  const ptx::Module module = ptx::parse(asText(input), "input.ptx");
  const ptx::Program program =
      ptx::lower(module, {.targets = {target::findTarget(input.size() % 2 == 0 ? "gfx942" : "gfx1100")},
                          .isLinked = input.size() % 3 == 0});
  ptx::printLlvm(program, true);
  ptx::printHip(program);
}

} // namespace drywave

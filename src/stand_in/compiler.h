// Turns a command line that was meant for ROCm's hipcc or clang into one for the compiler that drywave has found.
#pragma once

#include "support/process.h"
#include "toolchain/driver.h"

namespace drywave::stand_in {

using toolchain::Arguments;

enum class Persona : uint8_t {
  Clang,
  ClangCxx,
  Hipcc, ///< Takes C++ sources for HIP, optimises unless told not to, and always links the runtime.
};

Command compilerCommand(const toolchain::Toolchain& toolchain, Persona persona, const Arguments& arguments);

} // namespace drywave::stand_in

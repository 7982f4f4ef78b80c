// Where the expected values of an instruction's test come from. `ninja witnesses` counts the mnemonics of each kind.
#pragma once

#include <cstdint>
#include <string_view>

namespace drywave::test {

/// A mnemonic that only ran in a TestWave counts as checked against a reference of our own.
enum class Witness : uint8_t {
  Own,
  Mpfr,
  Llvm,  ///< LLVM's lowering of an operation, or its constant folding.
  Model, ///< A published model of the hardware.
};

/// Notes that a test has compared `mnemonic` with `witness`, in the file that DRYWAVE_TEST_MNEMONICS names.
void recordChecked(std::string_view mnemonic, Witness witness);

} // namespace drywave::test

// Small PTX modules, and what becomes of them.
#pragma once

#include "ptx/translate.h"

namespace drywave::ptx {

inline const std::string header = ".version 9.0\n.target sm_89\n.address_size 64\n";

/// A module with one kernel, `k`, whose `body` starts on line 7.
inline std::string kernelWith(std::string_view body) {
  return fmt::format("{}.visible .entry k(.param .u64 data) {{\n"
                     ".reg .pred %p<4>; .reg .b16 %h<8>; .reg .b32 %r<8>; .reg .b64 %rd<8>;\n"
                     ".reg .u32 %u; .reg .f32 %f<8>; .reg .f64 %fd<8>;\n"
                     "{}\n}}\n",
                     header, body);
}

inline Program lowered(std::string_view text, const Options& options = {}) {
  return lower(parse(text, "m.ptx"), options);
}

/// "invalid: MESSAGE", "unsupported: MESSAGE" or "fine".
inline std::string verdictOn(std::string_view text, const Options& options = {}) {
  try {
    const Program program = lowered(text, options);
    printLlvm(program, true);
    printHip(program);
  } catch (const Error& error) {
    return (error.kind() == ErrorKind::Unsupported ? "unsupported: " : "invalid: ") + std::string(error.what());
  }
  return "fine";
}

} // namespace drywave::ptx

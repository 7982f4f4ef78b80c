#pragma once

#include "hip/rtc/program.h"

namespace drywave::hip::rtc {

struct LinkInput {
  /// Numbered as hiprtcJITInputType. A bundle holds bitcode for several targets, and an archive holds bundles.
  enum class Kind : int { Bitcode = 100, Bundle, Archive };

  Kind kind;
  Bytes contents;
};

/// Makes one code object of the inputs. Throws toolchain::BuildFailure, with what the linker printed.
Result link(std::span<const LinkInput> inputs, const Options& options);

} // namespace drywave::hip::rtc

// Compiles the bitcode of one kernel, and places the result in an image.
#pragma once

#include "object/kernel.h"
#include "support/bytes.h"
#include "target/target.h"

namespace drywave::rewrite {

class CompiledKernel {
public:
  /// LLVM runs in a process of its own, and its failure is thrown as unsupported.
  CompiledKernel(std::string_view bitcode, const target::Target& destination, unsigned waveSize);

  /// The code and the padding that must follow it, for where it lies in the original's image.
  Bytes codeAt(uint64_t address) const;
  /// Without the padding.
  size_t codeBytes() const;
  /// As LLVM wrote it, with no entry.
  ByteView descriptor() const;
  /// What LLVM says of the code's registers and scratch.
  const object::Kernel& needs() const { return needs_; }

private:
  Bytes object_;
  object::Kernel needs_;
};

} // namespace drywave::rewrite

// What the rewriter keeps between reading a code object and writing the new one.
#pragma once

#include "rewrite/base/elf_editor.h"
#include "rewrite/base/taken_addresses.h"

#include <map>

namespace drywave::rewrite {

/// On CDNA, a kernel that preloads arguments starts with this much code for firmware that cannot.
inline uint64_t fallbackBytes(const object::KernelDescriptor& descriptor, const target::Target& target) {
  return descriptor.preloadDwords != 0 && target.generation == target::Generation::Gfx9 ? 256 : 0;
}

struct Rewriter::Parts {
  ElfEditor elf;
  std::map<uint64_t, Function*> callable; ///< By their entries: the functions that are no kernels.
  std::map<const Function*, std::vector<TakenAddress>> taken;
};

} // namespace drywave::rewrite

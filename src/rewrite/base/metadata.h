#pragma once

#include "object/elf_file.h"
#include "object/kernel.h"
#include "target/target.h"

namespace drywave::rewrite {

/// The metadata notes of `elf` as the contents of a section, with the target and with the resources of `kernels`, which
/// are in the metadata's order. Everything else in them stays.
Bytes updatedNotes(const object::ElfFile& elf, const target::TargetId& target, std::span<const object::Kernel> kernels);

} // namespace drywave::rewrite

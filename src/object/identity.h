// What an ELF header says about the GPU code behind it.
#pragma once

#include "object/elf_file.h"
#include "target/target.h"

#include <optional>

namespace drywave::object {

inline bool isGpuCode(const ElfFile& elf) { return elf.header().e_machine == EM_AMDGPU; }

/// Empty when drywave does not know the target.
std::optional<target::TargetId> targetOf(const ElfFile& elf);
/// The header's `e_flags` for code of this target.
uint32_t flagsOf(const target::TargetId& id);
/// Known or not.
std::string targetNameOf(const ElfFile& elf);

/// The target in a text such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". Both may hold dashes.
std::string_view withoutTriple(std::string_view text);

} // namespace drywave::object

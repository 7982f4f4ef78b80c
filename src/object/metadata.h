// The MsgPack notes in which a code object tells a runtime about its kernels.
#pragma once

#include "object/elf_file.h"
#include "object/kernel.h"

namespace drywave::object {

inline constexpr std::string_view metadataNoteOwner = "AMDGPU";
inline constexpr uint32_t metadataNoteType = 32;

struct Metadata {
  struct KernelEntry {
    Kernel kernel; ///< Without its descriptor.
    std::string descriptorSymbol;
  };

  std::string target; ///< With its triple.
  std::vector<KernelEntry> kernels;
  std::vector<std::string> printfFormats;
};

/// Joins all notes, since a linker leaves one for each of its inputs.
Metadata readMetadata(const ElfFile& elf);

} // namespace drywave::object

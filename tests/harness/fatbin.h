// Makes NVIDIA's fatbins, and libraries that hold them, with none of NVIDIA's tools.
#pragma once

#include "harness/workspace.h"
#include "support/bits.h"

#include <cstring>

namespace drywave::harness {

/// One that holds this PTX, uncompressed.
inline std::string fatbinOf(std::string_view ptx, uint32_t sm = 89) {
  constexpr size_t header = 16, entryHeader = 72;
  const uint64_t padded = roundUp(ptx.size() + 1, 8);
  std::string bytes(header + entryHeader + padded, '\0');
  const auto put = [&](size_t offset, auto value) { std::memcpy(&bytes[offset], &value, sizeof(value)); };
  put(0, uint64_t{0x0010'0001'ba55ed50});
  put(8, entryHeader + padded);
  put(header, uint16_t{1});
  put(header + 4, uint32_t{entryHeader});
  put(header + 8, padded);
  put(header + 28, sm);
  return bytes.replace(header + entryHeader, ptx.size(), ptx);
}

/// Builds an object file, or a Windows library if the name ends in ".dll", with these bytes in that section.
inline Outcome embed(const Workspace& workspace, const std::string& name, std::string_view bytes,
                     const std::string& section = ".nv_fatbin") {
  workspace.write("embedded", bytes);
  workspace.write("embedded.s", ".section " + section + ",\"a\"\n.p2align 3\n.incbin \"embedded\"\n");
  if (!name.ends_with(".dll"))
    return workspace.run({"llvm-mc-22", "--filetype=obj", "--triple=x86_64-linux", "embedded.s", "-o", name});
  const Outcome assembled =
      workspace.run({"llvm-mc-22", "--filetype=obj", "--triple=x86_64-windows", "embedded.s", "-o", "embedded.obj"});
  return assembled.status != 0 ? assembled
                               : workspace.run({"lld-link-22", "/dll", "/noentry", "/out:" + name, "embedded.obj"});
}

} // namespace drywave::harness

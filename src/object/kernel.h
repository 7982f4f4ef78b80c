// What a code object says about one kernel: its descriptor, which hardware reads, and its metadata, which runtimes
// read.
#pragma once

#include "support/dim3.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace drywave::object {

/// The 64-byte kernel descriptor, with its granules and per-target encodings resolved.
struct KernelDescriptor {
  uint64_t entry = 0; ///< The first instruction's address in the image.
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0; ///< For one lane.
  uint32_t kernargBytes = 0;
  unsigned waveSize = 64;

  // How many registers a wave is given. Code that names one past these counts is invalid.
  unsigned sgprs = 0, vgprs = 0, accVgprs = 0;

  // The first value of MODE.
  uint8_t floatMode = 0; ///< Rounding in the low four bits, denormals in the high four.
  bool dx10Clamp = false, ieeeMode = false, fp16Overflow = false;

  // User SGPRs, in the order in which they are laid out.
  bool privateSegmentBuffer = false, dispatchPtr = false, queuePtr = false, kernargPtr = false, dispatchId = false,
       flatScratchInit = false, privateSegmentSize = false;
  unsigned preloadDwords = 0, preloadOffsetDwords = 0;
  unsigned userSgprs = 0;

  // System SGPRs follow them.
  bool workgroupIdX = false, workgroupIdY = false, workgroupIdZ = false, workgroupInfo = false, privateSegment = false;
  unsigned workitemIdDimensions = 1;
  bool dynamicStack = false;
};

struct KernelArgument {
  std::string name, typeName;
  std::string kind; ///< The metadata's value kind: "global_buffer", "by_value", "hidden_block_count_x"...
  uint32_t offset = 0, size = 0;
  uint32_t pointeeAlign = 0; ///< For "dynamic_shared_pointer".

  bool hidden() const { return kind.starts_with("hidden_"); }
};

struct Kernel {
  std::string name; ///< Mangled.
  uint64_t descriptorAddress = 0;
  KernelDescriptor descriptor;
  std::vector<KernelArgument> arguments;
  uint32_t kernargBytes = 0, kernargAlign = 0;
  uint32_t maxBlockThreads = 1024;
  std::optional<Dim3> requiredBlock;
  bool hasMetadata = false; ///< Assembly may come with a descriptor alone, and then its arguments are unknown.
  unsigned sgprsUsed = 0, vgprsUsed = 0, accVgprsUsed = 0, sgprSpills = 0, vgprSpills = 0;
};

} // namespace drywave::object

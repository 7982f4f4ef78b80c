#include "object/descriptor.h"

#include "support/bits.h"
#include "support/byte_reader.h"
#include "support/error.h"

#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include <algorithm>
#include <bit>

namespace drywave::object {
namespace {

using namespace llvm::amdhsa;
using target::Feature;
using target::Generation;
using target::Target;

/// LLVM describes each field by its mask.
unsigned field(uint32_t word, int32_t mask) { return (word & mask) >> std::countr_zero(static_cast<uint32_t>(mask)); }
bool flag(uint32_t word, int32_t mask) { return field(word, mask) != 0; }

unsigned waveSizeOf(const kernel_descriptor_t& raw, const Target& target) {
  const bool wave32 = flag(raw.kernel_code_properties, KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32);
  if (wave32 && !target.has(Feature::Wave32))
    throw invalidInput("the descriptor asks for waves of 32 lanes, which {} lacks", target.name);
  return wave32 || !target.has(Feature::Wave64) ? 32 : 64;
}

/// The unit in which the descriptor counts VGPRs, which may be finer than the one in which hardware hands them out.
unsigned vgprUnit(const Target& target, unsigned waveSize) {
  if (target.generation == Generation::Gfx1250)
    return 16;
  return target.has(Feature::UnifiedVgprFile) || waveSize == 32 ? 8 : 4;
}

void decodeRegisterCounts(const kernel_descriptor_t& raw, const Target& target, KernelDescriptor& descriptor) {
  const unsigned vgprUnits = field(raw.compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) + 1;
  const unsigned vgprs = std::min(vgprUnits * vgprUnit(target, descriptor.waveSize), target.resources.maxVgprs);
  descriptor.vgprs = vgprs;
  if (target.has(Feature::UnifiedVgprFile)) {
    descriptor.vgprs = std::min(vgprs, (field(raw.compute_pgm_rsrc3, COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET) + 1) * 4);
    descriptor.accVgprs = std::min(vgprs - descriptor.vgprs, 256U);
  } else if (target.has(Feature::AccVgprs)) {
    descriptor.accVgprs = vgprs;
  }

  descriptor.sgprs = target.resources.maxSgprs;
  if (target.generation == Generation::Gfx9) {
    // Counted in eights, but handed out in sixteens.
    const unsigned sgprUnits = field(raw.compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT);
    descriptor.sgprs = std::min(descriptor.sgprs, (sgprUnits / 2 + 1) * 16);
  }
}

void decodeMode(uint32_t settings, const Target& target, KernelDescriptor& descriptor) {
  descriptor.floatMode = static_cast<uint8_t>(settings >> COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT);
  descriptor.fp16Overflow = flag(settings, COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL);
  // gfx12 gave these two bits other uses, and always behaves as if they were set.
  const bool fixed = target.generation >= Generation::Gfx12;
  descriptor.dx10Clamp = fixed || flag(settings, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP);
  descriptor.ieeeMode = fixed || flag(settings, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE);
}

void decodeUserSgprs(const kernel_descriptor_t& raw, const Target& target, KernelDescriptor& descriptor) {
  const uint32_t properties = raw.kernel_code_properties;
  descriptor.privateSegmentBuffer = flag(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER);
  descriptor.dispatchPtr = flag(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR);
  descriptor.queuePtr = flag(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR);
  descriptor.kernargPtr = flag(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR);
  descriptor.dispatchId = flag(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID);
  descriptor.flatScratchInit = flag(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT);
  descriptor.privateSegmentSize = flag(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE);
  descriptor.preloadDwords = field(raw.kernarg_preload, KERNARG_PRELOAD_SPEC_LENGTH);
  descriptor.preloadOffsetDwords = field(raw.kernarg_preload, KERNARG_PRELOAD_SPEC_OFFSET);
  descriptor.userSgprs = target.generation == Generation::Gfx1250
                             ? field(raw.compute_pgm_rsrc2, COMPUTE_PGM_RSRC2_GFX125_USER_SGPR_COUNT)
                             : field(raw.compute_pgm_rsrc2, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);

  if (descriptor.preloadDwords != 0 && !target.has(Feature::KernargPreload))
    throw invalidInput("the descriptor asks for preloaded arguments, which {} lacks", target.name);
  if (descriptor.preloadDwords > descriptor.userSgprs)
    throw invalidInput("the descriptor preloads {} dwords into {} user SGPRs", descriptor.preloadDwords,
                       descriptor.userSgprs);
}

void decodeSystemRegisters(uint32_t settings, KernelDescriptor& descriptor) {
  descriptor.workgroupIdX = flag(settings, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X);
  descriptor.workgroupIdY = flag(settings, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y);
  descriptor.workgroupIdZ = flag(settings, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z);
  descriptor.workgroupInfo = flag(settings, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO);
  descriptor.privateSegment = flag(settings, COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT);
  descriptor.workitemIdDimensions = std::min(field(settings, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID) + 1, 3U);
}

template <typename Word>
void set(Word& word, int32_t mask, unsigned value) {
  word = (word & ~mask) | (value << std::countr_zero(static_cast<uint32_t>(mask)) & mask);
}

void encodeRegisterCounts(const KernelDescriptor& descriptor, const Target& target, kernel_descriptor_t& raw) {
  uint64_t vgprs = std::max({descriptor.vgprs, descriptor.accVgprs, 1U});
  if (target.has(Feature::UnifiedVgprFile)) {
    const uint64_t accumulatorsFrom = roundUp(std::max(descriptor.vgprs, 1U), 4);
    set(raw.compute_pgm_rsrc3, COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET, accumulatorsFrom / 4 - 1);
    vgprs = accumulatorsFrom + descriptor.accVgprs;
  }
  set(raw.compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT,
      divideUp(vgprs, vgprUnit(target, descriptor.waveSize)) - 1);
  if (target.generation == Generation::Gfx9)
    set(raw.compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT,
        std::max<unsigned>(field(raw.compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT),
                           divideUp(descriptor.sgprs + extraSgprs(target), 8) - 1));
}

void encodeMode(const KernelDescriptor& descriptor, const Target& target, uint32_t& settings) {
  set(settings, 0xff << COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT, descriptor.floatMode);
  set(settings, COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL, descriptor.fp16Overflow);
  if (target.generation < Generation::Gfx12) {
    set(settings, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP, descriptor.dx10Clamp);
    set(settings, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE, descriptor.ieeeMode);
  }
}

void encodeInitialRegisters(const KernelDescriptor& descriptor, const Target& target, kernel_descriptor_t& raw) {
  uint16_t& properties = raw.kernel_code_properties;
  set(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, descriptor.privateSegmentBuffer);
  set(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR, descriptor.dispatchPtr);
  set(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR, descriptor.queuePtr);
  set(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR, descriptor.kernargPtr);
  set(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID, descriptor.dispatchId);
  set(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT, descriptor.flatScratchInit);
  set(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE, descriptor.privateSegmentSize);
  set(raw.kernarg_preload, KERNARG_PRELOAD_SPEC_LENGTH, descriptor.preloadDwords);
  set(raw.kernarg_preload, KERNARG_PRELOAD_SPEC_OFFSET, descriptor.preloadOffsetDwords);

  uint32_t& settings = raw.compute_pgm_rsrc2;
  if (target.generation == Generation::Gfx1250)
    set(settings, COMPUTE_PGM_RSRC2_GFX125_USER_SGPR_COUNT, descriptor.userSgprs);
  else
    set(settings, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT, descriptor.userSgprs);
  set(settings, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X, descriptor.workgroupIdX);
  set(settings, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y, descriptor.workgroupIdY);
  set(settings, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z, descriptor.workgroupIdZ);
  set(settings, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO, descriptor.workgroupInfo);
  set(settings, COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT, descriptor.privateSegment);
  set(settings, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID, descriptor.workitemIdDimensions - 1);
}

} // namespace

KernelDescriptor decodeDescriptor(ByteView bytes, uint64_t address, const Target& target) {
  const auto raw = ByteReader(bytes, "the descriptor").read<kernel_descriptor_t>();
  KernelDescriptor descriptor{
      .entry = address + raw.kernel_code_entry_byte_offset,
      .ldsBytes = raw.group_segment_fixed_size,
      .scratchBytes = raw.private_segment_fixed_size,
      .kernargBytes = raw.kernarg_size,
      .waveSize = waveSizeOf(raw, target),
      .dynamicStack = flag(raw.kernel_code_properties, KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK),
  };
  decodeRegisterCounts(raw, target, descriptor);
  decodeMode(raw.compute_pgm_rsrc1, target, descriptor);
  decodeUserSgprs(raw, target, descriptor);
  decodeSystemRegisters(raw.compute_pgm_rsrc2, descriptor);
  return descriptor;
}

void encodeDescriptor(std::span<uint8_t, descriptorBytes> bytes, uint64_t address, const KernelDescriptor& descriptor,
                      const Target& target) {
  auto raw = ByteReader(bytes, "the descriptor").read<kernel_descriptor_t>();
  raw.kernel_code_entry_byte_offset = static_cast<int64_t>(descriptor.entry - address);
  raw.group_segment_fixed_size = descriptor.ldsBytes;
  raw.private_segment_fixed_size = descriptor.scratchBytes;
  raw.kernarg_size = descriptor.kernargBytes;
  encodeRegisterCounts(descriptor, target, raw);
  encodeMode(descriptor, target, raw.compute_pgm_rsrc1);
  encodeInitialRegisters(descriptor, target, raw);
  std::memcpy(bytes.data(), &raw, sizeof(raw));
}

} // namespace drywave::object

// The gfx targets and what each one has. Other code asks for features, never for names.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace drywave::target {

/// The generation of the instruction set, for what changes wholesale, such as the layout of a buffer descriptor.
enum class Generation : uint8_t { Gfx9, Gfx10, Gfx11, Gfx12, Gfx1250 };

/// Each matrix unit has register layouts and a way of rounding of its own.
enum class MatrixUnit : uint8_t { None, Cdna1, Cdna2, Cdna3, Cdna4, Rdna3, Rdna4, Cdna5 };

enum class Feature : uint8_t {
  Wave32,
  Wave64,
  AccVgprs,
  UnifiedVgprFile,         ///< AccVGPRs follow the VGPRs in one file, from the descriptor's accum_offset on.
  PackedWorkitemIds,       ///< v0 starts as x | y << 10 | z << 20.
  ArchitectedFlatScratch,  ///< Hardware sets up scratch; there is no private segment buffer.
  ArchitectedWorkgroupIds, ///< Workgroup ids arrive in trap temporaries.
  KernargPreload,
  Images,
  True16,
  Fp8Fnuz,           ///< 8-bit floats have the FNUZ encodings, not the OCP ones.
  FlushingAtomicAdd, ///< An atomic f32 add in global memory turns denormals into zero.
  Xnack,
  SramEcc,
};

/// A real product built on a target, as a runtime describes it. The figures are those of its public data sheet.
struct Product {
  std::string_view name;
  uint32_t computeUnits = 0; ///< From gfx10 on, two of them form a workgroup processor.
  uint32_t clockMHz = 0;
  uint32_t memoryGiB = 0;
  uint32_t memoryClockMHz = 0;
  uint32_t memoryBusBits = 0;
  uint32_t l2CacheKiB = 0;
  bool integrated = false; ///< It shares the host's memory.
};

/// What the waves that run together share, which limits how many they are. Named as in wave32 where there is one.
struct Resources {
  uint32_t simdsPerBlock = 4; ///< A workgroup stays on one block: a compute unit, or a workgroup processor.
  uint32_t ldsBytesPerBlock = 0;
  uint32_t wavesPerSimd = 0;
  uint32_t vgprsPerSimd = 0; ///< For each lane. A wave64 on a wave32 target sees half as many.
  uint32_t vgprGranule = 0;  ///< VGPRs are handed out in multiples of this, also halved for such a wave64.
  uint32_t sgprsPerSimd = 0; ///< Zero where every wave has its own full set.
  uint32_t maxVgprs = 256;   ///< For one wave, counting AccVGPRs where the file is unified.
  uint32_t maxSgprs = 0;     ///< How many an instruction can name, not counting VCC and its like.
};

struct Target {
  std::string_view name;
  uint32_t elfMachine = 0; ///< EF_AMDGPU_MACH.
  Generation generation = Generation::Gfx9;
  uint64_t features = 0;
  uint32_t maxLdsBytes = 0; ///< For one workgroup.
  Resources resources;
  Product product;          ///< A generic target has that of its first member.
  std::string_view generic; ///< The generic target whose code runs here too; a generic target names itself.
  MatrixUnit matrixUnit = MatrixUnit::None;

  bool has(Feature feature) const { return (features >> static_cast<unsigned>(feature) & 1) != 0; }
  unsigned defaultWaveSize() const { return has(Feature::Wave32) ? 32 : 64; }
  bool hasWaveSize(unsigned size) const {
    return (size == 32 && has(Feature::Wave32)) || (size == 64 && has(Feature::Wave64));
  }
  bool isGeneric() const { return name == generic; }

  /// The target itself, or the first member of a generic one.
  const Target& hardware() const;
};

/// A feature that code may need on, need off, or not care about.
enum class Setting : uint8_t { Any, Off, On };

/// A target with its suffixes, as in "gfx90a:sramecc+:xnack-".
struct TargetId {
  const Target* target = nullptr;
  Setting sramEcc = Setting::Any;
  Setting xnack = Setting::Any;

  /// Ignores case. An unknown name is an error that suggests the nearest one.
  static TargetId parse(std::string_view text);
  /// Empty where `parse` would fail.
  static std::optional<TargetId> tryParse(std::string_view text);
  std::string str() const;

  /// The id that such a device reports: real hardware, with open settings as they ship (sramecc+, xnack-).
  TargetId asDevice() const;

  /// Whether a device with this id loads code that was built for `code`. A setting left open takes both.
  bool canRun(const TargetId& code) const;

  const Target* operator->() const { return target; }
  bool operator==(const TargetId&) const = default;
};

std::span<const Target> allTargets();

/// Null when there is none.
const Target* findTarget(std::string_view name);
const Target* findTargetByElfMachine(uint32_t elfMachine);

} // namespace drywave::target

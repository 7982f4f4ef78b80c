// The gfx targets and what each one has. Other code asks for features, never for names.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace drywave::target {

/// The generation of the instruction set, for what changes wholesale, such as the layout of a buffer descriptor.
enum class Generation : uint8_t { Gfx9, Gfx10, Gfx11, Gfx12, Gfx1250 };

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
  Fp8Fnuz, ///< 8-bit floats have the FNUZ encodings, not the OCP ones.
  Xnack,
  SramEcc,
};

struct Target {
  std::string_view name;
  uint32_t elfMachine = 0; ///< EF_AMDGPU_MACH.
  Generation generation = Generation::Gfx9;
  uint64_t features = 0;
  uint32_t maxLdsBytes = 0; ///< For one workgroup.

  bool has(Feature feature) const { return (features >> static_cast<unsigned>(feature) & 1) != 0; }
  unsigned defaultWaveSize() const { return has(Feature::Wave32) ? 32 : 64; }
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
  std::string str() const;

  /// Whether a device with this id loads code that was built for `code`.
  bool canRun(const TargetId& code) const;

  const Target* operator->() const { return target; }
  bool operator==(const TargetId&) const = default;
};

std::span<const Target> allTargets();

} // namespace drywave::target

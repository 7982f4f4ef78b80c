// Every target, one row each, built from the family that it belongs to.
#include "target/target.h"

#include <algorithm>
#include <array>
#include <initializer_list>

namespace drywave::target {
namespace {

using enum Feature;

constexpr uint32_t kibibyte = 1024;

constexpr uint64_t featureSet(std::initializer_list<Feature> features) {
  uint64_t set = 0;
  for (Feature feature : features)
    set |= uint64_t{1} << static_cast<unsigned>(feature);
  return set;
}

/// What the members of a family share.
struct Family {
  Generation generation;
  uint64_t features;
  Resources resources;
  uint32_t maxLdsBytes = 64 * kibibyte;
  std::string_view generic;
  MatrixUnit matrixUnit = MatrixUnit::None;

  constexpr Family with(MatrixUnit unit) const {
    Family family = *this;
    family.matrixUnit = unit;
    return family;
  }

  constexpr Family with(Feature feature) const {
    Family family = *this;
    family.features |= featureSet({feature});
    return family;
  }

  constexpr Family withLds(uint32_t bytes) const {
    Family family = *this;
    family.maxLdsBytes = family.resources.ldsBytesPerBlock = bytes;
    return family;
  }

  /// The larger chips of RDNA 3 have half as many VGPRs again.
  constexpr Family withLargeVgprFile() const {
    Family family = *this;
    family.resources.vgprsPerSimd = 1536;
    family.resources.vgprGranule = 24;
    return family;
  }

  constexpr Target member(std::string_view name, uint32_t elfMachine, const Product& product) const {
    return {name, elfMachine, generation, features, maxLdsBytes, resources, product, generic, matrixUnit};
  }

  constexpr Target genericTarget(uint32_t elfMachine, const Product& product) const {
    return member(generic, elfMachine, product);
  }
};

constexpr Resources cdna1Resources{.ldsBytesPerBlock = 64 * kibibyte,
                                   .wavesPerSimd = 10,
                                   .vgprsPerSimd = 256,
                                   .vgprGranule = 4,
                                   .sgprsPerSimd = 800,
                                   .maxSgprs = 102};
constexpr Resources cdna2Resources{.ldsBytesPerBlock = 64 * kibibyte,
                                   .wavesPerSimd = 8,
                                   .vgprsPerSimd = 512,
                                   .vgprGranule = 8,
                                   .sgprsPerSimd = 800,
                                   .maxVgprs = 512,
                                   .maxSgprs = 102};
constexpr Resources rdnaResources{
    .ldsBytesPerBlock = 128 * kibibyte, .wavesPerSimd = 16, .vgprsPerSimd = 1024, .vgprGranule = 16, .maxSgprs = 106};
constexpr Resources gfx1250Resources{
    .wavesPerSimd = 16, .vgprsPerSimd = 1024, .vgprGranule = 16, .maxVgprs = 1024, .maxSgprs = 106};

constexpr uint64_t cdnaFeatures = featureSet({Wave64, AccVgprs, Xnack, SramEcc});
constexpr uint64_t cdna2Features = cdnaFeatures | featureSet({UnifiedVgprFile, PackedWorkitemIds, KernargPreload});
constexpr uint64_t rdnaFeatures = featureSet({Wave32, Wave64, Images});
constexpr uint64_t gfx11Additions = featureSet({PackedWorkitemIds, ArchitectedFlatScratch, True16});

constexpr Family cdna1 =
    Family{Generation::Gfx9, cdnaFeatures, cdna1Resources}.with(Images).with(FlushingAtomicAdd).with(MatrixUnit::Cdna1);
constexpr Family cdna2 = Family{Generation::Gfx9, cdna2Features, cdna2Resources}
                             .with(Images)
                             .with(FlushingAtomicAdd)
                             .with(MatrixUnit::Cdna2);
constexpr Family cdna3 = Family{Generation::Gfx9, cdna2Features, cdna2Resources, 64 * kibibyte, "gfx9-4-generic"}
                             .with(ArchitectedFlatScratch)
                             .with(MatrixUnit::Cdna3);
constexpr Family rdna2{Generation::Gfx10, rdnaFeatures, rdnaResources, 64 * kibibyte, "gfx10-3-generic"};
constexpr Family rdna3 =
    Family{Generation::Gfx11, rdnaFeatures | gfx11Additions, rdnaResources, 64 * kibibyte, "gfx11-generic"}.with(
        MatrixUnit::Rdna3);
constexpr Family rdna4 =
    Family{Generation::Gfx12, rdnaFeatures | gfx11Additions, rdnaResources, 64 * kibibyte, "gfx12-generic"}
        .with(ArchitectedWorkgroupIds)
        .withLargeVgprFile()
        .with(MatrixUnit::Rdna4);
constexpr Family cdna5 =
    Family{Generation::Gfx1250, gfx11Additions | featureSet({Wave32, ArchitectedWorkgroupIds, KernargPreload}),
           gfx1250Resources}
        .withLds(320 * kibibyte)
        .with(MatrixUnit::Cdna5);

// Name, compute units, MHz, GiB, memory MHz, bus bits, L2 KiB, integrated. An integrated product has no memory of its
// own, so its figures are those of a typical system.
constexpr Product mi300x{"AMD Instinct MI300X", 304, 2100, 192, 1300, 8192, 4096};
constexpr Product rx6900xt{"AMD Radeon RX 6900 XT", 80, 2250, 16, 1000, 256, 4096};
constexpr Product rx7900xtx{"AMD Radeon RX 7900 XTX", 96, 2500, 24, 1250, 384, 6144};
constexpr Product rx9060xt{"AMD Radeon RX 9060 XT", 32, 3130, 16, 1258, 128, 4096};

constexpr std::array targets{
    cdna1.member("gfx908", 0x30, {"AMD Instinct MI100", 120, 1502, 32, 1200, 4096, 8192}),
    cdna2.member("gfx90a", 0x3f, {"AMD Instinct MI210", 104, 1700, 64, 1600, 4096, 8192}),
    cdna3.with(Fp8Fnuz).member("gfx942", 0x4c, mi300x),
    cdna3.withLds(160 * kibibyte)
        .with(MatrixUnit::Cdna4)
        .member("gfx950", 0x4f, {"AMD Instinct MI355X", 256, 2400, 288, 2000, 8192, 4096}),
    rdna2.member("gfx1030", 0x36, rx6900xt),
    rdna2.member("gfx1031", 0x37, {"AMD Radeon RX 6700 XT", 40, 2581, 12, 1000, 192, 3072}),
    rdna2.member("gfx1032", 0x38, {"AMD Radeon RX 6600 XT", 32, 2589, 8, 1000, 128, 2048}),
    rdna2.member("gfx1033", 0x39, {"AMD Custom GPU 0405", 8, 1600, 8, 2750, 128, 1024, true}),
    rdna2.member("gfx1034", 0x3e, {"AMD Radeon RX 6500 XT", 16, 2815, 4, 1125, 64, 1024}),
    rdna2.member("gfx1035", 0x3d, {"AMD Radeon 680M", 12, 2200, 8, 2400, 128, 2048, true}),
    rdna2.member("gfx1036", 0x45, {"AMD Radeon Graphics", 2, 2200, 8, 2600, 128, 256, true}),
    rdna3.withLargeVgprFile().member("gfx1100", 0x41, rx7900xtx),
    rdna3.withLargeVgprFile().member("gfx1101", 0x46, {"AMD Radeon RX 7800 XT", 60, 2430, 16, 1219, 256, 4096}),
    rdna3.member("gfx1102", 0x47, {"AMD Radeon RX 7600", 32, 2655, 8, 1125, 128, 2048}),
    rdna3.member("gfx1103", 0x44, {"AMD Radeon 780M", 12, 2700, 16, 2800, 128, 2048, true}),
    rdna3.member("gfx1150", 0x43, {"AMD Radeon 890M", 16, 2900, 16, 2800, 128, 2048, true}),
    rdna3.withLargeVgprFile().member("gfx1151", 0x4a, {"AMD Radeon 8060S", 40, 2900, 64, 4000, 256, 2048, true}),
    rdna3.member("gfx1152", 0x55, {"AMD Radeon 860M", 8, 3000, 16, 2800, 128, 1024, true}),
    rdna3.member("gfx1153", 0x58, {"AMD Radeon 820M", 2, 2800, 8, 2800, 128, 512, true}),
    rdna4.member("gfx1200", 0x48, rx9060xt),
    rdna4.member("gfx1201", 0x4e, {"AMD Radeon RX 9070 XT", 64, 2970, 16, 1258, 256, 8192}),
    // No data sheet is at hand for gfx1250, so it borrows the figures of gfx950.
    cdna5.member("gfx1250", 0x49, {"AMD Instinct (gfx1250)", 256, 2400, 288, 2000, 8192, 4096}),
    cdna3.genericTarget(0x5f, mi300x),
    rdna2.genericTarget(0x53, rx6900xt),
    rdna3.genericTarget(0x54, rx7900xtx),
    rdna4.genericTarget(0x59, rx9060xt),
};

template <typename Value>
const Target* findBy(Value Target::* field, Value value) {
  const auto* found = std::ranges::find(targets, value, field);
  return found == targets.end() ? nullptr : found;
}

} // namespace

const Target& Target::hardware() const { return isGeneric() ? *findBy(&Target::generic, name) : *this; }

std::span<const Target> allTargets() { return targets; }

const Target* findTarget(std::string_view name) { return findBy(&Target::name, name); }

const Target* findTargetByElfMachine(uint32_t elfMachine) { return findBy(&Target::elfMachine, elfMachine); }

} // namespace drywave::target

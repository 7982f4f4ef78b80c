#include "object/identity.h"

#include "object/metadata.h"

#include <fmt/core.h>

#include <array>

namespace drywave::object {
namespace {

using target::Feature;
using target::Setting;

constexpr uint32_t machineMask = 0xff;
constexpr unsigned xnackShift = 8, sramEccShift = 10;

Setting settingOf(uint32_t bits) {
  constexpr std::array settings{Setting::Any, Setting::Any, Setting::Off, Setting::On};
  return settings[bits % settings.size()];
}

} // namespace

std::optional<target::TargetId> targetOf(const ElfFile& elf) {
  const uint32_t flags = elf.header().e_flags;
  target::TargetId id{target::findTargetByElfMachine(flags & machineMask)};
  if (id.target == nullptr)
    return std::nullopt;
  if (id->has(Feature::Xnack))
    id.xnack = settingOf(flags >> xnackShift);
  if (id->has(Feature::SramEcc))
    id.sramEcc = settingOf(flags >> sramEccShift);
  return id;
}

uint32_t flagsOf(const target::TargetId& id) {
  constexpr uint32_t firstGenericVersion = 1U << 24;
  const auto bitsOf = [&](Feature feature, Setting setting) {
    return id->has(feature) ? 1 + static_cast<uint32_t>(setting) : 0;
  };
  return id->elfMachine | bitsOf(Feature::Xnack, id.xnack) << xnackShift |
         bitsOf(Feature::SramEcc, id.sramEcc) << sramEccShift | (id->isGeneric() ? firstGenericVersion : 0);
}

std::string targetNameOf(const ElfFile& elf) {
  if (const auto id = targetOf(elf))
    return id->str();
  const std::string stated = readMetadata(elf).target;
  return stated.empty() ? fmt::format("machine {:#x}", elf.header().e_flags & machineMask)
                        : std::string(withoutTriple(stated));
}

std::string_view withoutTriple(std::string_view text) {
  const size_t processor = text.find("-gfx");
  return text.substr((processor != std::string_view::npos ? processor : text.rfind('-')) + 1);
}

} // namespace drywave::object

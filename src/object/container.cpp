#include "object/container.h"

#include "object/identity.h"
#include "object/inventory.h"
#include "object/offload_bundle.h"
#include "support/error.h"
#include "support/file.h"
#include "support/limits.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::object {
namespace {

using Owner = std::shared_ptr<const void>;
using target::Setting;
using target::TargetId;

/// Higher is better: the device's own target, then settings as the device has them, then settings left open.
std::pair<bool, int> fitness(const TargetId& code, const TargetId& device) {
  const auto score = [](Setting wanted, Setting actual) {
    return wanted == Setting::Any ? 1 : wanted == actual ? 2 : -2;
  };
  return {!code->isGeneric(), score(code.xnack, device.xnack) + score(code.sramEcc, device.sramEcc)};
}

} // namespace

const Entry* Bundle::select(const TargetId& device) const {
  const TargetId actual = device.asDevice();
  const Entry* best = nullptr;
  for (const Entry& entry : entries)
    if (entry.target && device.canRun(*entry.target) &&
        (best == nullptr || fitness(*entry.target, actual) > fitness(*best->target, actual)))
      best = &entry;
  return best;
}

std::string Bundle::targetNames() const {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries)
    names.push_back(entry.targetName);
  return join(names);
}

std::vector<Bundle> readBundles(ByteView bytes, const Owner& owner) {
  std::vector<Bundle> bundles;
  forEachBundle(bytes, owner, [&](const Bundle& bundle, const std::string&) {
    if (!std::ranges::all_of(bundle.entries, [](const Entry& entry) { return isBitcode(entry.bytes); }))
      bundles.push_back(bundle);
  });
  if (bundles.empty())
    throw invalidInput("its GPU code is still LLVM IR, as -fgpu-rdc leaves it; link it first");
  return bundles;
}

std::vector<Bundle> readBundles(const std::filesystem::path& file) {
  const MappedFile mapping(file.string());
  try {
    return readBundles(mapping.bytes(), mapping.owner());
  } catch (const Error& error) {
    throw error.within(file.string());
  }
}

Bundle readBundleInMemory(const void* start) {
  if (start == nullptr)
    throw invalidInput("the address of the code object is null");
  // The headers are all there is to go by, so they are believed up to the size that a file may have.
  ByteView memory(static_cast<const uint8_t*>(start), limits::file);
  // The caller's string may be shorter than a magic number.
  const ByteView magic = memory.first(strnlen(static_cast<const char*>(start), 24));
  if (isOffloadBundle(magic))
    return takeOffloadBundle(memory, nullptr);
  if (ElfFile::recognises(magic))
    if (const ElfFile elf(memory); isGpuCode(elf))
      return {{{targetNameOf(elf), targetOf(elf), memory.first(std::min(elf.extent(), limits::file))}}};
  throw invalidInput("the memory holds neither a code object nor an offload bundle");
}

} // namespace drywave::object

// Finished GPU code lies in a host file's .hip_fatbin section, as one bundle for each source. Code that -fgpu-rdc has
// left for the linker lies elsewhere: Clang's older driver gives each target a section named after it, and the newer
// one puts a run of "offload binaries" in .llvm.offloading. DPC++ names its sections as the older driver does, and
// keeps the finished bundles of SYCL's kernels in one that has no target in its name.
#include "object/inventory.h"

#include "object/fatbin.h"
#include "object/foreign_files.h"
#include "object/identity.h"
#include "object/offload_bundle.h"
#include "support/error.h"

#include <algorithm>

namespace drywave::object {
namespace {

using Owner = std::shared_ptr<const void>;

constexpr std::string_view bundledSectionPrefix = "__CLANG_OFFLOAD_BUNDLE__", gpuTriple = "amdgcn-amd-amdhsa";
constexpr std::string_view syclSectionPrefix = "__CLANG_OFFLOAD_BUNDLE__sycl-amdgcn";

/// A linker pads what it puts one after another.
ByteView withoutLeadingZeros(ByteView bytes) {
  return {std::ranges::find_if(bytes, [](uint8_t byte) { return byte != 0; }), bytes.end()};
}

struct OffloadBinaryHeader {
  uint32_t magic, version;
  uint64_t size, entryOffset, entrySize;
};

struct OffloadBinaryEntry {
  uint16_t imageKind, language;
  uint32_t flags;
  uint64_t propertiesOffset, properties, imageOffset, imageSize;
};

class Search {
public:
  Search(const Owner& owner, const BundleVisitor& visit) : owner_(owner), visit_(visit) {}

  bool foundAny() const { return foundAny_; }

  /// Returns what to say should the file turn out to hold nothing.
  std::string_view readFile(ByteView bytes) {
    constexpr std::string_view emptyHostFile = "this host file holds no GPU code: it has no .hip_fatbin section";
    if (isOffloadBundle(bytes)) {
      readBundleSequence(bytes);
      return "the offload bundle holds no GPU code";
    }
    if (ElfFile::recognises(bytes)) {
      if (const ElfFile elf(bytes); isGpuCode(elf))
        found({{{targetNameOf(elf), targetOf(elf), bytes, owner_}}});
      else
        readSections(hostSections(bytes));
      return emptyHostFile;
    }
    if (isCoff(bytes)) {
      readSections(hostSections(bytes));
      return emptyHostFile;
    }
    if (isBitcode(bytes) && asText(bytes).contains(gpuTriple))
      found({{entryFor("amdgcn", bytes)}});
    return "this is neither a code object, an offload bundle, nor a program or library that holds them";
  }

  std::string_view readArchive(ByteView bytes) {
    for (const NamedBytes& member : archiveMembers(bytes)) {
      member_ = member.name;
      try {
        readFile(member.bytes);
      } catch (const Error& error) {
        throw error.within(member.name);
      }
    }
    return "no member of this archive holds GPU code";
  }

private:
  Entry entryFor(std::string_view targetName, ByteView bytes) const {
    return {std::string(targetName), target::TargetId::tryParse(targetName), bytes, owner_};
  }

  void found(const Bundle& bundle) {
    if (bundle.entries.empty())
      return;
    foundAny_ = true;
    visit_(bundle, member_);
  }

  void readBundleSequence(ByteView bytes) {
    for (ByteView rest = bytes; !rest.empty(); rest = withoutLeadingZeros(rest)) {
      if (!isOffloadBundle(rest))
        throw invalidInput("what follows at offset {:#x} is no offload bundle", bytes.size() - rest.size());
      found(takeOffloadBundle(rest, owner_));
    }
  }

  void readSections(const std::vector<NamedBytes>& sections) {
    Bundle unlinked;
    for (const auto& [name, bytes] : sections) {
      if (name == ".hip_fatbin" || name == ".hip_fat") // A PE file keeps eight letters of a name.
        readBundleSequence(bytes);
      else if (name.starts_with(syclSectionPrefix) && isOffloadBundle(bytes))
        readBundleSequence(bytes);
      else if (name.starts_with(bundledSectionPrefix) && name.contains(gpuTriple))
        unlinked.entries.push_back(entryFor(withoutTriple(name), bytes));
      else if (name == ".llvm.offloading")
        for (ByteView rest = bytes; !rest.empty(); rest = withoutLeadingZeros(rest))
          takeOffloadBinary(rest, unlinked);
    }
    found(unlinked);
  }

  void takeOffloadBinary(ByteView& rest, Bundle& bundle) const {
    constexpr std::string_view subject = "the .llvm.offloading section";
    const ByteReader section(rest, subject);
    const auto header = section.readAt<OffloadBinaryHeader>(0);
    if (header.magic != 0xad10ff10)
      throw invalidInput("{} holds something other than an offload binary", subject);
    if (header.version != 1)
      throw unsupported("{} has version {}; drywave reads version 1", subject, header.version);

    ByteReader binary(section.slice(0, header.size), subject), properties = binary;
    const auto entry = binary.readAt<OffloadBinaryEntry>(header.entryOffset);
    const auto nextString = [&] {
      binary.seek(properties.read<uint64_t>());
      return binary.takeCString();
    };
    properties.seek(entry.propertiesOffset);
    for (uint64_t left = entry.properties; left != 0; --left)
      if (const auto key = nextString(), value = nextString(); key == "arch" && value.starts_with("gfx"))
        bundle.entries.push_back(entryFor(value, binary.slice(entry.imageOffset, entry.imageSize)));
    rest = rest.subspan(header.size);
  }

  const Owner& owner_;
  const BundleVisitor& visit_;
  std::string member_;
  bool foundAny_ = false;
};

} // namespace

Form formOf(ByteView entry) {
  if (isBitcode(entry))
    return Form::Bitcode;
  return ElfFile::recognises(entry) && ElfFile(entry).header().e_type == ET_REL ? Form::Relocatable : Form::Linked;
}

void forEachBundle(ByteView bytes, const Owner& owner, const BundleVisitor& visit, Absence absence) {
  Search search(owner, visit);
  const std::string_view complaint = isArchive(bytes) ? search.readArchive(bytes) : search.readFile(bytes);
  if (search.foundAny() || absence == Absence::IsFine)
    return;
  if (!findNvidiaModules(bytes).empty())
    throw invalidInput("it holds only NVIDIA's code; 'drywave compile' makes a code object of its PTX");
  throw invalidInput("{}", complaint);
}

} // namespace drywave::object

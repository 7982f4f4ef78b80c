#include "package/package.h"

#include "object/identity.h"
#include "package/archive.h"
#include "package/sidecar.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/text_file.h"
#include "workflow/validation.h"

#include <algorithm>
#include <filesystem>

namespace drywave::package {
namespace {

using workflow::HashedFile;
using workflow::ModuleInfo;
using workflow::Validation;

const std::string& contentsOf(const PackedCandidate& candidate, std::string_view name) {
  const auto found = candidate.files.find(std::string(name));
  if (found == candidate.files.end())
    throw invalidInput("{} is missing", name);
  return found->second;
}

void checkTarget(const std::string& name, ByteView code, const std::string& architecture) {
  if (!object::ElfFile::recognises(code) || !object::isGpuCode(object::ElfFile(code)))
    throw invalidInput("{} is not a raw code object", name);
  const object::ElfFile elf(code);
  const auto actual = object::targetOf(elf), claimed = target::TargetId::tryParse(architecture);
  if (actual ? actual != claimed : object::targetNameOf(elf) != architecture)
    throw invalidInput("{} is code for {}, not for {}", name, object::targetNameOf(elf), architecture);
}

void checkRecord(const PackedCandidate& candidate) {
  const std::string& text = contentsOf(candidate, Validation::fileName);
  const Validation record = Validation::parse(text);
  const auto isSame = [](const HashedFile& a, const HashedFile& b) { return a.name == b.name && a.sha256 == b.sha256; };
  if (sha256Of(asBytes(text)) != candidate.info.validationRecord || record.verdict != workflow::Verdict::Passed ||
      !std::ranges::equal(record.code, candidate.info.files(), isSame))
    throw invalidInput("its record does not show that this code passed");
}

void checkAgainstChecksumFile(ByteView archive, const std::string& checksumFile) {
  const Strings lines = linesOf(readFile(checksumFile));
  const Strings words = wordsOf(lines.empty() ? "" : lines.front());
  if (words.empty() || lowerCase(words.front()) != sha256Of(archive))
    throw invalidInput("it does not have the hash that {} gives", checksumFile);
}

} // namespace

std::string PackedCandidate::targetFolder() const {
  std::string folder = lowerCase(info.architecture);
  std::ranges::replace(folder, ':', '_');
  return folder;
}

bool PackedCandidate::isSidecar(const std::string& file) const {
  return file != BuildInfo::fileName && file != Validation::fileName &&
         std::ranges::count(info.modules, file, &ModuleInfo::fileName) == 0;
}

void PackedCandidate::check() const {
  if (!isPlainFileName(targetFolder()))
    throw invalidInput("'{}' is not the name of a target", info.architecture);
  for (const HashedFile& file : info.files())
    if (std::ranges::none_of(omitted, [&](const std::string& module) { return module + ".hsaco" == file.name; }) &&
        sha256Of(asBytes(contentsOf(*this, file.name))) != file.sha256)
      throw invalidInput("{} does not have the hash that {} gives", file.name, BuildInfo::fileName);
  for (const auto& [file, contents] : files)
    if (isSidecar(file))
      Sidecar::parse(contents, file);
    else if (file.ends_with(".hsaco"))
      checkTarget(file, asBytes(contents), info.architecture);
  if (passed())
    checkRecord(*this);
}

Package Package::read(const std::string& path) {
  const Bytes archive = readFile(path);
  std::string subject = path;
  try {
    if (isFile(checksumFileOf(path)))
      checkAgainstChecksumFile(archive, checksumFileOf(path));
    Files members = parseArchive(archive);
    const auto index = members.extract(std::string(indexName));
    if (index.empty())
      throw invalidInput("it has no {}, so 'drywave pack' did not write it", indexName);
    Package package = fromIndex(index.mapped(), members);
    if (!members.empty())
      throw invalidInput("{} is not listed in {}", members.begin()->first, indexName);
    if (package.candidates.empty())
      throw invalidInput("it holds no candidate");
    for (PackedCandidate& candidate : package.candidates) {
      subject = fmt::format("{}: {}", path, candidate.name);
      candidate.info = BuildInfo::parse(asBytes(contentsOf(candidate, BuildInfo::fileName)));
      candidate.check();
    }
    return package;
  } catch (const Error& error) {
    throw error.within(subject);
  }
}

std::string Package::write(const std::string& path) const {
  Files members{{std::string(indexName), index()}};
  for (const PackedCandidate& candidate : candidates)
    for (const auto& [name, contents] : candidate.files)
      members[candidate.name + '/' + name] = contents;
  const std::string archive = formatArchive(members, path);
  std::string hash = sha256Of(asBytes(archive));
  writeFile(path, archive);
  writeChecksumFile(path, hash);
  return hash;
}

void writeChecksumFile(const std::string& archive, const std::string& sha256) {
  writeFile(checksumFileOf(archive),
            fmt::format("{}  {}\n", sha256, std::filesystem::path(archive).filename().string()));
}

} // namespace drywave::package

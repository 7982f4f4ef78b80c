#include "package/package.h"

#include "object/identity.h"
#include "package/archive.h"
#include "package/sidecar.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/limits.h"
#include "support/text_file.h"
#include "workflow/validation.h"

#include <algorithm>
#include <filesystem>
#include <set>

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
  const Strings lines = linesOf(MappedFile(checksumFile).bytes());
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
         (!file.ends_with(".hsaco") || std::ranges::count(info.modules, file, &ModuleInfo::fileName) == 0);
}

void PackedCandidate::check() const {
  if (!isPlainFileName(targetFolder()))
    throw invalidInput("'{}' is not the name of a target", info.architecture);
  std::set<std::string> absent, code;
  for (const std::string& module : omitted)
    absent.insert(ModuleInfo{module}.fileName());
  for (const ModuleInfo& module : info.modules)
    code.insert(module.fileName());
  for (const HashedFile& file : info.files())
    if (!absent.contains(file.name) && sha256Of(asBytes(contentsOf(*this, file.name))) != file.sha256)
      throw invalidInput("{} does not have the hash that {} gives", file.name, BuildInfo::fileName);
  for (const auto& [file, contents] : files)
    if (code.contains(file))
      checkTarget(file, asBytes(contents), info.architecture);
    else if (isSidecar(file))
      Sidecar::parse(contents, file);
  if (passed())
    checkRecord(*this);
}

Package Package::read(const std::string& path) {
  const MappedFile file(path);
  const ByteView archive = file.bytes();
  std::string subject = path;
  try {
    limits::checkSize("the archive", archive.size(), limits::unpackedPackage);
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

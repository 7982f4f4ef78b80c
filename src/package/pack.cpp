#include "package/pack.h"

#include "package/sidecar.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/text.h"
#include "support/text_file.h"
#include "workflow/validation.h"

#include <algorithm>
#include <filesystem>

namespace drywave::package {
namespace {

namespace fs = std::filesystem;
using workflow::BuiltCandidate;
using workflow::Standing;

/// Porters' build-info.json does not list the sidecars beside it, so they are known by their rows.
void addUnlistedSidecars(const BuiltCandidate& source, PackedCandidate& packed) {
  for (const fs::path& path : fs::directory_iterator(source.folder))
    if (const std::string name = path.filename();
        isFile(path) && isPlainFileName(name) && packed.isSidecar(name) && !name.ends_with(".log"))
      if (std::string text = readTextFile(path); Sidecar::recognises(text))
        packed.files[name] = std::move(text);
}

/// What goes out in spite of its standing must not carry a verdict or hashes from better days.
void describeAsItIs(BuildInfo& info, const Files& files) {
  const auto rehash = [&](const std::string& name, std::string& hash) {
    if (files.contains(name))
      hash = sha256Of(asBytes(files.at(name)));
  };
  for (workflow::ModuleInfo& module : info.modules)
    rehash(module.fileName(), module.sha256);
  for (workflow::HashedFile& sidecar : info.sidecars)
    rehash(sidecar.name, sidecar.sha256);
  if (info.validation == nameOf(workflow::Verdict::Passed)) {
    info.validation = nameOf(workflow::Verdict::Pending);
    info.validationRecord.clear();
  }
}

PackedCandidate load(const BuiltCandidate& source, const Standing& standing, const PackRequest& request) {
  PackedCandidate packed{.name = source.name(), .standing = std::string(nameOf(standing.state)), .info = source.info};
  if (!isPlainFileName(packed.name) || packed.name == Package::indexName)
    throw invalidInput("its folder needs a plain name");
  for (const workflow::ModuleInfo& module : source.info.modules)
    if (module.redistributable || request.includeNonRedistributable)
      packed.files[module.fileName()] = readTextFile(source.pathOf(module.fileName()));
    else
      packed.omitted.push_back(module.name);
  for (const workflow::HashedFile& sidecar : source.info.sidecars)
    packed.files[sidecar.name] = readTextFile(source.pathOf(sidecar.name));
  if (source.info.inputHash.empty())
    addUnlistedSidecars(source, packed);

  if (!packed.passed())
    describeAsItIs(packed.info, packed.files);
  if (!packed.info.validationRecord.empty() && !standing.recordText.empty())
    packed.files[std::string(workflow::Validation::fileName)] = standing.recordText;
  packed.files[std::string(BuildInfo::fileName)] = packed.info.json();
  packed.check();
  return packed;
}

/// `install` could not choose between two builds of one variant.
void checkAreDistinct(const std::vector<BuiltCandidate>& candidates) {
  std::map<Strings, std::string> folders;
  for (const BuiltCandidate& candidate : candidates)
    for (const Strings& identity : {Strings{candidate.name()}, Strings{candidate.label(), candidate.info.numerics}})
      if (const auto [earlier, isNew] = folders.try_emplace(identity, candidate.folder); !isNew)
        throw invalidInput("{} and {} have the same name, or the same target and variant; pack one of them",
                           earlier->second, candidate.folder);
}

void add(const BuiltCandidate& candidate, const PackRequest& request, Packing& packing) {
  const Standing standing = standingOf(candidate, request.recipe);
  const bool isRefused = standing.state != Standing::State::Passed && !request.allowUnverified;
  if (!standing.reason.empty())
    (isRefused ? packing.refusals : packing.warnings)
        .push_back(fmt::format("{} ({}): {}", candidate.name(), nameOf(standing.state), standing.reason));
  if (!isRefused)
    packing.package.candidates.push_back(load(candidate, standing, request));
}

} // namespace

Packing gather(const PackRequest& request) {
  auto [candidates, notBuilt] = workflow::findCandidates(request.paths);
  std::ranges::sort(candidates, {}, &BuiltCandidate::name);
  checkAreDistinct(candidates);

  Packing packing{{DRYWAVE_VERSION, request.allowUnverified}};
  if (!notBuilt.empty())
    packing.warnings.push_back("these failed to build, and are not in the package: " + join(notBuilt));
  for (const BuiltCandidate& candidate : candidates)
    try {
      add(candidate, request, packing);
    } catch (const Error& error) {
      throw error.within(candidate.name());
    }

  const auto hasCode = [](const PackedCandidate& each) { return each.omitted.size() < each.info.modules.size(); };
  if (packing.refusals.empty() && std::ranges::none_of(packing.package.candidates, hasCode))
    throw invalidInput("no module is redistributable; --include-non-redistributable packs them anyway");
  return packing;
}

} // namespace drywave::package

#include "package/install.h"

#include "package/sidecar.h"
#include "workflow/validation.h"

#include <algorithm>

namespace drywave::package {
namespace {

/// A row for a module that is not in the package would push out the row of the user's own build of it.
Sidecar withoutOmittedModules(Sidecar sidecar, const PackedCandidate& candidate) {
  for (const workflow::ModuleInfo& module : candidate.info.modules)
    if (std::ranges::count(candidate.omitted, module.name) != 0) {
      sidecar.hashes.erase(module.name);
      for (const workflow::KernelUse& kernel : module.kernels)
        sidecar.hashes.erase(kernel.name);
    }
  return sidecar;
}

void addChanges(const PackedCandidate& candidate, const std::string& place, const Prefix& prefix,
                Prefix::Changes& changes) {
  // An earlier candidate's record must not seem to speak for this one.
  changes[place + std::string(workflow::Validation::fileName)] = std::nullopt;
  for (const auto& [name, contents] : candidate.files) {
    const std::string path = place + name;
    if (!candidate.isSidecar(name)) {
      changes[path] = contents;
      continue;
    }
    const Sidecar incoming = withoutOmittedModules(Sidecar::parse(contents, name), candidate);
    Sidecar merged = Sidecar::parse(prefix.read(path).value_or(""), "the installed " + path);
    merged.merge(incoming);
    if (!incoming.hashes.empty())
      changes[path] = merged.text();
  }
}

} // namespace

std::string placeOf(const PackedCandidate& candidate, Layout layout) {
  return layout == Layout::Flat ? "" : candidate.targetFolder() + '/';
}

Prefix::Outcome install(const Choice& choice, const std::string& prefix, Layout layout) {
  try {
    Prefix folder(prefix);
    Prefix::Changes changes;
    for (const PackedCandidate* candidate : choice.candidates)
      addChanges(*candidate, placeOf(*candidate, layout), folder, changes);
    return folder.apply(std::move(changes));
  } catch (const std::filesystem::filesystem_error& error) {
    throw invalidInput("cannot install in {}: {}", prefix, error.what());
  }
}

} // namespace drywave::package

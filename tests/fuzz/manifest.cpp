// The files that go with candidates: build-info.json, validation.json, latest-build.json, sidecars and suppressions.
#include "check/suppressions.h"
#include "fuzz.h"
#include "package/sidecar.h"
#include "workflow/validation.h"

namespace drywave {
namespace {

/// `reprint` parses a text and prints the result. Returns whether it takes this one.
bool isStable(std::string_view text, std::string (*reprint)(const std::string&)) {
  std::string first, second;
  if (!fuzz::attempt([&] { first = reprint(std::string(text)); }))
    return false;
  fuzz::require(fuzz::attempt([&] { second = reprint(first); }) && first == second,
                "what is written reads back the same");
  return true;
}

std::string reprintBuildInfo(const std::string& text) {
  workflow::BuildInfo info = workflow::BuildInfo::parse(asBytes(text));
  info.validation = "passed";
  for (workflow::ModuleInfo& module : info.modules)
    module.sha256.assign(module.sha256.size(), '0');
  return info.json();
}

std::string reprintValidation(const std::string& text) { return workflow::Validation::parse(text).json(); }

std::string reprintSidecar(const std::string& text) { return package::Sidecar::parse(text, "input").text(); }

std::string reprintSuppressions(const std::string& text) {
  check::Suppressions suppressions;
  suppressions.add(text, "input");
  return suppressions.str();
}

} // namespace

void fuzz::parse(ByteView input) {
  bool isKnown = false;
  for (const auto reprint : {reprintBuildInfo, reprintValidation, reprintSidecar, reprintSuppressions})
    isKnown |= isStable(asText(input), reprint);
  if (isKnown)
    return;
  writeFile(scratch() / workflow::LatestBuild::fileName, input);
  workflow::LatestBuild::read(scratch().path());
}

} // namespace drywave

// Two files cannot be replaced in one step, so build-info.json holds the hash of its record, and replacing it is the
// step that counts. The new record waits under a second name until then, and a reader takes whichever has that hash.
#include "workflow/validation.h"

#include "support/checksum.h"
#include "support/file.h"
#include "support/hash.h"
#include "workflow/recipe.h"
#include "workflow/store.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace drywave::workflow {
namespace {

namespace fs = std::filesystem;
using State = Standing::State;

constexpr std::string_view waitingName = ".validation.next";

std::optional<std::string> recordOf(const BuiltCandidate& candidate) {
  // In this order, a record that is renamed meanwhile is still found.
  for (const std::string_view name : {waitingName, Validation::fileName})
    if (isFile(candidate.pathOf(name)))
      if (std::string text = readTextFile(candidate.pathOf(name));
          sha256Of(asBytes(text)) == candidate.info.validationRecord)
        return text;
  return std::nullopt;
}

bool areEqual(const std::vector<HashedFile>& first, const std::vector<HashedFile>& second) {
  return std::ranges::equal(first, second, [](auto& a, auto& b) { return a.name == b.name && a.sha256 == b.sha256; });
}

/// All candidates of a recipe share its data, so a large file is hashed once for as long as it stays untouched.
std::string sha256OfFile(const std::string& path) {
  constexpr off_t large = 16 << 20;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || status.st_size < large)
    return sha256Of(readFile(path));
  thread_local std::map<std::tuple<dev_t, ino_t, off_t, time_t, long>, std::string> known;
  std::string& hash =
      known[{status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec}];
  if (hash.empty())
    hash = sha256Of(MappedFile(path).bytes());
  return hash;
}

std::string changeOfInputs(const Validation& record, const std::string& recipe) {
  Node root = readDocument(recipe);
  expandVariables(root, stillDeclared(record.variables, root));
  if (hashOfCases(root) != record.casesHash)
    return fmt::format("the cases of {} have changed", recipe);
  for (const HashedFile& file : record.data) {
    const std::string path = fs::path(recipe).parent_path() / file.name;
    if (!isFile(path))
      return fmt::format("the data file {} is gone", file.name);
    if (sha256OfFile(path) != file.sha256)
      return fmt::format("the data file {} has changed", file.name);
  }
  return {};
}

/// A control may have sources of its own, and then a change to them leaves its variants up to date.
std::string changeOfPeers(const Validation& record, const BuiltCandidate& candidate, const LatestBuild& latest) {
  if (std::ranges::count(latest.candidates, candidate.name()) == 0)
    return {};
  for (const Validation::Peer& peer : record.peers)
    for (const std::string& name : latest.candidates)
      if (const std::string folder = fs::path(candidate.parent()) / name;
          name.substr(0, name.rfind('-')) == peer.label && isFolder(folder) &&
          !areEqual(BuildInfo::read(folder).files(), peer.code))
        return fmt::format("{}, which it was compared with, has other code now", peer.label);
  return {};
}

} // namespace

std::string_view nameOf(Verdict verdict) {
  return std::array{"pending", "passed", "failed"}.at(std::to_underlying(verdict));
}

std::string_view nameOf(State state) {
  return std::array{"pending", "passed", "failed", "changed"}.at(std::to_underlying(state));
}

std::string hashOfCases(const Node& recipeRoot) {
  Hasher hash;
  for (const char* key : {"verify", "case"})
    if (const Node* node = recipeRoot.find(key))
      hash.add(node->hash());
  return hash.digest();
}

void recordValidation(const BuiltCandidate& candidate, const Validation& validation) {
  const Draft draft(candidate.parent());
  BuiltCandidate now = BuiltCandidate::read(candidate.folder);
  const std::string waiting = now.pathOf(waitingName), lasting = now.pathOf(Validation::fileName);
  if (isFile(waiting) && recordOf(now) == readTextFile(waiting))
    moveTo(waiting, lasting); // A kill came just before this.

  const std::string text = validation.json(), infoName(BuildInfo::fileName);
  if (recordOf(now) == text && now.info.validation == nameOf(validation.verdict))
    return;
  now.info.validation = nameOf(validation.verdict);
  now.info.validationRecord = sha256Of(asBytes(text));
  draft.write({{"record", text}, {infoName, now.info.json()}});
  moveTo(draft.pathOf("record"), waiting);
  moveTo(draft.pathOf(infoName), now.pathOf(infoName));
  moveTo(waiting, lasting);
}

std::optional<std::string> changeSince(const Validation& record, const BuiltCandidate& candidate,
                                       const std::string& recipe) {
  if (record.label != candidate.label())
    return fmt::format("its record is that of {}", record.label);
  if (std::string damage = candidate.damage(); !damage.empty())
    return damage;
  if (!areEqual(record.code, candidate.info.files()))
    return "its code is not the code that was verified";

  const std::optional<LatestBuild> latest = LatestBuild::read(candidate.parent());
  if (std::string change = latest ? changeOfPeers(record, candidate, *latest) : ""; !change.empty())
    return change;
  if (!recipe.empty())
    return changeOfInputs(record, recipeFileAt(recipe));
  const std::string recorded = (fs::path(candidate.folder) / record.recipe).lexically_normal();
  for (const std::string& path : {recorded, latest ? latest->recipe : ""})
    if (isFile(path))
      return changeOfInputs(record, path);
  return std::nullopt;
}

Standing standingOf(const BuiltCandidate& candidate, const std::string& recipe) {
  const std::string& said = candidate.info.validation;
  const std::optional<std::string> text = recordOf(candidate);
  if (!text) {
    if (said == nameOf(Verdict::Failed))
      return {State::Failed, "its build-info.json says that it failed"};
    if (said != nameOf(Verdict::Passed))
      return {State::Pending, "it has not been verified"};
    if (candidate.info.validationRecord.empty())
      return {State::Pending, "its build-info.json says that it passed, but there is no record of that"};
    return {State::Changed, fmt::format("its {} is missing or has been changed", Validation::fileName)};
  }

  Standing standing{.record = Validation::parse(*text), .recordText = *text};
  const Validation& record = *standing.record;
  if (record.verdict != Verdict::Passed) {
    standing.state = record.verdict == Verdict::Failed ? State::Failed : State::Pending;
    standing.reason = record.reasons.empty() ? "it did not pass" : record.reasons.front();
    return standing;
  }
  const std::optional<std::string> change = said == nameOf(Verdict::Passed)
                                                ? changeSince(record, candidate, recipe)
                                                : fmt::format("its validation has been set to '{}'", said);
  standing.state = !change || change->empty() ? State::Passed : State::Changed;
  standing.reason = change.value_or("its recipe is not here, so the cases and data were not compared with the record");
  return standing;
}

} // namespace drywave::workflow

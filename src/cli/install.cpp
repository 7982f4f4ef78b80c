#include "package/install.h"

#include "cli/subcommand.h"
#include "inspect/json_writer.h"
#include "support/file.h"
#include "support/text.h"

#include <set>

namespace drywave::cli {
namespace {

using package::PackedCandidate;

class Install : public Subcommand {
public:
  void declare(Options& options) override {
    options.positional("FILE", "An archive from 'drywave pack'", storeIn(archive_)).required();
    options.value("--prefix", "DIR", "The folder that takes a subfolder for each target", storeIn(prefix_)).required();
    options.value("--arch", "TARGET", "Only the code for this GPU, straight into the prefix",
                  [this](const std::string& name) { wishes_.device = target::TargetId::parse(name); });
    options
        .value("--set", "AXIS=VALUE", "Choose a variant (default: each target's default)",
               [this](const std::string& text) {
                 const auto [axis, value] = splitAssignment(text, "AXIS=VALUE");
                 if (!wishes_.values.emplace(axis, value).second)
                   throw invalidInput("{} is given twice, but a target takes one candidate", axis);
               })
        .repeatable();
    options.flag("--json", "Print a report as JSON", json_);
  }

  int run() override {
    if (prefix_.empty())
      throw invalidInput("--prefix is empty");
    const package::Package package = package::Package::read(archive_);
    const package::Choice choice = choose(package, wishes_);
    const package::Strings warnings = warningsOn(choice);
    for (const std::string& warning : warnings)
      warn(warning);

    const package::Prefix::Outcome outcome = install(choice, prefix_, layout());
    for (const PackedCandidate* candidate : choice.candidates)
      fmt::print(stderr, "drywave: {} {} in {}\n", candidate->name,
                 outcome.changedFiles == 0 ? "is already" : "installed", folderOf(*candidate));
    if (!outcome.keptIn.empty())
      fmt::print(stderr, "drywave: the files that were replaced are in {}\n", outcome.keptIn);
    if (json_)
      printJson(choice, outcome, warnings);
    return Success;
  }

private:
  package::Layout layout() const {
    return wishes_.device ? package::Layout::Flat : package::Layout::FolderForEachTarget;
  }

  std::string folderOf(const PackedCandidate& candidate) const {
    return std::filesystem::path(prefix_) / placeOf(candidate, layout());
  }

  package::Strings warningsOn(const package::Choice& choice) const {
    package::Strings warnings = choice.notes;
    if (const std::string checksumFile = package::checksumFileOf(archive_); !isFile(checksumFile))
      warnings.push_back(
          fmt::format("{} is missing, so only the hashes inside the archive were checked", checksumFile));
    std::set<std::string> omitted;
    for (const PackedCandidate* candidate : choice.candidates) {
      omitted.insert(candidate->omitted.begin(), candidate->omitted.end());
      if (!candidate->passed())
        warnings.push_back(fmt::format("{} was packed unverified ({})", candidate->name, candidate->standing));
    }
    if (!omitted.empty())
      warnings.push_back(fmt::format("the archive was packed without {} (not redistributable)",
                                     join(package::Strings(omitted.begin(), omitted.end()))));
    return warnings;
  }

  void printJson(const package::Choice& choice, const package::Prefix::Outcome& outcome,
                 const package::Strings& warnings) const {
    inspect::JsonWriter json;
    json.objects("candidates", choice.candidates, [&](const PackedCandidate* candidate) {
      json.text("name", candidate->name);
      json.text("architecture", candidate->info.architecture);
      json.text("validation", candidate->standing);
      json.text("folder", folderOf(*candidate));
    });
    json.number("changedFiles", outcome.changedFiles);
    if (outcome.keptIn.empty())
      json.null("replaced");
    else
      json.text("replaced", outcome.keptIn);
    json.texts("warnings", warnings);
    json.finish();
  }

  std::string archive_, prefix_;
  package::Wishes wishes_;
  bool json_ = false;
};

const Registration<Install>
    installCommand({.name = "install",
                    .summary = "Check a packed archive, and install one candidate for each target",
                    .example = "drywave install kernels.tar.zst --prefix /opt/app/kernels\n"
                               "drywave install kernels.tar.zst --prefix kernels --arch gfx1101 --set exchange=lds"});

} // namespace
} // namespace drywave::cli

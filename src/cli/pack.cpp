#include "package/pack.h"

#include "cli/subcommand.h"
#include "inspect/json_writer.h"
#include "support/text.h"
#include "support/words.h"

#include <set>

namespace drywave::cli {
namespace {

using package::PackedCandidate;

class Pack : public Subcommand {
public:
  void declare(Options& options) override {
    options.positional("DIR", "Candidates, or an output folder for those of its latest build", appendTo(request_.paths))
        .required()
        .repeatable();
    options.value("-o,--output", "FILE", "The archive: .tar.zst, .tar.gz or .tar", storeIn(output_)).required();
    options.value("--recipe", "RECIPE", "The recipe with the cases (default: the one that verified them)",
                  storeIn(request_.recipe));
    options.flag("--allow-unverified", "Pack candidates that have not passed, and record that",
                 request_.allowUnverified);
    options.flag("--include-non-redistributable", "Pack the modules that the recipe marks as not redistributable",
                 request_.includeNonRedistributable);
    options.flag("--json", "Print a report as JSON", json_);
  }

  int run() override {
    const package::Packing packing = package::gather(request_);
    for (const std::string& warning : packing.warnings)
      warn(warning);
    for (const std::string& refusal : packing.refusals)
      fmt::print(stderr, "drywave: cannot pack: {}\n", refusal);

    const bool isRefused = !packing.refusals.empty();
    const std::string hash = isRefused ? "" : packing.package.write(output_);
    if (!isRefused)
      summarise(packing.package.candidates);
    else
      fmt::print(stderr,
                 "drywave: nothing was written; verify, name only those that passed, or use --allow-unverified\n");
    if (json_)
      printJson(packing, hash);
    return isRefused ? Failure : Success;
  }

private:
  void summarise(const std::vector<PackedCandidate>& candidates) const {
    std::set<std::string> omitted;
    for (const PackedCandidate& candidate : candidates)
      omitted.insert(candidate.omitted.begin(), candidate.omitted.end());
    if (!omitted.empty())
      fmt::print(stderr, "drywave: left out as not redistributable: {}\n",
                 join(package::Strings(omitted.begin(), omitted.end())));
    fmt::print(stderr, "drywave: packed {} in {}\n", counted(candidates.size(), "candidate"), output_);
  }

  void printJson(const package::Packing& packing, const std::string& hash) const {
    inspect::JsonWriter json;
    if (!hash.empty()) {
      json.text("archive", output_);
      json.text("sha256", hash);
      json.objects("candidates", packing.package.candidates, [&](const PackedCandidate& candidate) {
        json.text("name", candidate.name);
        json.text("validation", candidate.standing);
        json.texts("omitted", candidate.omitted);
      });
    }
    json.texts("refusals", packing.refusals);
    json.texts("warnings", packing.warnings);
    json.finish();
  }

  package::PackRequest request_;
  std::string output_;
  bool json_ = false;
};

const Registration<Pack> packCommand({.name = "pack",
                                      .summary = "Write verified candidates into a reproducible archive",
                                      .example = "drywave pack out -o kernels.tar.zst"});

} // namespace
} // namespace drywave::cli

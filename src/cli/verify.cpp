#include "verify/verify.h"

#include "cli/output_diverted.h"
#include "cli/outputs.h"
#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "support/file.h"
#include "support/text.h"
#include "support/words.h"

namespace drywave::cli {
namespace {

using verify::Result;

constexpr unsigned maxShards = 100'000;

ExitCode exitCodeOf(Result result) {
  if (result == Result::Passed)
    return Success;
  return result == Result::Faulted ? KernelFault : result == Result::Failed ? Failure : Unsupported;
}

class Verify : public Subcommand {
public:
  void declare(Options& options) override {
    options.positional("DIR", "Candidates, or an output folder for those of its latest build", appendTo(request_.paths))
        .required()
        .repeatable();
    options.value("--recipe", "RECIPE", "The recipe with the cases (default: the one that built them)",
                  storeIn(request_.recipe));
    options.value("--arch", "TARGET[,...]", "Only the candidates for these targets", appendEachTo(request_.targets))
        .repeatable();
    options.value("--case", "NAME", "Only this case; no candidate then passes", appendTo(request_.cases)).repeatable();
    options.flag("--check", "Let the tools of `check` watch, and fail on a finding", request_.check);
    run_.declareEngine(options, {"auto", "interp", "jit", "cuda", "hip"});
    options.value("--hip-library", "FILE", "The runtime for --engine hip (default: the installed one)",
                  storeIn(request_.hipLibrary));
    options.value("-j,--jobs", "N", "Cases that run at once (default: one a thread)", storeJobsIn(request_.jobs));
    options.flag("--rerun", "Run unchanged cases too", request_.rerun);
    options.value("--shard", "I/N", "Do part I of N of the runs, from 1, and leave the verdicts to --merge",
                  [this](const std::string& text) { parseShard(text); });
    options.flag("--merge", "Run nothing, and judge what the shards have left", request_.merge);
    options
        .value("--results", "DIR", "Where runs are kept (default: .verify in the output folder)",
               appendTo(request_.resultFolders))
        .repeatable();
    options.value("--save", "DIR", "Write the inputs and each candidate's outputs as .npy files",
                  storeIn(request_.saveFolder));
    options.flag("--json", "Print the report as JSON, in place of the table", json_);
    options.value("--junit", "FILE", "Write the report as JUnit XML", storeIn(junitFile_));
    options.value("--html", "FILE", "Write the report as one web page", storeIn(htmlFile_));
  }

  int run() override {
    for (const std::string& file : {junitFile_, htmlFile_}) {
      if (!file.empty() && request_.shards != 0)
        throw invalidInput("a shard judges nothing, so --junit and --html go with --merge");
      if (!file.empty())
        checkOutput(file);
    }
    const verify::Report report = runQuietly();
    for (const std::string& warning : report.warnings)
      warn(warning);
    fmt::print(stderr, "drywave: {}, {} from earlier\n", counted(report.runs, "run"), report.reused);
    if (!junitFile_.empty())
      writeFile(junitFile_, report.junit());
    if (!htmlFile_.empty())
      writeFile(htmlFile_, report.html());
    fmt::print("{}", json_ ? report.json() : report.text());
    return request_.shards != 0 ? Success : exitCodeOf(report.worst());
  }

private:
  void parseShard(const std::string& text) {
    const std::vector<std::string> parts = split(text, '/');
    if (parts.size() != 2)
      throw invalidInput("'{}' is not I/N", text);
    request_.shards = parseNumber(parts[1], 1, maxShards);
    request_.shard = parseNumber(parts[0], 1, request_.shards);
  }

  /// What kernels print stays out of the report.
  verify::Report runQuietly() {
    request_.engine = run_.engine;
    request_.numerics = run_.numerics;
    request_.threads = run_.threads;
    request_.timeoutSeconds = run_.timeoutSeconds;
    request_.onProgress = [](const std::string& candidate, const std::string& testCase, size_t ended, size_t total) {
      fmt::print(stderr, "[{}/{}] {} {}\n", ended, total, printable(candidate), printable(testCase));
    };
    const OutputDiverted diverted;
    return verify::verify(request_);
  }

  verify::Request request_;
  RunOptions run_;
  bool json_ = false;
  std::string junitFile_, htmlFile_;
};

const Registration<Verify> verifyCommand({
    .name = "verify",
    .summary = "Run a recipe's cases on its candidates, and record which passed",
    .example = "drywave verify out --html report.html\n"
               "drywave verify out --shard 2/4\n"
               "drywave verify out --merge --junit report.xml",
});

} // namespace
} // namespace drywave::cli

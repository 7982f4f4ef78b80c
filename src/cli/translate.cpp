#include "rewrite/translate/translate.h"

#include "cli/outputs.h"
#include "cli/subcommand.h"
#include "inspect/item.h"
#include "inspect/json_writer.h"
#include "object/offload_bundle.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/words.h"

#include <algorithm>

namespace drywave::cli {
namespace {

/// One code object on its way.
struct Job {
  object::Entry source;
  inspect::Place place;
  Bytes result;
  size_t kernels = 0;
  bool hasVirtualLds = false;
};

class Translate : public Subcommand {
public:
  void declare(Options& options) override {
    options.positional("FILE", "A code object, a bundle, or a program or library", storeIn(file_)).required();
    options
        .value("--to", "TARGET", "The target to make code for",
               [this](auto& name) { to_ = target::TargetId::parse(name); })
        .required();
    options.value("-o,--output", "FILE", "Where to write it", storeIn(output_)).required();
    options.value("--from", "TARGET", "Which of the file's targets to start from (default: the nearest)",
                  appendTo(filter_.targets));
    options.value("--kernel", "NAME", "Of a library, only the code objects with this kernel", appendTo(filter_.kernels))
        .repeatable();
    options.value("--shared", "BYTES", "The dynamic LDS that launches ask for; the result is launched with none",
                  [this](auto& number) { options_.dynamicLdsBytes = parseNumber(number, 0, UINT32_MAX); });
    options.value("--slots", "N", "How many blocks can have virtual LDS at a time (default: one a compute unit)",
                  [this](auto& number) { options_.ldsSlots = parseNumber(number, 1, UINT16_MAX); });
    options.flag("--json", "Print JSON", json_);
  }

  int run() override {
    checkOutput(output_, {&file_, 1});
    std::vector<Job> jobs = chooseSources();
    forEachInParallel(jobs.size(), 0, [&](size_t index) { translate(jobs[index], jobs.size() > 1); });
    Bytes contents;
    for (const Job& job : jobs) {
      if (jobs.size() == 1)
        contents = job.result;
      else
        object::appendOffloadBundle(contents, std::array{object::Entry{to_.str(), to_, job.result}});
    }
    writeFile(output_, contents);
    json_ ? printJson(jobs) : printText(jobs);
    return Success;
  }

private:
  std::vector<Job> chooseSources() const {
    std::vector<Job> jobs;
    inspect::Sieve sieve(filter_);
    inspect::forEachBundle(file_, [&](const object::Bundle& bundle, const inspect::Place& place) {
      object::Bundle offered;
      std::ranges::copy_if(bundle.entries, std::back_inserter(offered.entries),
                           [&](const object::Entry& entry) { return sieve.passes(entry); });
      if (offered.entries.empty())
        return;
      const object::Entry* source = rewrite::bestSource(offered, to_);
      if (source == nullptr)
        throw unsupported("drywave cannot read code for {}", offered.targetNames());
      if (object::formOf(source->bytes) != object::Form::Linked)
        throw invalidInput("its code for {} is not linked yet", source->targetName);
      if (!sieve.namesKernels() || !sieve.chosenFrom(inspect::Item(*source, place)).empty())
        jobs.push_back({*source, place});
    });
    sieve.checkAllMatched(file_);
    if (jobs.empty())
      throw invalidInput("{} holds no code object", file_);
    return jobs;
  }

  void translate(Job& job, bool namesPlace) const try {
    const object::CodeObject code = job.source.open();
    job.result = rewrite::translate(code, to_, options_);
    job.kernels = code.kernels().size();
    job.hasVirtualLds = object::CodeObject(job.result, nullptr).findSymbol(rewrite::ldsPoolName) != nullptr;
  } catch (const Error& error) {
    throw error.within(namesPlace ? fmt::format("{}, {}", file_, job.place.str()) : file_);
  }

  void printText(std::span<const Job> jobs) const {
    for (const Job& job : jobs)
      fmt::print(stderr, "{}{} to {}: {}{}\n", jobs.size() > 1 ? job.place.str() + ", " : "", job.source.targetName,
                 to_.str(), counted(job.kernels, "kernel"), job.hasVirtualLds ? ", with virtual LDS" : "");
  }

  void printJson(std::span<const Job> jobs) const {
    inspect::JsonWriter json;
    json.objects("objects", jobs, [&](const Job& job) {
      json.number("bundle", job.place.bundle);
      json.text("from", job.source.targetName);
      json.text("to", to_.str());
      json.number("kernels", job.kernels);
      json.flag("virtualLds", job.hasVirtualLds);
      json.number("bytes", job.result.size());
    });
    json.finish();
  }

  std::string file_, output_;
  target::TargetId to_;
  inspect::Filter filter_;
  rewrite::TranslateOptions options_;
  bool json_ = false;
};

const Registration<Translate> translateCommand({
    .name = "translate",
    .summary = "Turn finished code for one target into code for another",
    .example = "drywave translate gemm.gfx950.hsaco --to gfx942 -o gemm.gfx942.hsaco\n"
               "drywave translate triton.hsaco --to gfx942 --shared 98304 -o small-lds.hsaco\n"
               "drywave translate librocrand.so.1 --to gfx942 -o rocrand.hsaco",
});

} // namespace
} // namespace drywave::cli

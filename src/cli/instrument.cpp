#include "rewrite/instrument/instrument.h"

#include "cli/outputs.h"
#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "object/container.h"
#include "rewrite/instrument/probe_source.h"
#include "support/file.h"
#include "toolchain/source.h"

namespace drywave::cli {
namespace {

/// The file's one code object, or its one for `target`.
object::CodeObject openCodeObject(const std::string& file, const std::optional<target::TargetId>& target) {
  const std::vector<object::Bundle> bundles = object::readBundles(file);
  if (bundles.size() > 1)
    throw invalidInput("{} holds the code of {} sources; take one out with `drywave extract`", file, bundles.size());
  const object::Bundle& bundle = bundles.front();
  if (!target && bundle.entries.size() != 1)
    throw invalidInput("{} holds code for {}; choose with --arch", file, bundle.targetNames());
  const object::Entry* entry = target ? bundle.select(*target) : &bundle.entries.front();
  if (entry == nullptr)
    throw invalidInput("{} holds no code for {}, only for {}", file, target->str(), bundle.targetNames());
  try {
    return entry->open();
  } catch (const Error& error) {
    throw error.within(file);
  }
}

class Instrument : public Subcommand {
public:
  void declare(Options& options) override {
    options.positional("FILE", "A code object, or a bundle or program that holds one", storeIn(file_)).required();
    options
        .value("--probe", "P", "nop, count, memtrace, or a HIP source or code object with a device function",
               storeIn(probe_))
        .required();
    options
        .value("--at", "WHERE[,...]", "entry, exit, block, memory, all, or a mnemonic such as 'v_mfma*'",
               appendEachTo(options_.places))
        .required()
        .repeatable();
    options.value("-o,--output", "OUT", "Where to write the new code object", storeIn(output_)).required();
    options.value("--arch", "TARGET", "Which of the file's targets, where it has several",
                  [this](auto& name) { arch_ = target::TargetId::parse(name); });
    options.value("--kernel", "NAME", "Only this kernel, and what it may call", appendTo(options_.kernels))
        .repeatable();
    options.value("--function", "NAME", "Which function of P (default: probe)", storeIn(function_));
    options.value("--records", "N", "For how many accesses memtrace has room (default: 65536)",
                  [this](auto& count) { options_.records = parseNumber(count, 1, rewrite::maxRecords); });
    options.choice("--word-bytes", {"1", "2", "4", "8"}, "In which words the variables of P are printed",
                   [this](auto& bytes) { options_.wordBytes = parseNumber(bytes, 1, 8); });
    compiler_.declare(options);
    options.trailing("FLAGS", "Passed to the compiler when P is a source", compiler_.request.flags);
  }

  int run() override {
    const bool isBuiltIn = rewrite::isBuiltInProbe(probe_);
    if (!isBuiltIn && !isFile(probe_))
      throw invalidInput("the probe {} is no file, nor one of nop, count and memtrace", probe_);
    checkOutput(output_, isBuiltIn ? std::vector{file_} : std::vector{file_, probe_});
    const object::CodeObject code = openCodeObject(file_, arch_);
    options_.probe = isBuiltIn ? probe_ : function_;
    options_.title = probe_.substr(probe_.rfind('/') + 1);
    std::optional<object::CodeObject> probeCode;
    if (!isBuiltIn)
      options_.probeCode = &probeCode.emplace(openCodeObject(probeFile(code), code.target()));
    writeFile(output_, rewrite::instrument(code, options_));
    return Success;
  }

private:
  std::string probeFile(const object::CodeObject& code) {
    if (!toolchain::isDeviceSource(probe_))
      return probe_;
    const toolchain::CachedBuild build = rewrite::compileProbe(compiler_.findToolchain(), compiler_.request, probe_,
                                                               function_.empty() ? "probe" : function_, code);
    fmt::print(stderr, "{}", build.warnings);
    options_.probe = rewrite::compiledProbe;
    return build.path;
  }

  std::string file_, probe_, function_, output_;
  std::optional<target::TargetId> arch_;
  rewrite::InstrumentOptions options_;
  CompileOptions compiler_;
};

const Registration<Instrument> instrumentCommand({
    .name = "instrument",
    .summary = "Put probes into a finished code object",
    .example = "drywave instrument matmul.hsaco --probe count --at block -o counted.hsaco\n"
               "drywave instrument matmul.hsaco --probe memtrace --at 'global_load*' -o traced.hsaco\n"
               "drywave instrument matmul.hsaco --probe probe.hip --at memory -o probed.hsaco",
});

} // namespace
} // namespace drywave::cli

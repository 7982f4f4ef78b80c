#include "cli/subcommand.h"
#include "inspect/inspection.h"

namespace drywave::cli {
namespace {

class Inspect : public Subcommand {
public:
  void declare(Options& options) override {
    options
        .positional("FILE",
                    "A code object, bundle or fatbin, or an object file, program, library or archive that holds them",
                    storeIn(request_.file))
        .required();
    options.value("--arch", "TARGET", "Show what this GPU would load; the status is 1 if the file does not load there",
                  [this](auto& name) { request_.device = target::TargetId::parse(name).asDevice(); });
    options.value("--kernel", "NAME", "Only this kernel, by its mangled or plain name", appendTo(request_.kernels))
        .repeatable();
    options.flag("--args", "Show the layout of each kernel's arguments, as --kernel does", request_.arguments);
    options.flag("--isa", "Disassemble, with source lines where the file has them", request_.isa);
    options.flag("--runnable", "Name what drywave cannot run; the status is 87 if there is any", request_.runnable);
    options.flag("--json", "Print JSON", json_);
  }

  int run() override {
    const auto report = json_ ? inspect::jsonReport(request_) : inspect::textReport(request_);
    const inspect::Summary summary = inspect::inspect(request_, *report);
    if (!summary.loads())
      return Failure;
    return request_.runnable && !summary.runnable() ? Unsupported : Success;
  }

private:
  inspect::Request request_;
  bool json_ = false;
};

const Registration<Inspect> inspectCommand({
    .name = "inspect",
    .summary = "List a file's targets and kernels, with their resources, occupancy and instructions",
    .example = "drywave inspect kernel.hsaco\n"
               "drywave inspect app --kernel blur --isa\n"
               "drywave inspect librocrand.so.1 --arch gfx90a --runnable",
});

} // namespace
} // namespace drywave::cli

#include "cli/filter_options.h"
#include "cli/subcommand.h"
#include "inspect/extraction.h"

namespace drywave::cli {
namespace {

class Extract : public Subcommand {
public:
  void declare(Options& options) override {
    options.positional("FILE", "A bundle, or an object file, program, library or archive", storeIn(file_)).required();
    options.value("-o,--output", "DIR", "Where to write the code objects", storeIn(folder_)).required();
    declareFilter(options, filter_);
    options.value("--module", "N", "Only this NVIDIA module, by the number that inspect shows",
                  [this](auto& number) { filter_.module = parseNumber(number, 1, UINT32_MAX); });
    options.flag("--force", "Replace files that exist with other contents", force_);
    options.flag("--json", "Print JSON", json_);
  }

  int run() override {
    const std::vector files =
        inspect::extract(file_, filter_, folder_, force_ ? inspect::Overwrite::Yes : inspect::Overwrite::No);
    json_ ? inspect::printJson(files) : inspect::printText(files);
    return Success;
  }

private:
  std::string file_, folder_;
  inspect::Filter filter_;
  bool force_ = false, json_ = false;
};

const Registration<Extract> extractCommand({
    .name = "extract",
    .summary = "Copy the code objects or NVIDIA's PTX out of a bundle, program, library or archive",
    .example = "drywave extract app -o kernels\n"
               "drywave extract librocrand.so.1 -o kernels --arch gfx1030 --kernel generate_kernel\n"
               "drywave extract vendor.dll -o ptx --kernel upscale",
});

} // namespace
} // namespace drywave::cli

#include "cli/subcommand.h"
#include "inspect/json_writer.h"
#include "provision/survey.h"
#include "support/words.h"

namespace drywave::cli {
namespace {

using provision::Installation;
using provision::Survey;

class ListToolchains : public Subcommand {
public:
  void declare(Options& options) override { options.flag("--json", "Print the list as JSON", json_); }

  int run() override {
    const Survey found = provision::survey();
    for (const std::string& problem : found.problems)
      warn(problem);
    json_ ? printJson(found) : printText(found);
    return Success;
  }

private:
  static void printText(const Survey& found) {
    for (const Installation& each : found.installations) {
      fmt::print("{} ({}{})\n", each.root, each.kind(), each.root == found.defaultRoot ? ", the default" : "");
      const auto row = [](const char* name, const std::string& value) {
        fmt::print("  {:<18}{}\n", name, value.empty() ? "none" : printable(value));
      };
      row("compiler", each.version());
      if (each.hasClang)
        row("HIP headers", each.parts.hipRoot.empty() ? "" : each.hipVersion() + " in " + each.parts.hipRoot);
      row("device libraries", each.parts.deviceLibraries);
    }
  }

  static void printJson(const Survey& found) {
    inspect::JsonWriter json;
    json.objects("toolchains", found.installations, [&](const Installation& each) {
      const auto textOrNull = [&](const char* key, const std::string& value) {
        value.empty() ? json.null(key) : json.text(key, value);
      };
      json.text("root", each.root);
      json.text("kind", each.kind());
      json.flag("default", each.root == found.defaultRoot);
      json.text("compiler", each.compiler());
      json.text("version", each.version());
      json.flag("sycl", each.sycl.has_value());
      textOrNull("hipRoot", each.parts.hipRoot);
      textOrNull("hipVersion", each.hipVersion());
      textOrNull("deviceLibraries", each.parts.deviceLibraries);
    });
    json.texts("problems", found.problems);
    json.finish();
  }

  bool json_ = false;
};

const Registration<ListToolchains> listing({.name = "toolchain list",
                                            .summary = "List the ROCm, clang and DPC++ installations on this machine",
                                            .example = "drywave toolchain list"});

} // namespace
} // namespace drywave::cli

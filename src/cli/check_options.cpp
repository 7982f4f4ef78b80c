#include "cli/check_options.h"

#include "cli/outputs.h"
#include "support/file.h"
#include "support/number.h"
#include "support/text_file.h"

namespace drywave::cli {

ValueHandler CheckOptions::noting(ValueHandler handler) {
  return [this, handler = std::move(handler)](const std::string& value) {
    given_ = true;
    handler(value);
  };
}

void CheckOptions::declare(Options& options) {
  options
      .value("--suppressions", "FILE", "Leave out the findings that this file lists",
             noting([this](auto& file) { chosen.suppressions.add(decodeText(readFile(file)), file); }))
      .repeatable();
  options.value("--sarif", "FILE", "Write the findings as a SARIF log", noting([this](auto& file) {
                  checkOutput(file);
                  sarifFile_ = file;
                }));
  options.value("--error-exitcode", "N", "The status when there are findings (default: 86; 0 to ignore them)",
                noting([this](auto& code) { errorExitCode_ = static_cast<int>(parseNumber(code, 0, 255)); }));
  options.value("--schedule-seed", "N", "Run the waves in another order, the same for the same N",
                noting([this](auto& seed) { chosen.scheduleSeed = parseNumber(seed); }));
}

int CheckOptions::conclude(const check::Report& report, int status) const {
  for (const std::string& line : report.summary())
    fmt::print(stderr, "drywave: {}\n", line);
  if (!sarifFile_.empty())
    writeFile(sarifFile_, report.sarif(DRYWAVE_VERSION));
  const check::Verdict verdict = report.verdict();
  if (verdict == check::Verdict::Failed && errorExitCode_ != 0)
    return errorExitCode_;
  return verdict == check::Verdict::Unchecked && status != Interrupted ? Unsupported : status;
}

} // namespace drywave::cli

// The man page, in roff, made from what the subcommands declare.
#include "cli/catalogue.h"
#include "support/text.h"

#include <map>

namespace drywave::cli {
namespace {

/// Text for one line. It starts with a character of no width, so that a leading dot makes no request of it.
std::string escaped(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text)
    line += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : letter == '\'' ? "\\(aq" : std::string(1, letter);
  return line;
}

void printItem(std::string_view name, std::string_view value, std::string_view description) {
  const std::string argument = value.empty() ? "" : fmt::format(" \\fI{}\\fR", escaped(value));
  fmt::print(".TP\n\\fB{}\\fR{}\n{}\n", escaped(name), argument, escaped(description));
}

std::string synopsisOf(const SubcommandInfo& info, const Options& options) {
  std::string synopsis = fmt::format("drywave {}", info.name);
  for (const Option& option : options.declared()) {
    const std::string name = split(option.names, ',').front() + (option.isRepeatable ? "..." : "");
    if (option.isRequired)
      synopsis += ' ' + name + (option.isPositional() ? "" : ' ' + option.valueName);
    else if (option.isPositional())
      synopsis += " [" + name + ']';
  }
  if (std::ranges::any_of(options.declared(), [](auto& each) { return !each.isPositional() && !each.isRequired; }))
    synopsis += " [OPTIONS]";
  return options.declaredTrailing() ? synopsis + " [-- " + options.declaredTrailing()->valueName + ']' : synopsis;
}

class Manual : public Subcommand {
public:
  void declare(Options& /*options*/) override {}

  int run() override {
    fmt::print(".TH DRYWAVE 1 \"\" \"drywave {}\"\n.nh\n.ad l\n.SH NAME\ndrywave \\- {}\n", DRYWAVE_VERSION, tagline);
    fmt::print(".SH SYNOPSIS\n.B drywave\n.I COMMAND\n.RI [ OPTIONS ]\n.br\n.B drywave \\-\\-version\n"
               ".SH DESCRIPTION\n"
               "drywave compiles kernels to gfx machine code, and runs that code on the CPU.\n"
               "It is no sandbox: programs, compilers and the steps of recipes run with your rights.\n"
               ".SH COMMANDS\n");
    for (const SubcommandInfo& info : subcommandsIn())
      printCommand(info);

    fmt::print(".SH ENVIRONMENT\n");
    for (const auto& [name, description] : variables_)
      printItem(name, "", description);
    fmt::print(".SH \"EXIT STATUS\"\nA command that runs a program returns that program's status, or one of these.\n");
    for (const auto& [status, meaning] : {std::pair{Success, "All is well"},
                                          {Failure, "A build, comparison or gate failed"},
                                          {BadInput, "Bad usage, or a damaged or missing file"},
                                          {KernelFault, "A kernel faulted, timed out or has findings"},
                                          {Unsupported, "Something is not implemented, or nothing was checked"}})
      printItem(std::to_string(status), "", meaning);
    fmt::print(".SH \"SEE ALSO\"\nThe full manual and the examples are installed in\n.IR share/doc/drywave .\n");
    return Success;
  }

private:
  void printCommand(const SubcommandInfo& info) {
    const Declared declared(info);
    fmt::print(".SS \"{}\"\n{}.\n.PP\n\\fB{}\\fR\n", info.name, escaped(info.summary),
               escaped(synopsisOf(info, declared.options)));
    for (const Option& option : declared.options.declared()) {
      printItem(join(split(option.names, ',')), option.valueName, option.help);
      if (!option.defaultVariable.empty())
        variables_.emplace(option.defaultVariable, "The default of " + split(option.names, ',').back());
    }
    if (const std::optional<Option>& trailing = declared.options.declaredTrailing())
      printItem(trailing->names, trailing->valueName, trailing->help);
    fmt::print(".PP\nExample:\n.RS\n.nf\n");
    for (const std::string& line : split(info.example, '\n'))
      fmt::print("{}\n", escaped(line));
    fmt::print(".fi\n.RE\n");
  }

  std::map<std::string, std::string> variables_{
      {"DRYWAVE_CACHE_DIR", "The cache (default: $XDG_CACHE_HOME/drywave, else ~/.cache/drywave)"},
      {"NO_COLOR", "drywave prints no colour, and passes this on to the programs that it starts"},
      {"ROCM_PATH", "The default of --toolchain"}};
};

const Registration<Manual> manualCommand({.name = "manual",
                                          .summary = "Print the man page, which describes every command",
                                          .example = "drywave manual | man -l -"});

} // namespace
} // namespace drywave::cli

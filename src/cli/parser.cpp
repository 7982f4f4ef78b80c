#include "cli/parser.h"

#include "support/process.h"
#include "support/text.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace drywave::cli {
namespace {

using Arguments = std::vector<std::string>;

void printOverview() {
  fmt::print("drywave builds and runs AMD GPU kernels on machines that have no AMD GPU.\n\n"
             "Usage: drywave COMMAND [OPTIONS]\n\nCommands:\n");
  std::vector<SubcommandInfo> subcommands = allSubcommands();
  std::ranges::sort(subcommands, {}, &SubcommandInfo::name);
  for (const SubcommandInfo& info : subcommands)
    fmt::print("  {:<12}{}\n", info.name, info.summary);
  fmt::print("\n'drywave COMMAND --help' lists a command's options, with examples.\n"
             "'drywave --version' prints the version.\n");
}

const SubcommandInfo& findSubcommand(const std::string& name) {
  Arguments names;
  for (const SubcommandInfo& info : allSubcommands()) {
    if (info.name == name)
      return info;
    names.emplace_back(info.name);
  }
  const std::string suggestion = didYouMean(name, names);
  throw invalidInput("unknown command '{}'{}", name, suggestion.empty() ? "; see 'drywave --help'" : suggestion);
}

std::string footerOf(const SubcommandInfo& info, const Options& options) {
  std::string footer;
  if (const std::optional<Option>& trailing = options.declaredTrailing())
    footer += fmt::format("  {:<28}{}\n\n", "-- " + trailing->valueName, trailing->help);
  return footer + "Example:\n  " + join(split(info.example, '\n'), "\n  ");
}

CLI::Option* declareTo(CLI::App& app, const Option& option) {
  std::string help = option.help;
  if (!option.defaultVariable.empty())
    help += fmt::format(" [${}]", option.defaultVariable);
  if (option.isFlag())
    return app.add_flag(option.names)->description(help)->disable_flag_override();
  CLI::Option* declared = app.add_option(option.names)->description(help)->type_name(option.valueName);
  declared->required(option.isRequired);
  if (option.isRepeatable && option.isPositional())
    declared->expected(1, -1)->allow_extra_args();
  return declared->multi_option_policy(option.isRepeatable ? CLI::MultiOptionPolicy::TakeAll
                                                           : CLI::MultiOptionPolicy::Throw);
}

void deliver(const Option& option, const std::string& value, const std::string& origin) {
  try {
    option.handler(value);
  } catch (const Error& error) {
    throw error.within(origin);
  }
}

void deliverAll(const Option& option, const CLI::Option& parsed) {
  if (parsed.count() > 1 && !option.isRepeatable && !option.isFlag())
    throw invalidInput("{} is given more than once", parsed.get_name());
  for (const std::string& value : parsed.results())
    deliver(option, value, parsed.get_name());
  if (parsed.empty() && !option.defaultVariable.empty())
    if (const std::optional<std::string> value = environmentVariable(option.defaultVariable.c_str()))
      deliver(option, *value, option.defaultVariable);
}

Error unexpectedArgument(const std::string& argument, const SubcommandInfo& info, const Options& options) {
  if (!argument.starts_with('-') || argument == "--")
    return invalidInput("unexpected argument '{}'; see 'drywave {} --help'", argument, info.name);
  Arguments names;
  for (const Option& option : options.declared())
    for (const std::string& name : split(option.names, ','))
      if (name.starts_with("--"))
        names.push_back(name);
  const std::string suggestion = didYouMean(argument.substr(0, argument.find('=')), names);
  return invalidInput("unknown option '{}'{}", argument,
                      suggestion.empty() ? fmt::format("; see 'drywave {} --help'", info.name) : suggestion);
}

/// Returns false after printing help.
bool parseOptions(const SubcommandInfo& info, const Options& options, Arguments arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  if (separator != arguments.end()) {
    if (!options.declaredTrailing())
      throw unexpectedArgument(*separator, info, options);
    std::for_each(separator + 1, arguments.end(), options.declaredTrailing()->handler);
    arguments.erase(separator, arguments.end());
  }

  CLI::App app(std::string(info.summary) + '\n', fmt::format("drywave {}", info.name));
  app.allow_extras()->footer(footerOf(info, options));
  std::vector<const CLI::Option*> parsed;
  for (const Option& option : options.declared())
    parsed.push_back(declareTo(app, option));

  std::optional<std::string> complaint;
  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend())); // CLI11 takes arguments from the back.
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    complaint = error.what();
  }
  // A misspelt option is the likelier cause of any other complaint.
  if (const Arguments extras = app.remaining(); !extras.empty())
    throw unexpectedArgument(extras.front(), info, options);
  if (complaint)
    throw invalidInput("{}; see 'drywave {} --help'", *complaint, info.name);

  for (size_t i = 0; i < parsed.size(); ++i)
    deliverAll(options.declared()[i], *parsed[i]);
  return true;
}

} // namespace

std::unique_ptr<Subcommand> parseCommandLine(std::vector<std::string> arguments) {
  if (arguments.empty())
    throw invalidInput("a command is needed; see 'drywave --help'");
  if (arguments[0] == "--version") {
    fmt::print("drywave {}\n", DRYWAVE_VERSION);
    return nullptr;
  }
  if (arguments[0] == "--help" || arguments[0] == "-h" || arguments[0] == "help") {
    if (arguments.size() == 1) {
      printOverview();
      return nullptr;
    }
    arguments = {arguments[1], "--help"};
  }

  const SubcommandInfo& info = findSubcommand(arguments[0]);
  std::unique_ptr<Subcommand> subcommand = info.create();
  Options options;
  subcommand->declare(options);
  if (!parseOptions(info, options, {arguments.begin() + 1, arguments.end()}))
    return nullptr;
  return subcommand;
}

} // namespace drywave::cli

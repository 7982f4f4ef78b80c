#include "cli/parser.h"

#include "cli/catalogue.h"
#include "support/process.h"
#include "support/text.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace drywave::cli {
namespace {

using Arguments = std::vector<std::string>;

bool asksForHelp(const std::string& word) { return word == "--help" || word == "-h" || word == "help"; }

/// Of the commands of one group, or of all.
void printOverview(const std::string& group) {
  const std::string program = group.empty() ? "drywave" : "drywave " + group;
  if (group.empty())
    fmt::print("drywave {}.\n\n", tagline);
  fmt::print("Usage: {} COMMAND [OPTIONS]\n\nCommands:\n", program);
  std::string examples;
  for (const SubcommandInfo& info : subcommandsIn(group)) {
    fmt::print("  {:<18}{}\n", info.name.substr(group.empty() ? 0 : group.size() + 1), info.summary);
    examples += "\n  " + split(info.example, '\n').front();
  }
  fmt::print("\n'{} COMMAND --help' lists a command's options, with examples.\n", program);
  fmt::print("{}\n", group.empty() ? "'drywave --version' prints the version." : "\nExample:" + examples);
}

const SubcommandInfo& findSubcommand(const std::string& name) {
  Arguments names;
  for (const SubcommandInfo& info : allSubcommands()) {
    if (info.name == name)
      return info;
    names.emplace_back(name.contains(' ') ? info.name : info.name.substr(0, info.name.find(' ')));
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
  if (asksForHelp(arguments[0])) {
    if (arguments.size() == 1) {
      printOverview({});
      return nullptr;
    }
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  if (const std::string group = arguments[0]; isGroup(group)) {
    if (arguments.size() == 1)
      throw invalidInput("{0} needs a command; see 'drywave {0} --help'", group);
    if (asksForHelp(arguments[1])) {
      printOverview(group);
      return nullptr;
    }
    arguments.erase(arguments.begin());
    arguments[0] = group + ' ' + arguments[0];
  }

  const SubcommandInfo& info = findSubcommand(arguments[0]);
  Declared declared(info);
  if (!parseOptions(info, declared.options, {arguments.begin() + 1, arguments.end()}))
    return nullptr;
  return std::move(declared.subcommand);
}

} // namespace drywave::cli

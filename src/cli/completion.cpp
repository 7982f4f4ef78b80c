// A shell's script knows no command. It hands over the words typed so far, and offers files when it gets nothing back.
#include "cli/catalogue.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/text.h"
#include "target/target.h"

#include <set>

namespace drywave::cli {
namespace {

using Words = std::vector<std::string>;

Words commandWords(const std::string& group) {
  Words words;
  for (const SubcommandInfo& info : subcommandsIn(group))
    words.push_back(split(info.name, ' ').at(group.empty() ? 0 : 1));
  return words;
}

/// What the name of an option's value says about it: "auto|jit" lists the choices, and "TARGET[,...]" takes targets.
Words valuesOf(const Option& option, const std::string& typed) {
  if (option.valueName.contains('|'))
    return split(option.valueName, '|');
  Words values;
  if (option.valueName.starts_with("TARGET"))
    for (const target::Target& target : target::allTargets())
      values.push_back(typed.substr(0, typed.rfind(',') + 1) + std::string(target.name));
  return values;
}

Words optionWords(const Options& options, const std::string& previous, const std::string& typed) {
  Words names{"--help"}, choices;
  for (const Option& option : options.declared()) {
    if (option.isPositional()) {
      choices = valuesOf(option, typed);
      continue;
    }
    for (const std::string& name : split(option.names, ',')) {
      if (name == previous && !option.isFlag())
        return valuesOf(option, typed);
      names.push_back(name);
    }
  }
  return typed.starts_with('-') ? names : choices;
}

/// What may follow the words `before`.
Words candidates(Words before, const std::string& typed) {
  if (!before.empty() && before.front() == "help")
    before.erase(before.begin());
  if (before.empty())
    return typed.starts_with('-') ? Words{"--help", "--version"} : commandWords({});
  if (before.size() == 1 && isGroup(before[0]))
    return commandWords(before[0]);
  const std::string name = isGroup(before[0]) ? before[0] + ' ' + before[1] : before[0];
  const auto info = std::ranges::find(allSubcommands(), name, &SubcommandInfo::name);
  if (info == allSubcommands().end() || std::ranges::count(before, "--") != 0)
    return {};
  return optionWords(Declared(*info).options, before.back(), typed);
}

class Completion : public Subcommand {
public:
  void declare(Options& options) override {
    options.choice("SHELL", {"bash", "zsh", "fish"}, "The shell whose script is printed", storeIn(shell_));
    options.trailing("WORDS", "Print instead how the last word of this command line could go on", words_);
  }

  int run() override {
    if (shell_.empty() == words_.empty())
      throw invalidInput("completion needs either a shell (bash, zsh or fish), or '--' and words");
    if (!shell_.empty()) {
      fmt::print("{}", readTextFile(installation::dataFile("completion/drywave." + shell_)));
      return Success;
    }
    const std::string typed = words_.back();
    words_.pop_back();
    const Words all = candidates(words_, typed);
    for (const std::string& word : std::set(all.begin(), all.end()))
      if (word.starts_with(typed))
        fmt::print("{}\n", word);
    return Success;
  }

private:
  std::string shell_;
  Words words_;
};

const Registration<Completion>
    completionCommand({.name = "completion",
                       .summary = "Print the script that lets a shell complete drywave's commands",
                       .example = "drywave completion bash >> ~/.bashrc"});

} // namespace
} // namespace drywave::cli

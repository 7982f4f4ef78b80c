#include "ptx_conformance/description.h"

#include "ptx_conformance/operands.h"
#include "ptx_conformance/patterns.h"
#include "support/error.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace drywave::conformance {
namespace {

/// A line, and the indented ones that follow it.
struct Statement {
  size_t line = 0;
  std::string text;
};

std::vector<Statement> statementsOf(std::string_view text) {
  std::vector<Statement> statements;
  size_t number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (trimmed(line).empty() || trimmed(line).starts_with('#'))
      continue;
    if (line.starts_with(' ') && !statements.empty())
      statements.back().text += '\n' + line;
    else
      statements.push_back({number, line});
  }
  return statements;
}

/// From "2 ulp of div" or "2^-22 absolute or 2^-22 relative".
Tolerance readTolerance(std::string_view text) {
  Tolerance tolerance;
  const std::map<std::string, double*> units = {
      {"ulp", &tolerance.ulps}, {"relative", &tolerance.relative}, {"absolute", &tolerance.absolute}};
  std::vector<std::string> words = wordsOf(text);
  std::erase(words, "or");
  for (size_t at = 0; at + 1 < words.size(); at += 2) {
    const std::string &first = words[at], &second = words[at + 1];
    if (first == "of")
      tolerance.function = second;
    else if (units.contains(second))
      *units.at(second) = first.starts_with("2^") ? std::exp2(std::stod(first.substr(2))) : std::stod(first);
    else
      throw invalidInput("'{}' is not a unit of error", second);
  }
  return tolerance;
}

class Reader {
public:
  explicit Reader(std::string folder) : folder_(std::move(folder)) {}

  void read(std::string_view statement, const std::string& origin) {
    const std::string_view keyword = statement.substr(0, statement.find_first_of(" \n"));
    const std::string_view rest = trimmed(statement.substr(keyword.size()));
    if (keyword == "let") {
      patterns_.define(rest);
    } else if (keyword == "section") {
      section_ = std::make_shared<Section>(Section{.title = std::string(rest)});
    } else if (!configure(keyword, rest)) {
      for (const std::string& text : patterns_.expand(keyword == "valid" ? rest : statement))
        addForm(text, origin).mayBeInvalid = keyword == "valid";
    }
  }

  std::vector<Form> forms;

private:
  bool configure(std::string_view keyword, std::string_view rest) {
    Section& section = *section_;
    if (keyword == "launch") {
      const std::vector<std::string> sizes = wordsOf(rest);
      section.grid = readSize(sizes.at(0));
      section.block = readSize(sizes.at(1));
      section.sharedBytes = sizes.size() > 2 ? readSize(sizes[2]).x : 0;
    } else if (keyword == "batch") {
      section.formsPerKernel = readSize(rest).x;
    } else if (keyword == "optional") {
      section.optional = true;
    } else if (keyword == "module") {
      section.module = readTextFile(fmt::format("{}/{}", folder_, rest));
      section.formsPerKernel = 1;
    } else if (keyword == "declare") {
      section.declarations += join(patterns_.expand(rest), "\n") + '\n';
    } else if (keyword == "prepare") {
      section.preparation += readOperands(join(patterns_.expand(rest), "\n"), section.threads(), section.inputs) + '\n';
    } else {
      return false;
    }
    return true;
  }

  Form& addForm(std::string_view text, const std::string& origin) {
    constexpr std::string_view within = " within ";
    Form& form = forms.emplace_back(Form{.section = section_, .origin = origin});
    if (const size_t at = text.find(within); at != std::string_view::npos) {
      form.tolerance = readTolerance(text.substr(at + within.size()));
      text = trimmed(text.substr(0, at));
    }
    form.text = join(wordsOf(text), " ");
    form.body = readOperands(text, section_->module.empty() ? section_->threads() : 1, form.operands);
    if (form.results().empty())
      throw invalidInput("'{}' has no result", form.text);
    return form;
  }

  std::string folder_;
  Patterns patterns_;
  std::shared_ptr<Section> section_ = std::make_shared<Section>();
};

} // namespace

std::vector<Form> readDescription(std::string_view text, std::string_view name, const std::string& folder) {
  Reader reader(folder);
  for (const Statement& statement : statementsOf(text)) {
    const std::string origin = fmt::format("{}:{}", name, statement.line);
    try {
      reader.read(statement.text, origin);
    } catch (const std::exception& error) {
      throw invalidInput("{}: {}", origin, error.what());
    }
  }
  return std::move(reader.forms);
}

Set Set::ofCheckout() { return {fmt::format("{}/{}", installation::root(), DRYWAVE_SET_DIR)}; }

std::vector<std::string> Set::groups() const {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(folder + "/forms"))
    if (file.path().extension() == ".forms")
      names.push_back(file.path().stem());
  std::ranges::sort(names);
  return names;
}

std::vector<Form> Set::read(std::string_view group) const {
  const std::string name = fmt::format("{}.forms", group);
  return readDescription(readTextFile(fmt::format("{}/forms/{}", folder, name)), name, folder);
}

std::string Set::recordingPath(std::string_view group) const {
  return fmt::format("{}/recordings/{}.zst", folder, group);
}

} // namespace drywave::conformance

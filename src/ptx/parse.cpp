// A recursive-descent parser for modules and functions. Variables, instructions and constants have files of their own.
#include "ptx/parse_constant.h"
#include "ptx/parse_instruction.h"
#include "ptx/parse_variable.h"
#include "support/text_file.h"

#include <algorithm>
#include <unordered_map>

namespace drywave::ptx {
namespace {

using enum Token::Kind;

constexpr uint64_t maxBranchTargets = 1 << 16;

class Parser {
public:
  Parser(std::string_view text, std::string fileName) : tokens_(text), module_{.fileName = std::move(fileName)} {}

  Module parse() {
    try {
      parseHeader();
      while (!tokens_.at(End))
        parseTopLevel();
    } catch (const Error& error) {
      throw error.within(module_.place(tokens_.line()));
    }
    return std::move(module_);
  }

private:
  /// What a module may use is settled by each instruction, not by the version and the target that it declares.
  void parseHeader() {
    if (!tokens_.accept(".version"))
      throw tokens_.expected(".version, with which PTX starts");
    tokens_.expect(Number, "a version");
    if (!tokens_.at(".target"))
      throw tokens_.expected(".target");
  }

  void parseTarget() {
    do {
      const std::string_view word = tokens_.expect(Name, "a target");
      if (word == "map_f64_to_f32" || (word.size() == 5 && word.starts_with("sm_1")))
        throw unsupported(".target {} is not supported: arithmetic had other rules before sm_20", word);
      if (!word.starts_with("sm_") && !word.starts_with("compute_") && !word.starts_with("texmode_") && word != "debug")
        throw unsupported(".target {} is not supported", word);
    } while (tokens_.accept(","));
  }

  void parseTopLevel() {
    if (skipAnnotation())
      return;
    if (tokens_.accept(".target")) {
      parseTarget();
    } else if (tokens_.accept(".address_size")) {
      if (const uint64_t size = parseIntegerLiteral(tokens_); size != 64)
        throw unsupported(".address_size {} is not supported: AMD GPUs have 64-bit addresses", size);
    } else if (tokens_.accept(".alias")) {
      parseAlias();
    } else {
      parseDefinition();
    }
  }

  void parseDefinition() {
    const Linkage linkage = parseLinkage();
    if (tokens_.at(".entry") || tokens_.at(".func"))
      return addFunction(parseFunction(linkage));
    if (startsDeclaration(tokens_.peek()))
      return append(module_.variables, parseDeclaration(tokens_, linkage));
    if (tokens_.at(Dotted))
      throw unsupported("the directive {} is not supported", tokens_.take().text);
    if (tokens_.accept("#"))
      throw unsupported("#{} needs the C preprocessor: run the file through it first", tokens_.peek().text);
    throw tokens_.expected("a directive");
  }

  Linkage parseLinkage() {
    if (tokens_.accept(".extern"))
      return Linkage::External;
    if (tokens_.accept(".weak") || tokens_.accept(".common"))
      return Linkage::Weak;
    return tokens_.accept(".visible") ? Linkage::Visible : Linkage::Internal;
  }

  /// Debugging data and hints to NVIDIA's optimiser, which change no result.
  bool skipAnnotation() {
    if (tokens_.accept(".pragma")) {
      do
        tokens_.expect(String, "a string");
      while (tokens_.accept(","));
      tokens_.expect(";");
    } else if (tokens_.accept(".file")) {
      parseIntegerLiteral(tokens_);
      tokens_.expect(String, "a file's name");
      while (tokens_.accept(",") || tokens_.at(String))
        tokens_.take();
    } else if (tokens_.accept(".loc")) {
      skipLocation();
    } else if (tokens_.accept(".section")) {
      tokens_.expect(Dotted, "a section's name");
      for (tokens_.expect("{"); !tokens_.accept("}"); tokens_.take())
        if (tokens_.at(End))
          throw tokens_.expected("'}'");
    } else {
      return false;
    }
    return true;
  }

  void skipLocation() {
    while (true) {
      for (int i = 0; i < 3; ++i)
        parseIntegerLiteral(tokens_);
      if (!tokens_.accept(","))
        return;
      if (tokens_.accept("function_name")) {
        tokens_.take();
        if (tokens_.accept("+"))
          parseIntegerLiteral(tokens_);
        tokens_.expect(",");
      }
      tokens_.expect("inlined_at");
    }
  }

  void parseAlias() {
    Function& alias = declaredFunction();
    tokens_.expect(",");
    const Function& original = declaredFunction();
    if (alias.hasBody() || alias.isKernel || original.isKernel || !original.aliasOf.empty() || &alias == &original)
      throw invalidInput("{} cannot be an alias of {}", alias.name, original.name);
    alias.aliasOf = original.name;
    tokens_.expect(";");
  }

  Function& declaredFunction() {
    const std::string name(tokens_.expect(Name, "a function"));
    const auto found = functionsByName_.find(name);
    if (found == functionsByName_.end())
      throw invalidInput("the function {} is not declared", name);
    return module_.functions[found->second];
  }

  Function parseFunction(Linkage linkage) {
    Function function{.isKernel = tokens_.take().text == ".entry", .linkage = linkage};
    if (tokens_.accept(".attribute"))
      throw unsupported("a function's .attribute is not supported");
    if (!function.isKernel && tokens_.at("("))
      function.signature.results = parseParameters(tokens_);
    function.name = tokens_.expect(Name, "a name");
    function.line = tokens_.line();
    const auto known = functionsByName_.find(function.name);
    const bool isDefined = known != functionsByName_.end() && module_.functions[known->second].hasBody();
    if (tokens_.at("("))
      function.signature.parameters = parseParameters(tokens_);
    function.directives = parseDirectives();

    if (tokens_.accept(";") || (linkage == Linkage::External && !tokens_.at("{")))
      return function;
    tokens_.expect("{");
    if (isDefined)
      throw invalidInput("{} is already defined on line {}", function.name, module_.functions[known->second].line);
    parseScope(function, 0);
    return function;
  }

  std::vector<Directive> parseDirectives() {
    std::vector<Directive> directives;
    while (tokens_.at(Dotted) && !startsDefinition()) {
      if (skipAnnotation())
        continue;
      const Token name = tokens_.take();
      Directive& directive = directives.emplace_back(name.line, std::string(name.text.substr(1)));
      if (tokens_.at(Number))
        do
          directive.values.push_back(parseIntegerLiteral(tokens_));
        while (tokens_.accept(","));
    }
    return directives;
  }

  bool startsDefinition() const {
    return startsDeclaration(tokens_.peek()) || tokens_.at(".extern") || tokens_.at(".visible") ||
           tokens_.at(".weak") || tokens_.at(".entry") || tokens_.at(".func");
  }

  void addFunction(Function function) {
    const auto [place, isNew] = functionsByName_.try_emplace(function.name, module_.functions.size());
    if (isNew)
      module_.functions.push_back(std::move(function));
    else if (function.hasBody())
      module_.functions[place->second] = std::move(function);
  }

  /// From after the opening brace.
  void parseScope(Function& function, unsigned parent) {
    const TokenStream::Nesting nesting(tokens_);
    const auto scope = static_cast<unsigned>(function.scopes.size());
    function.scopes.push_back({.parent = parent});
    while (!tokens_.accept("}")) {
      if (tokens_.accept("{")) {
        parseScope(function, scope);
      } else if (tokens_.at(Name) && tokens_.peekSecond().text == ":") {
        function.scopes[scope].labels.push_back(parseLabel(function.instructions.size()));
      } else if (tokens_.at(Name) || tokens_.at("@")) {
        function.instructions.emplace_back(parseInstruction(tokens_)).scope = scope;
      } else if (!skipAnnotation() && !tokens_.accept(";")) {
        append(function.scopes[scope].variables, parseLocalDeclaration(function));
      }
    }
  }

  std::vector<Variable> parseLocalDeclaration(const Function& function) {
    if (tokens_.at(Dotted) && !startsDefinition())
      throw unsupported("the directive {} is not supported", tokens_.take().text);
    const Linkage linkage = parseLinkage();
    if (!startsDeclaration(tokens_.peek()))
      throw tokens_.expected(fmt::format("an instruction, or the '}}' that ends {}", function.name));
    std::vector<Variable> variables = parseDeclaration(tokens_, linkage);
    for (Variable& variable : variables)
      variable.position = function.instructions.size();
    return variables;
  }

  Label parseLabel(size_t position) {
    const Token name = tokens_.take();
    Label label{.line = name.line, .name = std::string(name.text), .position = position};
    tokens_.expect(":");
    if (tokens_.at(".branchtargets") || tokens_.at(".calltargets")) {
      label.kind = tokens_.take().text == ".calltargets" ? Label::Kind::CallTargets : Label::Kind::BranchTargets;
      do
        parseTargets(label.targets);
      while (tokens_.accept(","));
      tokens_.expect(";");
    } else if (tokens_.accept(".callprototype")) {
      label.kind = Label::Kind::Prototype;
      if (tokens_.at("("))
        label.prototype.results = parseParameters(tokens_);
      tokens_.expect("_");
      if (tokens_.at("("))
        label.prototype.parameters = parseParameters(tokens_);
      for (const Directive& directive : parseDirectives())
        if (directive.name != "noreturn" && !directive.name.starts_with("abi_preserve"))
          throw unsupported("the directive .{} is not supported", directive.name);
      tokens_.expect(";");
    }
    return label;
  }

  void parseTargets(std::vector<std::string>& targets) {
    const std::string name(tokens_.expect(Name, "a name"));
    if (!tokens_.accept("<"))
      return targets.push_back(name);
    const uint64_t count = parseIntegerLiteral(tokens_);
    if (count > maxBranchTargets || targets.size() + count > maxBranchTargets)
      throw unsupported("a list may have {} targets at most", maxBranchTargets);
    tokens_.expandBy(count * (sizeof(std::string) + name.size()));
    for (uint64_t i = 0; i < count; ++i)
      targets.push_back(name + std::to_string(i));
    tokens_.expect(">");
  }

  static void append(std::vector<Variable>& variables, std::vector<Variable> more) {
    std::ranges::move(more, std::back_inserter(variables));
  }

  TokenStream tokens_;
  Module module_;
  std::unordered_map<std::string, size_t> functionsByName_;
};

} // namespace

Module parse(std::string_view bytes, std::string fileName) {
  std::string text;
  try {
    text = decodeText(asBytes(bytes));
  } catch (const Error& error) {
    throw error.within(fileName);
  }
  text.erase(text.find_last_not_of('\0') + 1);
  return Parser(text, std::move(fileName)).parse();
}

} // namespace drywave::ptx

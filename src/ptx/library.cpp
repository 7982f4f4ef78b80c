// A translation carries the part of the library that it uses, and no more: it stays short, compiles quickly, and needs
// no file of drywave's. The unit is the *paragraph*, which runs from one blank line between declarations to the next.
// A paragraph is needed if it declares a name that needed text mentions.
#include "ptx/library.h"

#include "ptx/syntax.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

namespace drywave::ptx {
namespace {

using WordViews = std::vector<std::string_view>;

bool continuesWord(unsigned char letter) { return std::isalnum(letter) || letter == '_'; }
bool isIdentifier(std::string_view word) { return continuesWord(word[0]) && !std::isdigit(word[0]); }

/// Identifiers, numbers and single symbols.
WordViews wordsIn(std::string_view code) {
  WordViews words;
  while (!code.empty()) {
    size_t length = 1;
    if (code.starts_with("//")) {
      length = code.find('\n');
    } else if (code[0] == '"' || code[0] == '\'') {
      while (length < code.size() && code[length] != code[0])
        length += code[length] == '\\' ? 2 : 1;
      ++length;
    } else if (!std::isspace(static_cast<unsigned char>(code[0]))) {
      const bool isNumber = std::isdigit(static_cast<unsigned char>(code[0]));
      while (continuesWord(code[0]) && length < code.size() &&
             (continuesWord(code[length]) || (isNumber && code[length] == '\'')))
        ++length;
      words.push_back(code.substr(0, length));
    }
    code.remove_prefix(std::min(length, code.size()));
  }
  return words;
}

/// How many brackets a word opens; negative if it closes one.
int depthChange(std::string_view word) { return isOneOf(word, "(|{|[") - isOneOf(word, ")|}|]"); }

/// The names that stand outside all brackets, just before a body, a list of parameters or a value; and enumerators.
WordViews namesDeclaredBy(std::string_view paragraph) {
  const WordViews words = wordsIn(paragraph);
  WordViews names;
  int depth = 0, templateDepth = 0;
  bool isValue = false, isPlainEnum = false;
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string_view word = words[i], next = words[i + 1];
    depth += depthChange(word);
    if (depth == 0 && (templateDepth > 0 || (i > 0 && words[i - 1] == "template")))
      templateDepth += (word == "<") - (word == ">");
    if (depth == 0 && templateDepth == 0) {
      isValue = word == "=" || (isValue && word != ";");
      isPlainEnum = (word == "enum" && next != "class") || (isPlainEnum && word != ";");
    }
    const bool isEnumerator = isPlainEnum && depth == 1 && isOneOf(words[i - 1], "{|,");
    const bool isDeclared = depth == 0 && templateDepth == 0 && !isValue &&
                            (isOneOf(next, "(|{|[|=|;|:") || (i > 0 && isOneOf(words[i - 1], "struct|define")));
    const bool isBase = i > 0 && words[i - 1] == ":";
    if (isIdentifier(word) && (isEnumerator || (isDeclared && !isBase)) &&
        !isOneOf(word,
                 "__attribute__|__asm|__asm__|alignas|decltype|defined|enum|operator|static_assert|__has_builtin"))
      names.push_back(word);
  }
  return names;
}

class Library {
public:
  Library() {
    for (const std::string& path : libraryFiles())
      read(path);
    for (size_t i = 0; i < paragraphs_.size(); ++i) {
      const WordViews names = paragraphs_[i].isOpening ? WordViews{} : namesDeclaredBy(paragraphs_[i].text);
      for (const std::string_view name : names)
        declarations_.emplace(name, i);
      if (names.empty())
        companions_.emplace(paragraphs_[i].file, i);
    }
  }

  bool declares(std::string_view name) const { return declarations_.contains(name); }

  std::string excerptFor(std::string_view code) const {
    std::vector<bool> isNeeded(paragraphs_.size());
    std::set<std::string_view> mentioned;
    WordViews waiting = identifiersIn(code);
    const auto need = [&](auto range) {
      for (auto entry = range.first; entry != range.second; ++entry) {
        if (!isNeeded[entry->second])
          std::ranges::copy(identifiersIn(paragraphs_[entry->second].text), std::back_inserter(waiting));
        isNeeded[entry->second] = true;
      }
    };
    for (waiting.emplace_back("U8"); !waiting.empty();) { // The basic types bring the macros along.
      const std::string_view name = waiting.back();
      waiting.pop_back();
      if (!mentioned.insert(name).second)
        continue;
      const auto range = declarations_.equal_range(name);
      need(range);
      for (auto entry = range.first; entry != range.second; ++entry)
        need(companions_.equal_range(paragraphs_[entry->second].file));
    }

    std::string text;
    for (size_t i = 0; i < paragraphs_.size(); ++i)
      if (isNeeded[i])
        text += paragraphs_[i].text + '\n';
    return text;
  }

private:
  struct Paragraph {
    size_t file = 0;
    bool isOpening = false; ///< It stands before the namespace.
    std::string text;
  };

  void read(const std::filesystem::path& path) {
    if (!files_.insert(path).second)
      return;
    Paragraph paragraph{files_.size(), true};
    int depth = 0;
    for (const std::string& line : split(readTextFile(path), '\n')) {
      if (line.starts_with("#include \"")) {
        read(path.parent_path() / split(line, '"')[1]);
      } else if (line == "namespace ptx {" || (line.empty() && depth == 0 && !paragraph.isOpening)) {
        paragraph.text.erase(paragraph.text.find_last_not_of('\n') + 1);
        if (!paragraph.text.empty())
          paragraphs_.push_back({paragraph.file, paragraph.isOpening, paragraph.text + '\n'});
        paragraph = {paragraph.file};
      } else if (line != "#pragma once" && line != "} // namespace ptx" &&
                 !(line.empty() && paragraph.text.ends_with("\n\n"))) {
        paragraph.text += line + '\n';
        depth += line.starts_with("#if") - line.starts_with("#endif");
        for (const std::string_view word : wordsIn(line))
          depth += depthChange(word);
      }
    }
  }

  std::set<std::string> files_;
  std::vector<Paragraph> paragraphs_; ///< A file's come after those of the files that it includes.
  std::multimap<std::string_view, size_t> declarations_;
  std::multimap<size_t, size_t>
      companions_; ///< By file: what declares no name goes wherever anything of the file does.
};

const Library& library() {
  static const Library instance;
  return instance;
}

} // namespace

std::vector<std::string> libraryFiles() {
  const std::filesystem::path base = installation::dataFile("ptx/base.h");
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(base.parent_path()), {});
  std::vector<std::string> files;
  for (const std::filesystem::path& path : paths)
    if (path.extension() == ".h")
      files.push_back(path);
  return files;
}

std::vector<std::string_view> identifiersIn(std::string_view code) {
  WordViews words = wordsIn(code);
  std::erase_if(words, [](std::string_view word) { return !isIdentifier(word); });
  return words;
}

bool isLibraryName(std::string_view name) { return library().declares(name); }

std::string withLibrary(std::string_view code, const std::set<std::string>& definitions) {
  std::string macros;
  for (const std::string& definition : definitions)
    macros += fmt::format("#define {}\n", definition);
  return fmt::format(R"({}namespace ptx {{

#pragma clang fp contract(off)
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)

{}#pragma clang attribute pop

// With -DPTX_FAST, the operators below may fuse with each other, and operations with the conversion of their result.
#ifdef PTX_FAST
#pragma clang fp contract(fast)
#endif

{}
}} // namespace ptx
)",
                     macros.empty() ? macros : macros + '\n', library().excerptFor(code), code);
}

} // namespace drywave::ptx

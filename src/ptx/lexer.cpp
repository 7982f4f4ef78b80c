#include "ptx/lexer.h"

#include <algorithm>
#include <array>

namespace drywave::ptx {
namespace {

using enum Token::Kind;

constexpr unsigned maxDepth = 256;
constexpr uint64_t maxExpansion = 256 << 20;
constexpr auto pairedSymbols = std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isLetter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
bool continuesName(char letter) { return isLetter(letter) || isDigit(letter) || letter == '_' || letter == '$'; }
bool isSpace(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

std::string describe(const Token& token) {
  if (token.kind == End)
    return "the end of the file";
  if (token.kind == OpenComment)
    return "a comment that never ends";
  if (const auto byte = static_cast<uint8_t>(token.text.front()); byte < ' ' || byte > '~')
    return fmt::format("the byte 0x{:02x}", byte);
  return fmt::format("'{}'", token.text.substr(0, 60));
}

} // namespace

void Lexer::advance() {
  line_ += at() == '\n' || (at() == '\r' && at(1) != '\n');
  ++position_;
}

void Lexer::skipLine() { position_ = std::min(text_.find_first_of("\r\n", position_), text_.size()); }

bool Lexer::skipBlockComment() {
  const size_t end = text_.find("*/", position_ + 2);
  if (end == std::string_view::npos)
    return false;
  while (position_ < end + 2)
    advance();
  return true;
}

/// Besides comments, there are a preprocessor's line markers and the old form of debugging data.
bool Lexer::startsIgnoredLine() const {
  const std::string_view rest = text_.substr(position_);
  return rest.starts_with("//") || rest.starts_with("#line") || (rest.starts_with("# ") && isDigit(at(2))) ||
         rest.starts_with("@@DWARF");
}

/// ".5" is a number, but the ".2d" of "tex.2d" is not.
bool Lexer::startsNumber() const {
  return isDigit(at()) ||
         (at() == '.' && isDigit(at(1)) && at(2) != 'd' && (position_ == 0 || !continuesName(text_[position_ - 1])));
}

Token Lexer::next() {
  while (true) {
    if (isSpace(at())) {
      advance();
    } else if (startsIgnoredLine()) {
      skipLine();
    } else if (at() != '/' || at(1) != '*') {
      break;
    } else if (!skipBlockComment()) {
      position_ = text_.size();
      return {OpenComment, "/*", line_};
    }
  }
  const size_t start = position_;
  const Token::Kind kind = scan();
  return {kind, text_.substr(start, position_ - start), line_};
}

Token::Kind Lexer::scan() {
  const char first = at();
  if (position_ == text_.size())
    return End;
  if (startsNumber()) {
    scanNumber();
    return Number;
  }
  if (first == '"')
    return scanString();
  if (continuesName(first) || ((first == '%' || first == '.') && continuesName(at(1)))) {
    do
      position_ += at() == ':' ? 2 : 1;
    while (continuesName(at()) || (first == '.' && at() == ':' && at(1) == ':'));
    return first == '.' ? Dotted : Name;
  }
  position_ += std::ranges::count(pairedSymbols, text_.substr(position_, 2)) != 0 ? 2 : 1;
  return Symbol;
}

void Lexer::scanNumber() {
  const bool isDecimal = at() != '0' || !isLetter(at(1)) || (at(1) | 0x20) == 'e';
  while (continuesName(at()) || (isDecimal && at() == '.')) {
    const bool startsExponent = isDecimal && (at() | 0x20) == 'e' && (at(1) == '+' || at(1) == '-');
    position_ += startsExponent ? 2 : 1;
  }
}

Token::Kind Lexer::scanString() {
  size_t length = 1;
  for (; at(length) != 0 && at(length) != '\n'; ++length) {
    if (at(length) == '"') {
      position_ += length + 1;
      return String;
    }
    length += at(length) == '\\' && at(length + 1) != '\n';
  }
  position_ = std::min(position_ + length, text_.size());
  return Symbol;
}

TokenStream::Nesting::Nesting(TokenStream& tokens) : tokens_(tokens) {
  if (tokens.depth_ == maxDepth)
    throw invalidInput("more than {} levels of nesting", maxDepth);
  ++tokens.depth_;
}

void TokenStream::expandBy(uint64_t bytes) {
  expansion_ += bytes;
  if (expansion_ > maxExpansion)
    throw unsupported("a module's initialisers and lists of targets may take {} MiB at most", maxExpansion >> 20);
}

Token TokenStream::take() {
  line_ = next_.line;
  return std::exchange(next_, lexer_.next());
}

bool TokenStream::accept(std::string_view text) {
  if (!at(text))
    return false;
  take();
  return true;
}

void TokenStream::expect(std::string_view text) {
  if (accept(text))
    return;
  // A missing semicolon belongs to the line that lacks it, however much later the next token comes.
  const unsigned previous = line_;
  const Error error = expected(fmt::format("'{}'", text));
  if (text == ";")
    line_ = previous;
  throw Error(error);
}

std::string_view TokenStream::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind))
    throw expected(what);
  return take().text;
}

Error TokenStream::expected(std::string_view what) {
  if (!at(End))
    line_ = next_.line;
  return invalidInput("expected {}, but found {}", what, describe(next_));
}

} // namespace drywave::ptx

#pragma once

#include "support/error.h"

namespace drywave::ptx {

struct Token {
  enum class Kind : uint8_t {
    Name,   ///< add, %r1, $L__BB0_2
    Dotted, ///< .reg, .2d, .L2::128B; the text includes the dot.
    Number,
    String,
    Symbol, ///< Punctuation, or any byte that starts nothing else.
    OpenComment,
    End,
  };

  Kind kind = Kind::End;
  std::string_view text;
  unsigned line = 1;
};

/// Cuts text into tokens, one at a time. A copy reads on from the same place, which is how to look ahead.
class Lexer {
public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next();

private:
  char at(size_t distance = 0) const { return position_ + distance < text_.size() ? text_[position_ + distance] : 0; }
  void advance();
  void skipLine();
  bool skipBlockComment();
  bool startsIgnoredLine() const;
  bool startsNumber() const;
  Token::Kind scan();
  void scanNumber();
  Token::Kind scanString();

  std::string_view text_;
  size_t position_ = 0;
  unsigned line_ = 1;
};

/// The tokens that a parser has yet to read. Its errors are without a place; `line()` gives that.
class TokenStream {
public:
  /// Stands for one level of nesting while it lives, so that no input can exhaust the stack.
  class Nesting {
  public:
    explicit Nesting(TokenStream& tokens);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --tokens_.depth_; }

  private:
    TokenStream& tokens_;
  };

  explicit TokenStream(std::string_view text) : lexer_(text), next_(lexer_.next()) {}

  const Token& peek() const { return next_; }
  Token peekSecond() const { return Lexer(lexer_).next(); }
  bool at(std::string_view text) const { return next_.text == text; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` describes the token in an error.
  std::string_view expect(Token::Kind kind, std::string_view what);
  /// "expected WHAT, but found ..."
  Error expected(std::string_view what);

  /// A few letters can stand for much data. This counts it, and refuses a module that has too much.
  void expandBy(uint64_t bytes);

  /// The line that an error is about: that of the last token taken, or of one that was not expected.
  unsigned line() const { return line_; }

private:
  Lexer lexer_;
  Token next_;
  unsigned line_ = 1;
  unsigned depth_ = 0;
  uint64_t expansion_ = 0;
};

} // namespace drywave::ptx

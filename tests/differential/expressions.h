// Writes random expressions. None has a side effect, so the order of evaluation does not matter.
#pragma once

#include "values.h"

#include <vector>

namespace drywave::differential {

struct Variable {
  std::string name;
  Type type;
  bool isUniform = false; ///< The same in all threads of a block.
  bool isAssignable = true;
  /// For an array, the text of an element, with "%n" where any number may stand.
  std::string element;

  const std::string& pattern() const { return element.empty() ? name : element; }
};

struct Signature {
  Type result;
  std::vector<Type> parameters;
};

/// What an expression may refer to. The program's functions share a signature, so that a pointer can choose one.
struct Scope {
  std::vector<Variable> variables;
  std::vector<std::string> functions;
  Signature signature;
};

class ExpressionWriter {
public:
  /// With `uniform`, every expression has the same value in all threads of a block.
  ExpressionWriter(Random& random, const Scope& scope, bool uniform)
      : random_(random), scope_(scope), uniform_(uniform) {}

  std::string value(Type type, unsigned depth);
  std::string condition(unsigned depth);
  /// A read of the input, in one of several patterns.
  std::string load(Type type);
  std::string call();

  /// Replaces each placeholder of `pattern` with something random; expressions.cpp lists them.
  std::string expand(std::string_view pattern, Type type, unsigned depth);

private:
  std::string placeholder(char letter, Type type, unsigned depth);
  std::string leaf(Type type);

  Random& random_;
  const Scope& scope_;
  bool uniform_;
};

} // namespace drywave::differential

// Compiles HIP source that a running program holds as text.
#pragma once

#include "support/bytes.h"
#include "target/target.h"

#include <map>
#include <string>

namespace drywave::hip::rtc {

struct Text {
  std::string name, contents;
};

struct Program {
  Text source;
  std::vector<Text> headers;
  /// C++ expressions that name kernels or variables, as in "sum<float>" or "&table". Templates are instantiated.
  std::vector<std::string> nameExpressions;
};

struct Options {
  /// `words` are clang's options. The target is `device` unless they name another.
  static Options parse(const std::vector<std::string>& words, const target::TargetId& device);

  target::TargetId target;
  bool relocatable = false; ///< The result is then bitcode, for `link`.
  std::vector<std::string> flags;
};

struct Result {
  Bytes code;
  std::string warnings;
  std::map<std::string, std::string> loweredNames; ///< The symbol of each name expression.
};

/// Throws toolchain::BuildFailure, with what the compiler printed.
Result compile(const Program& program, const Options& options);

} // namespace drywave::hip::rtc

// Findings that the user has chosen not to hear of. A suppression is a line of a file:
//
//     race/lds-*:*/vendor/scan.h
//
// Before the colon is a tool, a tool and a kind, or *. After it is a kernel, a function, a file or a file:line.
#pragma once

#include <string>
#include <vector>

namespace drywave::check {

struct Finding;

class Suppressions {
public:
  /// Adds the lines of a file. A mistake is invalid input, and its message begins with `name` and the line.
  void add(std::string_view text, std::string_view name);

  bool cover(const Finding& finding) const;
  /// As `add` takes them.
  std::string str() const;

private:
  struct Pattern {
    std::string rule, place;
  };
  static Pattern parse(std::string_view line);

  std::vector<Pattern> patterns_;
};

} // namespace drywave::check

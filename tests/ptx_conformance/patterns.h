// Expands a pattern to every combination of its choices.
//
//     <a|b|>     each alternative, of which the last here is empty
//     <T=a|b>    the same, and a later <T> repeats the choice
//     <list>     each row of a list; a later <list>, or another column of the same table, is from the same row
//     <T:list>   each row of a list, remembered as <T>, so that one list can be chosen from twice
//     <~list>    the next row in turn, for what is independent of the rest and need not multiply it
#pragma once

#include <map>
#include <string>
#include <vector>

namespace drywave::conformance {

class Patterns {
public:
  /// From "T = a | b", or for a table "T W = u16 & u32 | u32 & u64".
  void define(std::string_view definition);
  std::vector<std::string> expand(std::string_view pattern) const;

private:
  using Choices = std::map<std::string, std::string, std::less<>>;
  struct Expansion;

  /// Under the name of each of a table's columns, all its rows.
  std::map<std::string, std::vector<Choices>, std::less<>> tables_;
};

std::string_view trimmed(std::string_view text);
/// The pieces between white space.
std::vector<std::string> wordsOf(std::string_view text);

} // namespace drywave::conformance

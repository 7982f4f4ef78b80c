// A TOML file as a tree that keeps the order of its keys, and knows where each one stands.
#pragma once

#include "support/error.h"

#include <span>
#include <vector>

namespace drywave::workflow {

using Strings = std::vector<std::string>;

/// The accessors throw an error with file, line and key when the node is not what they expect.
struct Node {
  enum class Kind : uint8_t { Table, List, String, Integer, Float, Boolean, Date };

  Kind kind = Kind::Table;
  std::string key;   ///< Its name in the table above it.
  std::string path;  ///< As in "axis.exchange.lds".
  std::string place; ///< As in "drywave.toml:12".
  std::string text;  ///< The value, unless this is a table or a list.
  std::vector<Node> children;

  /// The place and the path, to begin a message with.
  std::string where() const;

  template <typename... Args>
  Error error(fmt::format_string<Args...> format, Args&&... args) const {
    return invalidInput(format, std::forward<Args>(args)...).within(where());
  }

  std::span<const Node> entries() const;
  /// Null when the table has no such key.
  const Node* find(std::string_view name) const;
  const Node& require(std::string_view name) const;
  /// The entries of the table of that name, or none when it is missing.
  std::span<const Node> entriesOf(std::string_view name) const;
  /// Rejects any other key, and suggests the nearest.
  void allowKeys(const Strings& names) const;

  std::span<const Node> items() const;
  /// The items of the list of that name, or none when it is missing.
  std::span<const Node> itemsOf(std::string_view name) const;

  const std::string& string() const;
  // These two also read a string, since that is what a variable gives.
  unsigned number(unsigned least, unsigned most) const;
  bool boolean() const;

  /// Of its key and all that it holds, wherever it stands.
  std::string hash() const;
};

/// Runs `action`, and makes an error that it throws the node's.
template <typename Action>
decltype(auto) blame(const Node& node, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw error.within(node.where());
  }
}

Node readDocument(const std::string& path);

/// "; did you mean X?" when a choice is near, else a list of them all.
std::string suggestFrom(std::string_view name, const Strings& choices);

} // namespace drywave::workflow

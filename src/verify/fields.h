// The plain values of a case. Each function throws an error with the node's file, line and key.
#pragma once

#include "verify/layout.h"
#include "workflow/document.h"

namespace drywave::verify {

using workflow::Node;
using workflow::Strings;

uint64_t wholeNumber(const Node& node, uint64_t least, uint64_t most);
double finiteNumber(const Node& node);
/// A finite number that is not negative.
double magnitude(const Node& node);
Bytes numberOfType(const Node& node, const NumberType& type);
const NumberType& numberType(const Node& node);
/// The position of the node's string among `choices`.
size_t choice(const Node& node, const Strings& choices);
/// False when the key is missing.
bool isSet(const Node& table, std::string_view key);

/// The entry with one of these keys, or null. Two of them are a mistake.
const Node* oneOf(const Node& table, const Strings& keys);

/// Changes `layout` by the table's `type`, `shape` and `bytes`, which must agree with a size that it has already.
Layout readLayout(const Node& table, Layout layout);

} // namespace drywave::verify

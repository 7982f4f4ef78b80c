#pragma once

#include "verify/case.h"

namespace drywave::verify {

/// Reads arguments and variables' values, and adds the buffers and views that they declare to their case.
class ValueReader {
public:
  ValueReader(Case& testCase, DataFiles& files) : case_(testCase), files_(files) {}

  Value read(const Node& table);
  /// Of a buffer that is declared by itself, outside any argument.
  size_t declare(const Node& table);
  /// One entry of `globals`. A buffer there is the variable's contents, and not something that it points to.
  void readGlobal(const Node& entry);

  /// The position of the buffer with that name. Any other name is the fault of `owner`.
  size_t find(const std::string& name, const Node& owner) const;

private:
  Value readField(const Node& table, const Strings& keys);
  Value readStruct(const Node& fields);
  Value readReference(const Node& table, const Node& kind, Strings keys);
  size_t addBuffer(const Node& table, const Node& kind, Strings keys);

  Case& case_;
  DataFiles& files_;
};

/// `table` is the value of `texture` or `surface`.
View readView(const Node& table, const Layout& layout);

} // namespace drywave::verify

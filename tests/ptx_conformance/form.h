// What the conformance set is made of. docs/ptx-conformance.md describes the notation that these are read from.
#pragma once

#include "device/texture.h"
#include "numerics/element.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace drywave::conformance {

/// One of PTX's types. A packed one, such as f16x2, has several elements.
struct Type {
  std::string_view name;
  unsigned elementBits = 0, elements = 1;
  std::optional<numerics::Element> floatFormat;

  /// Null for what is not a type.
  static const Type* find(std::string_view name);

  unsigned bytes() const { return elementBits * elements / 8; }
  bool isPredicate() const { return name == "pred"; }
  /// The element at `index` of an array of such values.
  uint64_t element(ByteView values, size_t index) const;
  /// The number that an element stands for.
  double decode(uint64_t element) const;
};

struct Picture {
  device::Image image;
  device::Sampler sampler;
  bool isSurface = false;
};

struct Operand {
  enum class Role : uint8_t { Input, Result, Temporary };
  enum class Place : uint8_t {
    Register, ///< A value for each thread. A whole kernel takes one by value.
    Buffer,
    Image,
    Printed, ///< What the kernel writes to standard output.
  };

  std::string name;
  std::string identity; ///< Its register's name. Inputs of one identity hold the same values, and forms share them.
  Role role = Role::Input;
  Place place = Place::Register;
  const Type* type = nullptr;
  std::string range; ///< Narrows the values of an input.
  size_t count = 0;  ///< Of values.
  Picture picture;

  size_t bytes() const { return count * type->bytes(); }
};

/// A result may be off by any one of these. All zero means bit for bit.
struct Tolerance {
  double ulps = 0, relative = 0, absolute = 0;
  /// The function of the inputs from whose true value the error is measured. Without one, it is from the recording.
  std::string function;

  bool exact() const { return ulps == 0 && relative == 0 && absolute == 0; }
};

/// What the forms of one kernel have in common.
struct Section {
  std::string title;
  Dim3 grid{4}, block{256};
  uint32_t sharedBytes = 0;
  size_t formsPerKernel = 48;
  std::string declarations, preparation;
  std::vector<Operand> inputs; ///< Of the preparation.
  std::string module;          ///< Finished PTX. Each form is then a call of one of its kernels.
  bool optional = false;       ///< Its forms may be refused as unsupported, but may not give wrong results.

  size_t threads() const { return grid.volume() * block.volume(); }
};

/// An instruction with one choice of types and modifiers, or a few that only make sense together.
struct Form {
  std::shared_ptr<const Section> section;
  std::string origin; ///< "float.forms:12".
  std::string text;   ///< For people.
  std::string body;   ///< For the assembler.
  std::vector<Operand> operands;
  Tolerance tolerance;
  bool mayBeInvalid = false; ///< It comes from a pattern that leaves it to ptxas to say which combinations exist.

  std::vector<const Operand*> results() const;
  bool usesImages() const;
};

using Forms = std::vector<const Form*>;

} // namespace drywave::conformance

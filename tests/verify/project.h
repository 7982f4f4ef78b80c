// A copy of one of the built projects, to which a test adds cases.
#pragma once

#include "harness/workspace.h"

#include <gmock/gmock.h>

namespace drywave::harness {

using Strings = std::vector<std::string>;
using testing::HasSubstr;
using testing::Not;

template <typename T>
ByteView bytesOf(const std::vector<T>& numbers) {
  return {reinterpret_cast<const uint8_t*>(numbers.data()), numbers.size() * sizeof(T)};
}

class Project : public testing::Test, protected Workspace {
protected:
  explicit Project(const std::string& name);

  /// Removes the other candidates, as if they had never been built. Labels are separated by spaces.
  void keepOnly(const std::string& labels) const;
  void setCases(std::string_view tables) const { write("drywave.toml", recipe_ + std::string(tables)); }
  /// The line of the recipe on which the cases begin.
  unsigned firstLine() const;

  /// Runs drywave with the space-separated arguments.
  Outcome call(const std::string& arguments) const;
  /// Runs `drywave verify`, which must exit with `status`, and returns all that it printed.
  std::string verify(int status, const std::string& arguments = "out") const;

  std::string folderOf(const std::string& label) const;
  /// What each build-info.json says, as in "gfx942-flipped:failed gfx942-plain:passed".
  std::string validations() const;
  /// As in "changed: the data file a.bin has changed".
  std::string standing(const std::string& label) const;
  /// The value at a JSON pointer as compact JSON, with ' for ".
  static std::string jsonAt(const std::string& text, const std::string& pointer);
  std::string recordAt(const std::string& label, const std::string& pointer) const;

  /// The options that make --engine hip use drywave's own runtime.
  static std::string throughHip();

private:
  std::string recipe_;
};

/// projects/variants.
class Variants : public Project {
protected:
  Variants() : Project("variants") { setCases(blendCase()); }

  /// Blends 64 ones with 0, 1, 2..., as an image of 8 by 8. `rest` ends the table.
  static std::string blendCase(std::string_view rest = {}, int count = 64);
  /// Writes what that case must give.
  void writeExpected(const std::string& name) const;
};

/// projects/inputs.
class Inputs : public Project {
protected:
  Inputs() : Project("inputs") {}
};

} // namespace drywave::harness

// A replay capture: one launch, with all the memory that it can reach. docs/formats.md describes the files.
#pragma once

#include "support/bytes.h"
#include "support/dim3.h"

#include <optional>
#include <string>

namespace drywave::capture {

struct Allocation {
  unsigned number = 0;  ///< The N of alloc-N.bin.
  uint64_t address = 0; ///< Where it was when it was recorded.
  Bytes before;
  /// What the launch left, if the capture has results and the launch changed it.
  std::optional<Bytes> after;
  std::string variable; ///< The module's variable that this is, if it is one.

  /// "alloc-N".
  std::string name() const;
  ByteView result() const { return after ? ByteView(*after) : before; }
};

/// Eight bytes that hold an address, and must change when the memory moves.
struct Pointer {
  enum class Form : uint8_t {
    Plain,
    Image,  ///< The start of an image descriptor: 40 bits that count units of 256 bytes.
    Buffer, ///< The start of a buffer descriptor: 48 bits.
  };

  std::optional<unsigned> holder; ///< The number of the allocation that holds it; empty for the arguments.
  uint64_t offset = 0;
  unsigned target = 0; ///< The number of the allocation that it points into.
  uint64_t delta = 0;
  Form form = Form::Plain;

  /// The address that a word of this form holds.
  uint64_t addressIn(uint64_t word) const;
  uint64_t withAddress(uint64_t word, uint64_t address) const;
};

struct Capture {
  static constexpr unsigned formatVersion = 1;
  static constexpr std::string_view manifestName = "manifest.txt";

  std::string kernel; ///< Mangled.
  Dim3 grid, block;   ///< The grid counts workgroups.
  uint32_t sharedBytes = 0;
  Bytes arguments;
  std::vector<Allocation> allocations;
  std::vector<Pointer> pointers;

  // Porters' captures have none of these.
  std::string target;            ///< The device that it was recorded on.
  std::optional<Dim3> workItems; ///< When the last workgroups are partial.
  std::optional<uint32_t> stackBytes;
  bool cooperative = false;
  bool hasResults = false; ///< Whether the launch ran to its end, so that each allocation's `result()` is known.

  /// Checks that each pointer lies within its holder and points into its target.
  static Capture read(const std::string& folder);
  /// The folder appears whole or not at all, and must not exist.
  void write(const std::string& folder) const;

  /// Changes with anything that a replay or its expected result depends on.
  std::string hash() const;
};

} // namespace drywave::capture

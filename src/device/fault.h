// Why and where a kernel stopped before its end.
#pragma once

#include "device/memory.h"
#include "object/code_object.h"

namespace drywave::device {

struct BadAccess {
  ir::Space space = ir::Space::Global;
  bool write = false;
  bool misaligned = false;
  uint64_t address = 0;
  uint32_t bytes = 0;
  std::optional<Allocation> nearest;
  std::string hint; ///< A likely cause, as in "this looks like a pointer from malloc or new".
};

struct Fault {
  enum class Cause : uint8_t {
    Access,      ///< See `access`.
    Jump,        ///< To an address that holds no code.
    Instruction, ///< A trap, or an instruction that is invalid or not implemented.
    Timeout,
    Interrupt,
  };

  Cause cause = Cause::Access;
  ErrorKind kind = ErrorKind::KernelFault;
  std::string summary;  ///< One line.
  std::string kernel;   ///< Mangled.
  uint64_t address = 0; ///< Of the instruction, in the image.
  std::string instruction;
  /// The instruction's line, then the lines from which it was inlined. Empty without line tables.
  std::vector<object::SourceLine> source;
  Dim3 block{0, 0, 0};
  unsigned wave = 0;
  std::optional<Dim3> thread; ///< When one lane is to blame.
  std::optional<BadAccess> access;

  /// The innermost of `source` that is not in a library's header. Null without line tables.
  const object::SourceLine* userLine() const;

  /// The report for people, in several lines with no newline at the end.
  std::string text() const;
  /// The same facts as a JSON object.
  std::string json() const;
};

/// What a launch throws when its kernel stops early. Its message is the fault's text.
class KernelFault : public Error {
public:
  explicit KernelFault(Fault fault)
      : Error(fault.kind, fault.text()), fault_(std::make_shared<const Fault>(std::move(fault))) {}

  const Fault& fault() const { return *fault_; }

private:
  std::shared_ptr<const Fault> fault_;
};

} // namespace drywave::device

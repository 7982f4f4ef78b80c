// Arguments as people list them, checked against what a kernel takes.
#pragma once

#include "device/launch.h"
#include "numerics/number_type.h"

namespace drywave::device {

struct Argument {
  enum class Kind : uint8_t { Buffer, Null, Local, Number, Raw };

  std::string text; ///< For messages.
  Kind kind = Kind::Raw;
  Bytes value;                                ///< Of Null, Number and Raw.
  const numerics::NumberType* type = nullptr; ///< Of a Number.
  uint64_t bytes = 0;                         ///< Of Local.
};

/// How the person wrote the arguments, so that a message can show what to write instead.
struct ArgumentSyntax {
  std::string_view list;  ///< As in "--arg".
  std::string_view mark;  ///< What follows a kind, as in "f32:".
  std::string_view local; ///< As in "local:BYTES".
};

class WrongArgument : public Error {
public:
  WrongArgument(size_t index, const std::string& message) : Error(ErrorKind::InvalidInput, message), index_(index) {}
  size_t index() const { return index_; }

private:
  size_t index_;
};

/// The parameter that each argument is for. Arguments of the wrong number, size or kind are invalid input.
std::vector<object::KernelArgument> matchParameters(const object::Kernel& kernel, std::span<const Argument> arguments,
                                                    ArgumentSyntax syntax);

/// Adds `bytes` to the launch's dynamic LDS, and returns the address to pass for them.
uint32_t placeLocal(Launch& launch, const object::KernelArgument& parameter, uint64_t bytes);

} // namespace drywave::device

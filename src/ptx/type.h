#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace drywave::ptx {

enum class Type : uint8_t {
  Pred,
  B8,
  B16,
  B32,
  B64,
  B128,
  U8,
  U16,
  U32,
  U64,
  S8,
  S16,
  S32,
  S64,
  F16,
  F16x2,
  F32,
  F64,
  Bf16,
  Bf16x2,
  Tf32,
  E4m3x2,
  E5m2x2,
};

/// From a name without its dot, such as "u32".
std::optional<Type> findType(std::string_view name);
std::string_view nameOf(Type type);
unsigned bitsOf(Type type);
inline unsigned bytesOf(Type type) { return (bitsOf(type) + 7) / 8; }

inline bool isUntyped(Type type) { return type >= Type::B8 && type <= Type::B128; }
inline bool isSigned(Type type) { return type >= Type::S8 && type <= Type::S64; }
inline bool isInteger(Type type) { return type >= Type::B8 && type <= Type::S64; }
/// The formats that HIP and LLVM compute with. The other floats travel as unsigned integers.
inline bool isNativeFloat(Type type) { return type >= Type::F16 && type <= Type::F64; }

Type integerType(unsigned bits, bool withSign = false);

/// The type that holds such a value in the library of share/ptx: "bool", "U32", "S16", "F16x2".
std::string_view hipName(Type type);
std::string_view llvmName(Type type);

enum class Space : uint8_t { Generic, Register, Parameter, Global, Constant, Shared, Local };

/// From a name without its dot, such as "const" or "shared::cta".
std::optional<Space> findSpace(std::string_view name);
/// Its enumerator in the library of share/ptx.
std::string_view hipName(Space space);

} // namespace drywave::ptx

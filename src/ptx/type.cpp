#include "ptx/type.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace drywave::ptx {
namespace {

struct TypeRow {
  std::string_view name;
  unsigned bits;
  std::string_view hip, llvm;
};

/// In the order of `Type`.
constexpr auto types = std::to_array<TypeRow>({
    {"pred", 1, "bool", "i1"},    {"b8", 8, "U8", "i8"},
    {"b16", 16, "U16", "i16"},    {"b32", 32, "U32", "i32"},
    {"b64", 64, "U64", "i64"},    {"b128", 128, "U128", "i128"},
    {"u8", 8, "U8", "i8"},        {"u16", 16, "U16", "i16"},
    {"u32", 32, "U32", "i32"},    {"u64", 64, "U64", "i64"},
    {"s8", 8, "S8", "i8"},        {"s16", 16, "S16", "i16"},
    {"s32", 32, "S32", "i32"},    {"s64", 64, "S64", "i64"},
    {"f16", 16, "F16", "half"},   {"f16x2", 32, "F16x2", "<2 x half>"},
    {"f32", 32, "F32", "float"},  {"f64", 64, "F64", "double"},
    {"bf16", 16, "U16", "i16"},   {"bf16x2", 32, "U32", "i32"},
    {"tf32", 32, "U32", "i32"},   {"e4m3x2", 16, "U16", "i16"},
    {"e5m2x2", 16, "U16", "i16"},
});

constexpr auto spaces = std::to_array<std::pair<std::string_view, Space>>({
    {"reg", Space::Register},
    {"param", Space::Parameter},
    {"param::entry", Space::Parameter},
    {"param::func", Space::Parameter},
    {"global", Space::Global},
    {"const", Space::Constant},
    {"shared", Space::Shared},
    {"shared::cta", Space::Shared},
    {"local", Space::Local},
});

const TypeRow& rowOf(Type type) { return types[std::to_underlying(type)]; }

} // namespace

std::optional<Type> findType(std::string_view name) {
  const auto* row = std::ranges::find(types, name, &TypeRow::name);
  return row == types.end() ? std::nullopt : std::optional(static_cast<Type>(row - types.begin()));
}

std::string_view nameOf(Type type) { return rowOf(type).name; }
unsigned bitsOf(Type type) { return rowOf(type).bits; }
std::string_view hipName(Type type) { return rowOf(type).hip; }
std::string_view llvmName(Type type) { return rowOf(type).llvm; }

Type integerType(unsigned bits, bool withSign) {
  if (bits == 1 || bits == 128)
    return bits == 1 ? Type::Pred : Type::B128;
  return static_cast<Type>(std::to_underlying(withSign ? Type::S8 : Type::U8) + std::countr_zero(bits / 8));
}

std::optional<Space> findSpace(std::string_view name) {
  for (const auto& [spelling, space] : spaces)
    if (spelling == name)
      return space;
  return std::nullopt;
}

std::string_view hipName(Space space) {
  constexpr std::array<std::string_view, 7> names{"Generic",  "Register", "Parameter", "Global",
                                                  "Constant", "Shared",   "Local"};
  return names[std::to_underlying(space)];
}

} // namespace drywave::ptx

#include "ptx_conformance/form.h"

#include <algorithm>
#include <cstring>

namespace drywave::conformance {

const Type* Type::find(std::string_view name) {
  using enum numerics::Element;
  static constexpr auto types = std::to_array<Type>({
      {"pred", 8},
      {"b8", 8},
      {"u8", 8},
      {"s8", 8},
      {"b16", 16},
      {"u16", 16},
      {"s16", 16},
      {"b32", 32},
      {"u32", 32},
      {"s32", 32},
      {"b64", 64},
      {"u64", 64},
      {"s64", 64},
      {"f16", 16, 1, F16},
      {"f16x2", 16, 2, F16},
      {"bf16", 16, 1, Bf16},
      {"bf16x2", 16, 2, Bf16},
      {"tf32", 32, 1, F32},
      {"f32", 32, 1, F32},
      {"f64", 64, 1, F64},
      {"e4m3x2", 8, 2, Fp8},
      {"e4m3x4", 8, 4, Fp8},
      {"e5m2x2", 8, 2, Bf8},
      {"e5m2x4", 8, 4, Bf8},
  });
  const auto* found = std::ranges::find(types, name, &Type::name);
  return found == types.end() ? nullptr : found;
}

uint64_t Type::element(ByteView values, size_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &values[index * elementBits / 8], elementBits / 8);
  return bits;
}

double Type::decode(uint64_t element) const {
  if (floatFormat)
    return numerics::decode(*floatFormat, element);
  const unsigned unused = 64 - elementBits;
  return name.starts_with('s') ? static_cast<double>(static_cast<int64_t>(element << unused) >> unused)
                               : static_cast<double>(element);
}

std::vector<const Operand*> Form::results() const {
  std::vector<const Operand*> found;
  for (const Operand& operand : operands)
    if (operand.role == Operand::Role::Result)
      found.push_back(&operand);
  return found;
}

bool Form::usesImages() const {
  return std::ranges::find(operands, Operand::Place::Image, &Operand::place) != operands.end();
}

} // namespace drywave::conformance

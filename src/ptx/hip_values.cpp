#include "ptx/hip_values.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace drywave::ptx {
namespace {

int64_t signExtended(uint64_t bits, unsigned width) {
  return width >= 64 ? static_cast<int64_t>(bits) : static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

std::string digitsOf(uint64_t value) { return fmt::format(fmt::runtime(value <= 0xffff ? "{}" : "{:#x}"), value); }

/// The shortest text that reads back as the same number.
template <typename Float>
std::string floatLiteral(Float value, std::string_view suffix) {
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos)
    text += ".0";
  return text += suffix;
}

} // namespace

std::string hipConstant(Type type, uint64_t bits) {
  const unsigned width = bitsOf(type);
  if (type == Type::Pred)
    return bits != 0 ? "true" : "false";
  if (const auto value = std::bit_cast<float>(static_cast<uint32_t>(bits)); type == Type::F32 && std::isfinite(value))
    return floatLiteral(value, "f");
  if (const auto value = std::bit_cast<double>(bits); type == Type::F64 && std::isfinite(value))
    return floatLiteral(value, "");
  if (isNativeFloat(type))
    return fmt::format("as<{}>({})", hipName(type), hipConstant(integerType(width), bits));

  const int64_t value = signExtended(bits, width);
  const bool isSmallNegative = value < 0 && value >= -0xffffff;
  if (width != 32 && width != 64)
    return fmt::format("{}({})", hipName(type), isSigned(type) ? std::to_string(value) : digitsOf(bits));
  const std::string_view size = width == 64 ? "l" : "";
  if (!isSigned(type))
    return fmt::format("{}{}u{}", isSmallNegative ? "-" : "", digitsOf(isSmallNegative ? -value : bits), size);
  if (value >= 0 || isSmallNegative)
    return fmt::format("{}{}", value, size);
  return fmt::format("{}({:#x})", hipName(type), bits);
}

std::string hipInitialValue(Type type, uint64_t bits) {
  if (bitsOf(type) >= 32 || isNativeFloat(type))
    return hipConstant(type, bits);
  return isSigned(type) ? std::to_string(signExtended(bits, bitsOf(type))) : std::to_string(bits);
}

std::string hipRead(const std::string& variable, Type stored, Type wanted) {
  if (hipName(stored) == hipName(wanted))
    return variable;
  if (!isNativeFloat(stored) && !isNativeFloat(wanted)) {
    const bool wouldExtendSign = isSigned(stored) && bitsOf(wanted) > bitsOf(stored);
    return fmt::format("{}({})", hipName(wanted),
                       wouldExtendSign ? hipRead(variable, stored, integerType(bitsOf(stored))) : variable);
  }
  if (bitsOf(stored) == bitsOf(wanted))
    return fmt::format("as<{}>({})", hipName(wanted), variable);
  const Type bits = integerType(bitsOf(isNativeFloat(stored) ? stored : wanted));
  return hipRead(hipRead(variable, stored, bits), bits, wanted);
}

std::string hipWritten(const std::string& expression, Type given, Type stored) {
  if (hipName(stored) == hipName(given))
    return expression;
  if (!isNativeFloat(stored) && !isNativeFloat(given)) {
    const std::string cast = fmt::format("{}(", hipName(given));
    const bool isOneCast = expression.starts_with(cast) && expression.find(')') == expression.size() - 1;
    return bitsOf(stored) == bitsOf(given) || isOneCast ? expression : cast + expression + ')';
  }
  if (bitsOf(stored) == bitsOf(given))
    return fmt::format("as<{}, {}>({})", hipName(stored), hipName(given), expression);
  const Type bits = integerType(bitsOf(isNativeFloat(given) ? given : stored));
  return hipWritten(hipWritten(expression, given, bits), bits, stored);
}

} // namespace drywave::ptx

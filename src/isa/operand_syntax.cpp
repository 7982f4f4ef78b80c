#include "isa/operand_syntax.h"

#include "isa/syntax.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace drywave::isa {
namespace {

using Kind = Operand::Kind;

struct SpecialName {
  std::string_view name;
  Special special;
  uint8_t dwords = 1;
};

constexpr std::array specialNames = std::to_array<SpecialName>({
    {"vcc", Special::Vcc, 2},
    {"vcc_lo", Special::Vcc},
    {"vcc_hi", Special::VccHi},
    {"exec", Special::Exec, 2},
    {"exec_lo", Special::Exec},
    {"exec_hi", Special::ExecHi},
    {"null", Special::Null},
    {"m0", Special::M0},
    {"flat_scratch", Special::FlatScratch, 2},
    {"flat_scratch_lo", Special::FlatScratch},
    {"flat_scratch_hi", Special::FlatScratchHi},
    {"xnack_mask", Special::XnackMask, 2},
    {"xnack_mask_lo", Special::XnackMask},
    {"xnack_mask_hi", Special::XnackMaskHi},
    {"src_scc", Special::Scc},
    {"src_vccz", Special::Vccz},
    {"src_execz", Special::Execz},
    {"src_shared_base", Special::SharedBase},
    {"src_shared_limit", Special::SharedLimit},
    {"src_private_base", Special::PrivateBase},
    {"src_private_limit", Special::PrivateLimit},
    {"src_flat_scratch_base_lo", Special::FlatScratchBaseLo},
    {"src_flat_scratch_base_hi", Special::FlatScratchBaseHi},
    {"src_lds_direct", Special::LdsDirect},
    {"src_pops_exiting_wave_id", Special::PopsExitingWaveId},
});

struct InlineFloat {
  std::string_view name;
  /// An integer operand of 16 bits prints the constant as the bits of a half.
  std::string_view halfBits;
  double value;
};

constexpr double inverseTwoPi = std::bit_cast<double>(0x3fc45f306dc9c882);

constexpr std::array inlineFloats = std::to_array<InlineFloat>({
    {"0.5", "0x3800", 0.5},
    {"-0.5", "0xb800", -0.5},
    {"1.0", "0x3c00", 1.0},
    {"-1.0", "0xbc00", -1.0},
    {"2.0", "0x4000", 2.0},
    {"-2.0", "0xc000", -2.0},
    {"4.0", "0x4400", 4.0},
    {"-4.0", "0xc400", -4.0},
    {"0.15915494", "0x3118", inverseTwoPi},
    {"0.15915494309189532", "0x3118", inverseTwoPi},
});

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

bool dropPrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix))
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool unwrap(std::string_view& text, std::string_view open, char close) {
  if (text.size() <= open.size() || !text.ends_with(close) || !dropPrefix(text, open))
    return false;
  text.remove_suffix(1);
  return true;
}

std::optional<Kind> takeRegisterFile(std::string_view& text) {
  if (dropPrefix(text, "v"))
    return Kind::Vgpr;
  if (dropPrefix(text, "s"))
    return Kind::Sgpr;
  if (dropPrefix(text, "a"))
    return Kind::AccVgpr;
  if (dropPrefix(text, "ttmp"))
    return Kind::Ttmp;
  return std::nullopt;
}

std::optional<Operand> parseNumberedRegister(std::string_view text) {
  const std::optional<Kind> kind = takeRegisterFile(text);
  if (!kind)
    return std::nullopt;
  Operand operand{.kind = *kind};
  if (text.ends_with(".l") || text.ends_with(".h")) {
    operand.half = text.back() == 'l' ? Operand::Half::Low : Operand::Half::High;
    text.remove_suffix(2);
  }
  const size_t colon = unwrap(text, "[", ']') ? text.find(':') : std::string_view::npos;
  const auto first = parseInteger(text.substr(0, colon));
  const auto last = colon == std::string_view::npos ? first : parseInteger(text.substr(colon + 1));
  if (!first || !last || *first < 0 || *last < *first || *last > UINT16_MAX || *last - *first >= UINT8_MAX)
    return std::nullopt;
  operand.index = *first;
  operand.dwords = *last - *first + 1;
  return operand;
}

std::optional<Operand> parseConstant(std::string_view text, const std::optional<Operand>& literal) {
  for (const InlineFloat& constant : inlineFloats)
    if (text == constant.name || text == constant.halfBits)
      return Operand{.kind = Kind::InlineFloat, .value = std::bit_cast<int64_t>(constant.value)};
  const std::optional<int64_t> value = parseInteger(text);
  if (!value)
    return std::nullopt;
  if (*value >= -16 && *value <= 64)
    return Operand{.kind = Kind::InlineInteger, .value = *value};
  return isLiteralMarker(*value) ? literal : std::nullopt;
}

} // namespace

std::optional<int64_t> parseInteger(std::string_view text) {
  const bool negative = dropPrefix(text, "-");
  const int base = dropPrefix(text, "0x") ? 16 : 10;
  uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), magnitude, base);
  if (error != std::errc{} || end != text.end())
    return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

std::optional<Operand> parseRegister(std::string_view text) {
  if (const size_t comment = text.find("/*"); comment != std::string_view::npos) {
    text.remove_prefix(comment);
    if (!unwrap(text, "/*", '/') || !unwrap(text, "", '*'))
      return std::nullopt;
  }
  if (auto numbered = parseNumberedRegister(text))
    return numbered;
  if (text == "off")
    return Operand{};
  const auto* named = std::ranges::find(specialNames, text, &SpecialName::name);
  if (named == specialNames.end())
    return std::nullopt;
  return Operand{.kind = Kind::Special, .special = named->special, .dwords = named->dwords};
}

std::optional<Operand> parseSource(std::string_view text, const std::optional<Operand>& literal) {
  // A minus sign before a digit belongs to the constant; a negated constant prints as neg(...).
  const auto startsNumber = [&] { return text.size() > 1 ? isDigit(text[text[0] == '-' ? 1 : 0]) : isDigit(text[0]); };
  const bool sext = unwrap(text, "sext(", ')');
  const bool neg = unwrap(text, "neg(", ')') || (!text.empty() && !startsNumber() && dropPrefix(text, "-"));
  const bool abs = unwrap(text, "|", '|');
  if (text.empty())
    return std::nullopt;

  std::optional<Operand> operand = startsNumber() ? parseConstant(text, literal) : parseRegister(text);
  if (operand) {
    operand->neg = neg;
    operand->abs = abs;
    operand->sext = sext;
  }
  return operand;
}

} // namespace drywave::isa

#include "ptx_conformance/operands.h"

#include "ptx_conformance/patterns.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::conformance {
namespace {

using device::ImageShape;
using numerics::TexelNumber;

constexpr std::string_view digits = "0123456789";
constexpr std::string_view nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789";
constexpr std::string_view rangeCharacters = "abcdefghijklmnopqrstuvwxyz0123456789./-";
constexpr size_t printedBytes = 1024;

/// Takes `mark` and the run of `characters` after it, if the text starts so.
std::string take(std::string_view& text, char mark, std::string_view characters) {
  if (!text.starts_with(mark))
    return {};
  const std::string_view taken = text.substr(1, text.find_first_not_of(characters, 1) - 1);
  text.remove_prefix(1 + taken.size());
  return std::string(taken);
}

/// The last suffix of the instruction with which `before` ends.
std::string instructionType(std::string_view before) {
  for (const std::string& word : wordsOf(before.substr(before.rfind(';') + 1)))
    if (word.contains('.'))
      return word.substr(word.rfind('.') + 1);
  return {};
}

const Type& typeNamed(std::string_view name) {
  const Type* type = Type::find(name);
  if (type == nullptr)
    throw invalidInput("'{}' is not a type", name);
  return *type;
}

/// No size is a power of two where it need not be, so that a mistaken mask or pitch shows.
const std::map<std::string, std::pair<ImageShape, Dim3>> shapes = {
    {"1d", {ImageShape::Line, {12}}},
    {"2d", {ImageShape::Plane, {12, 6}}},
    {"3d", {ImageShape::Volume, {12, 6, 5}}},
    {"a1d", {ImageShape::LineArray, {12, 1, 5}}},
    {"a2d", {ImageShape::PlaneArray, {12, 6, 5}}},
    {"cube", {ImageShape::Cube, {8, 8, 6}}},
    {"buffer", {ImageShape::Buffer, {100}}},
};

/// From "unorm8x4" or "f32x1". Returns the type of a channel's bits.
const Type& readTexel(const std::string& text, device::TexelType& texel) {
  static const std::map<std::string, TexelNumber> numbers = {{"unorm", TexelNumber::Unorm},
                                                             {"snorm", TexelNumber::Snorm},
                                                             {"u", TexelNumber::Uint},
                                                             {"s", TexelNumber::Sint},
                                                             {"f", TexelNumber::Float}};
  const size_t width = text.find_first_of(digits);
  const auto number = numbers.find(text.substr(0, width));
  if (number == numbers.end())
    throw invalidInput("'{}' is not a type of texel", text);
  const Dim3 size = readSize(text.substr(width));
  texel = {.channels = size.y, .bits = size.x, .number = number->second};
  return typeNamed(fmt::format("{}{}", text[0], texel.bits));
}

void readPicture(const std::string& shape, Operand& operand) {
  static constexpr std::array<std::string_view, 4> addressModes{"wrap", "clamp", "mirror", "border"};
  auto& [image, sampler, isSurface] = operand.picture;
  std::tie(image.shape, image.size) = shapes.at(shape);
  const std::vector<std::string> traits = split(operand.range, '/');
  operand.type = &readTexel(traits[0], image.texel);
  operand.range = operand.type->floatFormat ? "0..1" : "random";
  for (const std::string& trait : std::span(traits).subspan(1)) {
    if (const auto* mode = std::ranges::find(addressModes, trait); mode != addressModes.end())
      sampler.addressModes.fill(static_cast<device::AddressMode>(mode - addressModes.begin()));
    else if (trait == "linear" || trait == "nearest")
      sampler.linear = trait == "linear";
    else if (trait == "normalized")
      sampler.normalized = true;
    else if (trait == "surface")
      isSurface = true;
    else
      image.size = readSize(trait);
  }
  operand.place = Operand::Place::Image;
  operand.count = image.size.volume() * image.texel.channels;
}

/// An operand as it is written.
struct Mention {
  std::string name, vector, type, range, length;

  explicit Mention(std::string_view& text)
      : name(take(text, '$', nameCharacters)), vector(take(text, '*', digits)), type(take(text, ':', nameCharacters)),
        range(take(text, '/', rangeCharacters)), length(take(text, '[', digits)) {
    text.remove_prefix(length.empty() ? 0 : 1);
  }

  Operand declare(const std::string& element, size_t threads) const {
    using enum Operand::Role;
    Operand operand{.name = element, .identity = "%" + element, .range = range, .count = threads};
    operand.role = name.starts_with('d') ? Result : name.starts_with('t') ? Temporary : Input;
    if (operand.role == Input) {
      operand.identity += fmt::format("_{}_{}_{}", type, range, length);
      std::ranges::replace(operand.identity, '-', 'm');
      std::ranges::replace_if(operand.identity, [](char c) { return c == '.' || c == '/'; }, '_');
    }
    if (shapes.contains(type)) {
      readPicture(type, operand);
    } else if (type == "printed") {
      operand.place = Operand::Place::Printed;
      operand.identity.clear();
      operand.type = &typeNamed("u8");
      operand.count = printedBytes;
    } else if (!length.empty()) {
      operand.place = Operand::Place::Buffer;
      operand.type = &typeNamed(type);
      operand.count = std::stoul(length);
    } else {
      // Bytes live in 16-bit registers, whose upper half an instruction must ignore or extend into.
      operand.type = &typeNamed(type.size() == 2 ? type.substr(0, 1) + "16" : type);
    }
    return operand;
  }
};

} // namespace

std::string readOperands(std::string_view text, size_t threads, std::vector<Operand>& operands) {
  std::string result;
  for (size_t at = 0; (at = text.find('$')) != std::string_view::npos;) {
    result += text.substr(0, at);
    text.remove_prefix(at);
    Mention mention(text);
    if (mention.type.empty())
      mention.type = instructionType(result);

    const auto registerOf = [&](const std::string& name) {
      const auto known = std::ranges::find(operands, name, &Operand::name);
      return known != operands.end() ? known->identity : operands.emplace_back(mention.declare(name, threads)).identity;
    };
    std::vector<std::string> elements(mention.vector.empty() ? 0 : std::stoul(mention.vector));
    for (size_t index = 0; index < elements.size(); ++index)
      elements[index] = registerOf(mention.name + std::to_string(index));
    result += elements.empty() ? registerOf(mention.name) : "{" + join(elements) + "}";
  }
  return result += text;
}

Dim3 readSize(std::string_view text) {
  std::vector<std::string> sizes = split(text, 'x');
  if (sizes.size() > 3 || text.find_first_not_of("0123456789x") != std::string_view::npos)
    throw invalidInput("'{}' is not a size", text);
  sizes.resize(3, "1");
  const auto axis = [&](size_t index) { return static_cast<uint32_t>(std::stoul(sizes[index])); };
  return {axis(0), axis(1), axis(2)};
}

} // namespace drywave::conformance

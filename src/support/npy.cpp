#include "support/npy.h"

#include "support/byte_reader.h"
#include "support/error.h"

#include <charconv>
#include <optional>

namespace drywave::npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr size_t alignment = 64;
constexpr size_t maxDimensions = 64; // As in NumPy.

/// Reads the header, which is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
class HeaderParser {
public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Layout parse() {
    std::optional<std::string> type;
    std::optional<std::vector<uint64_t>> shape;
    std::optional<bool> fortranOrder;
    expect("{");
    list("}", [&] {
      const std::string key = string();
      expect(":");
      if (key == "descr" && accept("["))
        throw invalidInput("the array has a structured type; save its bytes with .view(numpy.uint8)");
      if (key == "descr")
        type = string();
      else if (key == "shape")
        shape = tuple();
      else if (key == "fortran_order")
        fortranOrder = truth();
      else
        throw damaged(fmt::format("'{}' is no key of it", key));
    });
    if (!type || !shape || !fortranOrder)
      throw damaged("it lacks descr, shape or fortran_order");
    if (*fortranOrder && shape->size() > 1)
      throw invalidInput("the array is in Fortran order; save numpy.ascontiguousarray of it, or its transpose");
    return {*type, *shape};
  }

private:
  static Error damaged(std::string_view cause) { return invalidInput("the NumPy header is damaged: {}", cause); }

  void skipSpaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size())); }

  bool accept(std::string_view token) {
    skipSpaces();
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      throw damaged(fmt::format("'{}' is missing", token));
  }

  void list(std::string_view close, auto item) {
    while (!accept(close)) {
      item();
      if (!accept(","))
        return expect(close);
    }
  }

  std::string string() {
    const char quote = accept("\"") ? '"' : (expect("'"), '\'');
    const size_t length = rest_.find(quote);
    if (length == std::string_view::npos)
      throw damaged("a string does not end");
    const std::string text(rest_.substr(0, length));
    rest_.remove_prefix(length + 1);
    return text;
  }

  bool truth() { return accept("True") || (expect("False"), false); }

  std::vector<uint64_t> tuple() {
    std::vector<uint64_t> numbers;
    expect("(");
    list(")", [&] {
      if (numbers.size() == maxDimensions)
        throw damaged(fmt::format("the shape has more than {} dimensions", maxDimensions));
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), numbers.emplace_back());
      if (error != std::errc())
        throw damaged("the shape holds something that is no size");
      rest_ = {end, rest_.end()};
    });
    return numbers;
  }

  std::string_view rest_;
};

uint64_t elementBytes(std::string_view type) {
  uint32_t size = 0;
  // The kinds are booleans, integers, floats, complex numbers and raw bytes, as which bfloat16 and its like are saved.
  const bool plain = type.size() >= 3 && std::string_view("<>|=").contains(type[0]) &&
                     std::string_view("biufcV").contains(type[1]) &&
                     std::from_chars(type.begin() + 2, type.end(), size).ptr == type.end();
  if (!plain || size == 0)
    throw invalidInput("the array's type '{}' is not a number type", type);
  if (type[0] == '>' && size > 1)
    throw invalidInput("the array is big-endian ('{}'), and GPUs are little-endian", type);
  return size;
}

} // namespace

uint64_t Layout::bytes() const {
  uint64_t total = elementBytes(type);
  for (const uint64_t size : shape)
    if (__builtin_mul_overflow(total, size, &total))
      throw invalidInput("the array's shape is impossibly large");
  return total;
}

Array parse(ByteView file) {
  if (!asText(file).starts_with(magic))
    throw invalidInput("this is no NumPy file; raw data needs a name that does not end in .npy");
  ByteReader reader(file, "the NumPy file");
  reader.skip(magic.size());
  const auto version = reader.read<uint8_t>();
  reader.skip(1);
  if (version < 1 || version > 3)
    throw invalidInput("the NumPy file has version {}; drywave reads 1 to 3", version);
  const uint32_t headerBytes = version == 1 ? reader.read<uint16_t>() : reader.read<uint32_t>();

  const Layout layout = HeaderParser(asText(reader.take(headerBytes))).parse();
  if (layout.bytes() != reader.remaining())
    throw invalidInput("the NumPy header promises {} bytes of data, but {} follow", layout.bytes(), reader.remaining());
  return {layout, reader.take(reader.remaining())};
}

Bytes format(const Array& array) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': (", array.layout.type);
  for (const uint64_t size : array.layout.shape)
    header += fmt::format("{},", size);
  header += "), }";
  constexpr size_t prefixBytes = magic.size() + 4;
  header.append(alignment - 1 - (prefixBytes + header.size()) % alignment, ' ') += '\n';

  Bytes file;
  file.reserve(prefixBytes + header.size() + array.elements.size());
  file.assign(magic.begin(), magic.end());
  file.insert(file.end(), {1, 0, static_cast<uint8_t>(header.size()), static_cast<uint8_t>(header.size() >> 8)});
  file.insert(file.end(), header.begin(), header.end());
  file.insert(file.end(), array.elements.begin(), array.elements.end());
  return file;
}

} // namespace drywave::npy

#include "hostcall/printf_buffer.h"

#include "hostcall/buffer.h"
#include "hostcall/printf.h"
#include "support/byte_reader.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>

namespace drywave::hostcall {
namespace {

uint32_t numberIn(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// The compiler escapes control characters and colons, but not backslashes.
std::string unescaped(std::string text) {
  for (const auto& [written, meant] : {std::pair<std::string_view, char>{"\\n", '\n'},
                                       {"\\r", '\r'},
                                       {"\\a", '\a'},
                                       {"\\b", '\b'},
                                       {"\\f", '\f'},
                                       {"\\v", '\v'},
                                       {"\\72", ':'}})
    for (size_t place = 0; (place = text.find(written, place)) != std::string::npos;)
      text.replace(place, written.size(), 1, meant);
  return text;
}

void appendString(std::vector<uint64_t>& words, std::string_view text) {
  text = text.substr(0, text.find('\0'));
  const size_t first = words.size();
  words.resize(first + text.size() / sizeof(uint64_t) + 1);
  std::ranges::copy(text, reinterpret_cast<char*>(&words[first]));
}

uint64_t wordOf(ByteView element, char conversion) {
  uint64_t bits = 0;
  std::copy_n(element.begin(), std::min(element.size(), sizeof bits), reinterpret_cast<uint8_t*>(&bits));
  if (!std::string_view("fFeEgGaA").contains(conversion) || element.size() == sizeof(double))
    return bits;
  return std::bit_cast<uint64_t>(element.size() == sizeof(float)
                                     ? double{std::bit_cast<float>(static_cast<uint32_t>(bits))}
                                     : static_cast<double>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits))));
}

/// One argument. A vector, as in "%5v4hld", is its elements with commas between them.
std::string convert(std::string specification, ByteView value) {
  unsigned elements = 1;
  if (const size_t vector = specification.find('v'); vector != std::string::npos) {
    elements = std::clamp(numberIn(specification.substr(vector + 1)), 1U, 16U);
    specification.erase(vector, specification.find_first_not_of("0123456789", vector + 1) - vector);
    if (const size_t dwords = specification.find("hl"); dwords != std::string::npos)
      specification.erase(dwords, 2);
  }
  const size_t size = value.size() / std::bit_ceil(elements);
  std::vector<std::string> pieces;
  for (unsigned index = 0; index < elements; ++index) {
    std::vector<uint64_t> words;
    appendString(words, specification);
    if (specification.back() == 's')
      appendString(words, asText(value));
    else
      words.push_back(wordOf(value.subspan(index * size, size), specification.back()));
    pieces.push_back(formatPrintf(words));
  }
  return join(pieces, ",");
}

struct Format {
  std::vector<uint32_t> sizes;
  std::string pattern;

  std::string apply(ByteReader& records) const {
    std::vector<ByteView> arguments;
    arguments.reserve(sizes.size());
    for (const uint32_t size : sizes)
      arguments.push_back(records.take(size));

    std::string text;
    auto argument = arguments.begin();
    for (size_t next = 0;;) {
      const size_t start = pattern.find('%', next);
      text += pattern.substr(next, start - next);
      const size_t last = start == pattern.npos ? start : pattern.find_first_not_of("-+ #0123456789.vhl", start + 1);
      if (last == pattern.npos || (pattern[last] != '%' && argument == arguments.end()))
        return text;
      text += pattern[last] == '%' ? "%" : convert(pattern.substr(start, last + 1 - start), *argument++);
      next = last + 1;
    }
  }
};

/// From entries such as "1:2:4:8:%d and %f".
std::map<uint32_t, Format> parseFormats(std::span<const std::string> entries) {
  std::map<uint32_t, Format> formats;
  for (const std::string& entry : entries) {
    const std::vector<std::string> fields = split(entry, ':');
    if (fields.size() < 3)
      continue;
    Format& format = formats[numberIn(fields.front())];
    std::transform(fields.begin() + 2, fields.end() - 1, std::back_inserter(format.sizes), numberIn);
    format.pattern = unescaped(fields.back());
  }
  return formats;
}

void appendOpenClRecords(std::string& text, std::span<const std::string> entries, ByteReader& records) {
  const std::map<uint32_t, Format> formats = parseFormats(entries);
  while (!records.atEnd()) {
    const auto format = formats.find(records.read<uint32_t>());
    if (format == formats.end())
      return;
    text += format->second.apply(records);
  }
}

/// HIP's entries look like "0:0:8addc4c0362218ac,%d and %f".
constexpr std::string_view hipPrefix = "0:0:";

/// A record is its size and flags, then the hash of a constant format or else the format itself, then the arguments as
/// a hostcall would send them.
void appendHipRecords(std::string& text, std::span<const std::string> entries, ByteReader& records) {
  constexpr uint32_t constantFormat = 2, flagBits = 2;
  std::map<uint64_t, std::string_view> formats;
  for (const std::string_view entry : entries) {
    uint64_t hash = 0;
    const char* end =
        std::from_chars(entry.begin() + std::min(hipPrefix.size(), entry.size()), entry.end(), hash, 16).ptr;
    formats[hash] = {std::min(end + 1, entry.end()), entry.end()};
  }
  while (!records.atEnd()) {
    const auto control = records.read<uint32_t>();
    ByteReader record(records.take((control >> flagBits) - uint32_t{sizeof control}), "a record of printf");
    std::vector<uint64_t> words;
    if ((control & constantFormat) != 0)
      appendString(words, formats[record.read<uint64_t>()]);
    while (!record.atEnd())
      words.push_back(record.read<uint64_t>());
    text += formatPrintf(words);
  }
}

} // namespace

/// The records follow it.
struct PrintfBuffer::Shared {
  uint32_t used, size;
};

PrintfBuffer::PrintfBuffer(const device::Launch& launch, device::Memory& memory, uint64_t capacity)
    : others_(launch.services), module_(launch.module), memory_(memory),
      capacity_(std::min<uint64_t>(capacity, INT32_MAX)) {}

uint64_t PrintfBuffer::hiddenArgument(std::string_view kind) {
  if (kind != "hidden_printf_buffer")
    return others_->hiddenArgument(kind);
  if (shared_ == nullptr)
    shared_ = static_cast<Shared*>(allocateForRuntime(memory_, sizeof(Shared) + capacity_, "printf buffer"));
  shared_->used = 0;
  shared_->size = capacity_;
  return reinterpret_cast<uint64_t>(shared_);
}

std::string PrintfBuffer::text() const {
  std::string text;
  if (shared_ == nullptr)
    return text;
  const auto& entries = module_->code().printfFormats();
  ByteReader records({reinterpret_cast<const uint8_t*>(shared_ + 1), std::min(shared_->used, capacity_)},
                     "the printf buffer");
  try {
    const bool isHip = !entries.empty() && entries.front().starts_with(hipPrefix);
    (isHip ? appendHipRecords : appendOpenClRecords)(text, entries, records);
  } catch (const Error&) {
    return text;
  }
  return text;
}

} // namespace drywave::hostcall

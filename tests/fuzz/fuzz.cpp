#include "fuzz.h"

namespace drywave::fuzz {

bool isAccepted(ByteView input) {
  return attempt([&] { parse(input); });
}

void require(bool holds, const char* rule) {
  if (!holds)
    throw std::logic_error(fmt::format("this does not hold: {}", rule));
}

void touch(ByteView bytes) {
  const std::string copy(asText(bytes));
  [[maybe_unused]] const volatile char last = *(copy.c_str() + copy.size() / 2);
}

std::vector<std::pair<std::string, std::string>> filesIn(ByteView input) {
  constexpr std::string_view mark = "\n--- ";
  std::vector<std::pair<std::string, std::string>> files;
  if (!asText(input).starts_with(mark.substr(1)))
    return files;
  for (std::string_view rest = asText(input).substr(mark.size() - 1); !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find(mark)), name = part.substr(0, part.find('\n'));
    files.emplace_back(name, part.substr(std::min(part.size(), name.size() + 1)));
    rest.remove_prefix(std::min(rest.size(), part.size() + mark.size()));
  }
  return files;
}

const TemporaryFolder& scratch() {
  static const TemporaryFolder folder;
  return folder;
}

} // namespace drywave::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  drywave::fuzz::isAccepted({data, size});
  return 0;
}

#include "device/options.h"

#include "support/process.h"

#include <charconv>
#include <cmath>

namespace drywave::device {
namespace {

template <typename Number>
Number parsePositive(std::string_view text, Number most) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !(number > 0 && number <= most))
    throw invalidInput("'{}' is not a positive number up to {}", text, most);
  return number;
}

template <typename T>
void readVariable(const char* name, T& option, auto parse) {
  try {
    if (const std::optional<std::string> text = environmentVariable(name))
      option = parse(*text);
  } catch (const Error& error) {
    throw error.within(name);
  }
}

} // namespace

Engine parseEngine(std::string_view name) {
  if (name == "auto")
    return Engine::Auto;
  if (name == "interp")
    return Engine::Interpreter;
  if (name == "jit")
    return Engine::Jit;
  if (name == "cuda")
    return Engine::Cuda;
  throw invalidInput("'{}' is no engine; use auto, interp, jit or cuda", name);
}

lift::Numerics parseNumerics(std::string_view name) {
  if (name != "fast" && name != "exact")
    throw invalidInput("'{}' is neither fast nor exact", name);
  return name == "fast" ? lift::Numerics::Fast : lift::Numerics::Exact;
}

uint64_t parseMemorySize(std::string_view text) {
  constexpr std::string_view units = "KMGT";
  double number = 0;
  const std::string_view suffix(std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr,
                                text.end());
  const size_t unit = units.find(suffix.empty() ? 'M' : static_cast<char>(std::toupper(suffix.front())));
  const bool isUnit = unit != units.npos && (suffix.size() <= 1 || suffix.substr(1) == "B" || suffix.substr(1) == "iB");
  const double bytes = isUnit ? std::ldexp(number, 10 * static_cast<int>(unit + 1)) : 0;
  if (!(bytes >= 1 && bytes <= 0x1p40))
    throw invalidInput("'{}' is not a size up to 1T, such as 512M or 16G", text);
  return static_cast<uint64_t>(bytes);
}

unsigned deviceCountFromEnvironment() {
  unsigned count = 1;
  readVariable("DRYWAVE_DEVICES", count, [](auto& text) { return parsePositive(text, maxDevices); });
  return count;
}

uint64_t memoryBytesFromEnvironment() {
  uint64_t bytes = 0;
  readVariable("DRYWAVE_MEMORY", bytes, parseMemorySize);
  return bytes;
}

Options Options::fromEnvironment() {
  Options options;
  readVariable("DRYWAVE_ARCH", options.target, target::TargetId::parse);
  readVariable("DRYWAVE_ENGINE", options.engine, parseEngine);
  readVariable("DRYWAVE_NUMERICS", options.numerics, parseNumerics);
  readVariable("DRYWAVE_THREADS", options.threads, [](auto& text) { return parsePositive(text, 1024U); });
  readVariable("DRYWAVE_TIMEOUT", options.timeoutSeconds, [](auto& text) { return parsePositive(text, 1e9); });
  options.memoryBytes = memoryBytesFromEnvironment();
  return options;
}

} // namespace drywave::device

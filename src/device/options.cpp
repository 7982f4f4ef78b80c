#include "device/options.h"

#include "support/process.h"

#include <charconv>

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
    throw unsupported("the cuda engine is not implemented; use auto, interp or jit");
  throw invalidInput("'{}' is no engine; use auto, interp or jit", name);
}

lift::Numerics parseNumerics(std::string_view name) {
  if (name != "fast" && name != "exact")
    throw invalidInput("'{}' is neither fast nor exact", name);
  return name == "fast" ? lift::Numerics::Fast : lift::Numerics::Exact;
}

uint64_t memoryBytesFromEnvironment() {
  uint64_t bytes = 0;
  readVariable("DRYWAVE_MEMORY", bytes, [](auto& text) { return parsePositive(text, 1UL << 20) << 20; });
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

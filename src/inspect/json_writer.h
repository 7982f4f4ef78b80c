#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace drywave::inspect {

/// Writes one JSON object to standard output without holding it in memory.
class JsonWriter {
public:
  JsonWriter();
  ~JsonWriter();

  /// Bytes that are not UTF-8 become replacement characters.
  void text(std::string_view key, std::string_view value);
  /// Null when empty.
  void number(std::string_view key, std::optional<uint64_t> value);
  void flag(std::string_view key, bool value);
  void null(std::string_view key);

  void beginObject(std::string_view key);
  void beginArray(std::string_view key);
  /// An object in the current array.
  void beginElement();
  /// A string in the current array.
  void element(std::string_view value);
  /// Of whatever was begun last.
  void end();

  /// An array with one object for each of `range`, whose members `write` gives.
  void objects(std::string_view key, const auto& range, auto write) {
    beginArray(key);
    for (const auto& each : range) {
      beginElement();
      write(each);
      end();
    }
    end();
  }

  void texts(std::string_view key, const auto& range) {
    beginArray(key);
    for (const auto& each : range)
      element(each);
    end();
  }

  void finish();

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace drywave::inspect

#pragma once

#include "support/bytes.h"

#include <cstring>
#include <string_view>
#include <type_traits>

namespace drywave {

/// Reads little-endian data that may be damaged. Reading past the end throws an invalid-input error.
class ByteReader {
public:
  /// `subject` names the data in errors, as in "the offload bundle". It must outlive the reader.
  ByteReader(ByteView bytes, std::string_view subject) : bytes_(bytes), subject_(subject) {}

  uint64_t offset() const { return offset_; }
  uint64_t remaining() const { return bytes_.size() - offset_; }
  bool atEnd() const { return remaining() == 0; }

  void seek(uint64_t offset);
  void skip(uint64_t size) { take(size); }

  /// The next `size` bytes.
  ByteView take(uint64_t size);
  /// The next NUL-terminated string, without its terminator.
  std::string_view takeCString();
  /// The bytes at `offset` from the start, wherever the reader stands.
  ByteView slice(uint64_t offset, uint64_t size) const;

  template <typename T>
  T read() {
    return load<T>(take(sizeof(T)));
  }

  template <typename T>
  T readAt(uint64_t offset) const {
    return load<T>(slice(offset, sizeof(T)));
  }

private:
  template <typename T>
  static T load(ByteView bytes) {
    static_assert(std::is_trivially_copyable_v<T>);
    T value;
    std::memcpy(&value, bytes.data(), sizeof(T));
    return value;
  }

  ByteView bytes_;
  std::string_view subject_;
  uint64_t offset_ = 0;
};

} // namespace drywave

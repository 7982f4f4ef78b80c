#include "engine/jit/channel.h"

#include <sys/socket.h>

#include <cerrno>

namespace drywave::engine::jit {
namespace {

/// Repeats `send` or `recv` until every byte has passed.
template <typename Byte>
bool transfer(auto systemCall, int socket, Byte* data, size_t size) {
  while (size != 0) {
    const ssize_t count = systemCall(socket, data, size, MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR)
      continue;
    if (count <= 0)
      return false;
    data += count;
    size -= count;
  }
  return true;
}

} // namespace

bool sendFields(int socket, std::initializer_list<ByteView> fields) {
  for (const ByteView field : fields) {
    const auto size = static_cast<uint32_t>(field.size());
    if (!transfer(send, socket, reinterpret_cast<const uint8_t*>(&size), sizeof size) ||
        !transfer(send, socket, field.data(), size))
      return false;
  }
  return true;
}

std::optional<std::vector<Bytes>> receiveFields(int socket, unsigned count) {
  std::vector<Bytes> fields(count);
  for (Bytes& field : fields) {
    uint32_t size = 0;
    if (!transfer(recv, socket, reinterpret_cast<uint8_t*>(&size), sizeof size))
      return std::nullopt;
    field.resize(size);
    if (!transfer(recv, socket, field.data(), size))
      return std::nullopt;
  }
  return fields;
}

} // namespace drywave::engine::jit

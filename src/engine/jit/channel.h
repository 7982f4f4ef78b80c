// How the runtime talks with the code generator's process: strings of bytes, each after its length, on a socket.
//
//     request   key, processor name, processor features, serialised region
//     reply     error message (empty when all went well), object
#pragma once

#include "support/bytes.h"

#include <initializer_list>
#include <optional>

namespace drywave::engine::jit {

/// The name of the processor in a request for a CUDA kernel, whose "features" are the bytes of its settings.
inline constexpr std::string_view cudaProcessor = "cuda";

/// False when the other side has gone.
bool sendFields(int socket, std::initializer_list<ByteView> fields);
/// Empty when the other side has gone.
std::optional<std::vector<Bytes>> receiveFields(int socket, unsigned count);

} // namespace drywave::engine::jit

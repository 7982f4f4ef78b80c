// Streams that write words of memory, and wait for them.
#include "hip/api/stream_values.h"

#include "hip/api/call.h"

namespace drywave::hip {

namespace {

using Relation = WaitForValue::Relation;

void checkWord(Runtime& runtime, const void* address, unsigned bytes) {
  const std::optional<Buffer> buffer = runtime.allocations.find(address);
  require(buffer && buffer->holds(address, bytes) && reinterpret_cast<uintptr_t>(address) % bytes == 0);
}

Operation checked(Runtime& runtime, const WriteValue& write) {
  checkWord(runtime, write.address, write.bytes);
  return write;
}

Operation checked(Runtime& runtime, const WaitForValue& wait) {
  checkWord(runtime, wait.address, wait.bytes);
  require(wait.relation <= Relation::Nor);
  return wait;
}

Operation checked(Runtime& runtime, const ValueOperation& operation) {
  using enum ValueOperation::Kind;
  const auto& [kind, address, value, flags, unused] = operation;
  const unsigned bytes = kind == Wait32 || kind == Write32 ? 4 : 8;
  if (kind == Write32 || kind == Write64)
    return checked(runtime, WriteValue{address, bytes, value});
  require(kind == Wait32 || kind == Wait64);
  return checked(runtime, WaitForValue{address, bytes, value, UINT64_MAX, Relation{flags}});
}

template <typename Description>
Status submit(const Stream* stream, const Description& description) {
  return call([&](Runtime& runtime) { runtime.submit(stream, checked(runtime, description)); });
}

} // namespace

std::vector<Operation> checkedBatch(Runtime& runtime, const ValueOperation* descriptions, unsigned count,
                                    unsigned flags) {
  constexpr unsigned most = 256;
  require(descriptions != nullptr && count != 0 && count <= most && flags == 0);
  std::vector<Operation> operations;
  for (const ValueOperation& description : std::span(descriptions, count))
    operations.push_back(checked(runtime, description));
  return operations;
}

extern "C" {

Status hipStreamWriteValue32(Stream* stream, void* address, uint32_t value) {
  return submit(stream, WriteValue{address, sizeof value, value});
}
Status hipStreamWriteValue64(Stream* stream, void* address, uint64_t value) {
  return submit(stream, WriteValue{address, sizeof value, value});
}

Status hipStreamWaitValue32(Stream* stream, void* address, uint32_t value, Relation relation, uint32_t mask) {
  return submit(stream, WaitForValue{address, sizeof value, value, mask, relation});
}
Status hipStreamWaitValue64(Stream* stream, void* address, uint64_t value, Relation relation, uint64_t mask) {
  return submit(stream, WaitForValue{address, sizeof value, value, mask, relation});
}

Status hipStreamBatchMemOp(Stream* stream, unsigned count, const ValueOperation* descriptions, unsigned flags) {
  return call([&](Runtime& runtime) {
    for (Operation& operation : checkedBatch(runtime, descriptions, count, flags))
      runtime.submit(stream, std::move(operation));
  });
}

} // extern "C"
} // namespace drywave::hip

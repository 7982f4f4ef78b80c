// Hints about where managed memory should be.
#include "hip/api/call.h"
#include "hip/api/location.h"

#include <algorithm>

namespace drywave::hip {

/// hipMemoryAdvise.
enum class Hint : int {
  SetReadMostly = 1,
  UnsetReadMostly,
  SetPreferred,
  UnsetPreferred,
  SetAccessedBy,
  UnsetAccessedBy,
  SetCoarseGrained = 100,
  UnsetCoarseGrained,
};

/// hipMemRangeAttribute.
enum class RangeAttribute : int { ReadMostly = 1, Preferred, AccessedBy, LastPrefetched, Coherency = 100 };

namespace {

using device::MemoryKind;

Buffer bufferHolding(Runtime& runtime, const void* start, size_t size) {
  std::optional<Buffer> buffer = runtime.allocations.find(start);
  require(buffer && size != 0 && buffer->holds(start, size));
  return std::move(*buffer);
}

void checkPlace(Runtime& runtime, int ordinal) {
  require(ordinal == hostOrdinal || runtime.gpus.has(ordinal), Status::InvalidDevice);
}

uint64_t bitOf(int ordinal) { return uint64_t{1} << (ordinal - hostOrdinal); }

void apply(Advice& advice, Hint hint, int ordinal) {
  using enum Hint;
  if (hint == SetReadMostly || hint == UnsetReadMostly)
    advice.readMostly = hint == SetReadMostly;
  else if (hint == SetPreferred || hint == UnsetPreferred)
    advice.preferred = hint == SetPreferred ? ordinal : noOrdinal;
  else if (hint == SetAccessedBy || hint == UnsetAccessedBy)
    advice.accessedBy = (advice.accessedBy & ~bitOf(ordinal)) | (hint == SetAccessedBy ? bitOf(ordinal) : 0);
  else if (hint == SetCoarseGrained || hint == UnsetCoarseGrained)
    advice.coarseGrained = hint == SetCoarseGrained;
  else
    throw Refusal{Status::InvalidValue};
}

/// What all pages say, or `otherwise` when they differ.
template <typename T>
int common(const std::vector<Advice>& pages, T Advice::* member, int otherwise) {
  const bool differ = std::ranges::adjacent_find(pages, std::not_equal_to(), member) != pages.end();
  return differ ? otherwise : pages.front().*member;
}

bool isCoarseGrained(const Buffer& buffer) {
  constexpr unsigned nonCoherent = 0x8000'0000;
  return buffer.isOnHost() ? (buffer.flags & nonCoherent) != 0 : buffer.flags == 0;
}

void listAccessors(Runtime& runtime, const std::vector<Advice>& pages, std::span<int> ordinals) {
  std::ranges::fill(ordinals, noOrdinal);
  auto next = ordinals.begin();
  const auto list = [&](int ordinal) {
    const auto accesses = [&](const Advice& page) { return (page.accessedBy & bitOf(ordinal)) != 0; };
    if (next != ordinals.end() && std::ranges::all_of(pages, accesses))
      *next++ = ordinal;
  };
  for (const Gpu& gpu : runtime.gpus)
    list(gpu.ordinal);
  list(hostOrdinal);
}

void tell(Runtime& runtime, int* result, size_t bytes, RangeAttribute attribute, const void* start, size_t size) {
  using enum RangeAttribute;
  const Buffer buffer = bufferHolding(runtime, start, size);
  const bool isManaged = buffer.kind == MemoryKind::Managed;
  require(result != nullptr && (isManaged || attribute == Coherency));
  require(attribute == AccessedBy ? bytes != 0 && bytes % sizeof(int) == 0 : bytes == sizeof(int));
  const std::vector<Advice> pages = buffer.notes->adviceOn(start, size);
  constexpr int mixedGrain = 2;
  if (attribute == ReadMostly)
    *result = common(pages, &Advice::readMostly, 0);
  else if (attribute == Preferred || attribute == LastPrefetched)
    *result = common(pages, attribute == Preferred ? &Advice::preferred : &Advice::lastPrefetched, noOrdinal);
  else if (attribute == AccessedBy)
    listAccessors(runtime, pages, {result, bytes / sizeof(int)});
  else if (attribute == Coherency)
    *result = isManaged ? common(pages, &Advice::coarseGrained, mixedGrain) : isCoarseGrained(buffer);
  else
    throw Refusal{Status::InvalidValue};
}

} // namespace

extern "C" {

Status hipMemAdvise(const void* start, size_t size, Hint hint, int ordinal) {
  return call([&](Runtime& runtime) {
    if (hint != Hint::SetReadMostly && hint != Hint::UnsetReadMostly)
      checkPlace(runtime, ordinal);
    const Buffer buffer = bufferHolding(runtime, start, size);
    require(buffer.isOnHost());
    buffer.notes->advise(start, size, [&](Advice& page) { apply(page, hint, ordinal); });
  });
}

Status hipMemAdvise_v2(const void* start, size_t size, Hint hint, Location location) {
  return hipMemAdvise(start, size, hint, location.ordinal());
}

Status hipMemPrefetchAsync(const void* start, size_t size, int ordinal, Stream* stream) {
  return call([&](Runtime& runtime) {
    const Buffer buffer = bufferHolding(runtime, start, size);
    runtime.streams.find(stream);
    checkPlace(runtime, ordinal);
    buffer.notes->advise(start, size, [&](Advice& page) { page.lastPrefetched = ordinal; });
  });
}

Status hipMemPrefetchAsync_v2(const void* start, size_t size, Location location, unsigned flags, Stream* stream) {
  return flags == 0 ? hipMemPrefetchAsync(start, size, location.ordinal(), stream) : endCall(Status::InvalidValue);
}

Status hipMemRangeGetAttribute(int* result, size_t bytes, RangeAttribute attribute, const void* start, size_t size) {
  return call([&](Runtime& runtime) { tell(runtime, result, bytes, attribute, start, size); });
}

Status hipMemRangeGetAttributes(int** results, const size_t* bytes, const RangeAttribute* attributes, size_t count,
                                const void* start, size_t size) {
  return call([&](Runtime& runtime) {
    require(results != nullptr && bytes != nullptr && attributes != nullptr && count != 0);
    for (size_t i = 0; i < count; ++i)
      tell(runtime, results[i], bytes[i], attributes[i], start, size);
  });
}

Status hipStreamAttachMemAsync(Stream* stream, const void* start, size_t size, unsigned flags) {
  return call([&](Runtime& runtime) {
    constexpr unsigned global = 1, host = 2, single = 4;
    require(start != nullptr);
    runtime.streams.find(stream);
    require(flags == global || flags == host || (flags == single && stream != nullptr));
    const Buffer buffer = bufferHolding(runtime, start, 1);
    require(size == 0 || size == buffer.size);
  });
}

} // extern "C"
} // namespace drywave::hip

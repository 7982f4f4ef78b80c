#include "engine/jit/tiered_region.h"

#include "engine/jit/cache.h"
#include "engine/jit/generator.h"
#include "ir/serialise.h"

namespace drywave::engine::jit {
namespace {

using namespace std::chrono_literals;

/// What a step costs, in interpreted operations of a few nanoseconds each.
struct Cost {
  uint64_t fixed, perNode;

  uint64_t of(const Plan& plan) const { return fixed + perNode * plan.region.size(); }
};
constexpr Cost lookupCost{200'000, 100}, generationCost{2'000'000, 2'000};

Entry findCached(const std::string& key) {
  if (const Entry entry = findLinked(key))
    return entry;
  const std::optional<Bytes> object = Cache::open().load(key);
  return object ? link(key, *object) : nullptr;
}

} // namespace

struct TieredRegion::Warming {
  enum class Stage : uint8_t { Cold, NotCached, Requested, Settled };

  std::atomic<uint64_t> heat = 0;
  std::mutex mutex;
  Stage stage = Stage::Cold;
  Request request;
  std::shared_future<Bytes> object;
};

TieredRegion::TieredRegion(ir::Region optimised)
    : unplanned_(ir::serialise(optimised)), plan_(std::move(optimised)), interpreter_(plan_),
      warming_(std::make_unique<Warming>()) {}

TieredRegion::~TieredRegion() = default;

Origin TieredRegion::warm(uint64_t operations) {
  const uint64_t heat = warming_->heat += operations;
  const std::unique_lock lock(warming_->mutex, std::try_to_lock);
  if (!lock)
    return Origin::Nowhere;
  try {
    return advance(heat);
  } catch (const std::exception&) {
    warming_->stage = Warming::Stage::Settled;
    return Origin::Nowhere;
  }
}

Origin TieredRegion::advance(uint64_t heat) {
  using enum Warming::Stage;
  Warming& state = *warming_;
  if (state.stage == Cold && heat >= lookupCost.of(plan_)) {
    state.request = makeRequest(unplanned_);
    state.stage = NotCached;
    if (const Entry entry = findCached(state.request.key)) {
      state.stage = Settled;
      state.request = {};
      return install(entry, Origin::Cache);
    }
  }
  if (state.stage == NotCached && heat >= generationCost.of(plan_)) {
    state.object = generate(state.request);
    state.request.region = Bytes();
    state.stage = Requested;
  }
  if (state.stage != Requested)
    return Origin::Nowhere;
  if (state.object.wait_for(0s) != std::future_status::ready) {
    hurry(state.request.key);
    return Origin::Nowhere;
  }
  state.stage = Settled;
  const std::shared_future<Bytes> object = std::move(state.object);
  return install(link(state.request.key, object.get()), Origin::Generator);
}

Origin TieredRegion::compileNow(const std::function<bool()>& abandoned) {
  const Request request = makeRequest(unplanned_);
  if (const Entry entry = findCached(request.key))
    return install(entry, Origin::Cache);

  const std::shared_future<Bytes> object = generate(request);
  while (object.wait_for(20ms) != std::future_status::ready)
    if (abandoned())
      return Origin::Nowhere;
  return install(link(request.key, object.get()), Origin::Generator);
}

Origin TieredRegion::install(Entry entry, Origin origin) {
  return entry_.exchange(entry) == nullptr ? origin : Origin::Nowhere;
}

} // namespace drywave::engine::jit

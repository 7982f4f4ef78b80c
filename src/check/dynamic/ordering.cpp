#include "check/dynamic/ordering.h"

#include <algorithm>

namespace drywave::check {

void GroupOrder::start(uint64_t workgroup) {
  workgroup_ = workgroup;
  clock_ = released_ = barriers_ = barrierTime_ = 0;
  history_ = nullptr;
}

GroupHistory& GroupOrder::history() {
  if (!history_) {
    history_ = std::make_shared<GroupHistory>();
    if (kernel_.synchronisesWorkgroups)
      graph_.histories[workgroup_] = history_;
  }
  return *history_;
}

void WaveOrder::start(unsigned wave) {
  position_ = {.now = {group_.workgroup_, wave}};
  barriers_ = 0;
  sealed_ = false;
  lastObserved_ = nullptr;
  lastPublished_ = {};
  knowledge_ = {};
}

void WaveOrder::passBarriers(uint32_t barriers) {
  // The first wave to get here knows that all others have arrived, and have used no later time.
  if (barriers > group_.barriers_) {
    group_.barriers_ = barriers;
    group_.barrierTime_ = group_.tick();
  }
  barriers_ = barriers;
  position_.now.time = group_.barrierTime_;
  // Once the clock has run out, all within the workgroup counts as ordered.
  position_.floor = group_.barrierTime_ + (group_.barrierTime_ == group_.lastTime_ ? 1 : 0);
}

void WaveOrder::release() {
  sealed_ = true;
  position_.released = position_.now.time + 1;
  group_.released_ = group_.clock_ + 1;
}

void WaveOrder::acquire() {
  if (!group_.history_)
    return;
  const std::lock_guard lock(group_.graph_.mutex);
  auto& [links, edges, firstUnacquired, localChain] = *group_.history_;
  for (size_t index = firstUnacquired; index < edges.size(); ++index) {
    edges[index].acquired |= position_.isPast(edges[index].to);
    firstUnacquired += index == firstUnacquired && edges[index].acquired ? 1 : 0;
  }
}

const Link*& WaveOrder::chainOf(uint64_t address) {
  return address == withinWorkgroup ? group_.history().localChain : group_.graph_.chains[address];
}

void WaveOrder::addLink(const Position& position, uint64_t address) {
  const Link*& chain = chainOf(address);
  chain = &group_.history().links.emplace_back(position, chain);
}

void WaveOrder::publish(uint64_t address) {
  sealed_ = true;
  Position position = position_;
  // Where there is no write-back, the waves of a workgroup share the cache that orders their stores.
  position.releasedByGroup = group_.kernel_.needsWriteBack ? group_.released_ : position.floor;
  // A wave that spins on a lock has nothing new to say.
  if (const std::pair news(address, position); std::exchange(lastPublished_, news) == news)
    return;
  const std::lock_guard lock(group_.graph_.mutex);
  addLink(position, address);
}

void WaveOrder::publishFor(const Stamp& write, uint64_t address) {
  const std::lock_guard lock(group_.graph_.mutex);
  const Link* latest = chainOf(address);
  // Only the stamp is known, so the writer is taken to have released all that it had done at earlier times.
  if (latest == nullptr || latest->position.now != write)
    addLink({write, write.time, write.time, write.time}, address);
}

void WaveOrder::observe(uint64_t address) {
  const std::lock_guard lock(group_.graph_.mutex);
  const auto found = group_.graph_.chains.find(address);
  const Link* chain = address == withinWorkgroup            ? group_.history().localChain
                      : found != group_.graph_.chains.end() ? found->second
                                                            : nullptr;
  if (chain != nullptr && std::exchange(lastObserved_, chain) != chain)
    group_.history().edges.push_back({chain, position_.now});
}

bool WaveOrder::follows(const Stamp& other, bool needsRelease, bool needsAcquire) {
  const bool sameGroup = other.workgroup == position_.now.workgroup;
  needsAcquire &= !sameGroup;
  std::unique_ptr<Knowledge>& knowledge = knowledge_[needsAcquire ? 1 : 0];
  if (!knowledge)
    knowledge = std::make_unique<Knowledge>();
  const auto covers = [&](const Position& position) {
    return position.now.workgroup == other.workgroup &&
           (needsRelease && !sameGroup ? position.hasReleased(other) : position.isPast(other));
  };
  if (const auto known = knowledge->positions.find(other.workgroup); known != knowledge->positions.end())
    if (std::ranges::any_of(known->second, covers))
      return true;

  const std::lock_guard lock(group_.graph_.mutex);
  addOwnEdges(*knowledge, needsAcquire);
  while (const Position* position = searchFurther(*knowledge))
    if (covers(*position))
      return true;
  return false;
}

void WaveOrder::addOwnEdges(Knowledge& knowledge, bool needsAcquire) {
  const std::vector<GroupHistory::Edge>& edges = group_.history().edges;
  for (size_t index = knowledge.firstUnseenEdge; index < edges.size(); ++index) {
    const GroupHistory::Edge& edge = edges[index];
    if (!position_.isPast(edge.to) || (needsAcquire && !edge.acquired))
      continue;
    if (!knowledge.visited.contains(edge.from))
      knowledge.chains.push_back(edge.from);
    knowledge.firstUnseenEdge += index == knowledge.firstUnseenEdge ? 1 : 0;
  }
}

/// The next position that is behind this wave, or null. Recent news comes first, since it is most often the answer.
const Position* WaveOrder::searchFurther(Knowledge& knowledge) {
  auto& [positions, visited, chains, unexpanded, firstUnseenEdge] = knowledge;
  for (;;) {
    while (chains.empty() && !unexpanded.empty()) {
      const Position& position = *unexpanded.back();
      unexpanded.pop_back();
      const auto& histories = group_.graph_.histories;
      const auto found = histories.find(position.now.workgroup);
      for (const GroupHistory::Edge& edge : (found != histories.end() ? *found->second : group_.history()).edges)
        if (edge.to.workgroup == position.now.workgroup && position.isPast(edge.to))
          chains.push_back(edge.from);
    }
    if (chains.empty())
      return nullptr;
    const Link* link = chains.back();
    chains.pop_back();
    if (!visited.insert(link).second)
      continue;
    if (link->earlier != nullptr)
      chains.push_back(link->earlier);

    const Position& position = link->position;
    std::vector<Position>& known = positions[position.now.workgroup];
    const auto same = std::ranges::find(known, position.now.wave, [](const Position& each) { return each.now.wave; });
    if (same == known.end())
      known.push_back(position);
    else if (std::pair(same->now.time, same->released) < std::pair(position.now.time, position.released))
      *same = position;
    else
      continue;
    unexpanded.push_back(&position);
    return &position;
  }
}

} // namespace drywave::check

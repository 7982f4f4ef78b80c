// Which accesses of a launch happen before which.
//
// A launch may have millions of waves, so there are no vector clocks. Each workgroup has one clock, and a wave takes a
// new *time* from it whenever it passes a barrier or publishes something. An access is stamped with its wave and that
// wave's time. Barriers then cost one comparison: all that is stamped below a wave's *floor*, the time of its last
// barrier, is behind it.
//
// Synchronisation through memory is kept as a graph. An atomic write adds the writer's position to the chain of its
// address, and an atomic read adds an edge from that chain to the reader. The graph is searched only when two accesses
// conflict, and each wave remembers what its searches have found.
#pragma once

#include "check/dynamic/probes.h"

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace drywave::check {

struct Stamp {
  uint64_t workgroup = 0;
  uint32_t wave = 0, time = 0;

  bool operator==(const Stamp&) const = default;
};

/// How far a wave has come.
struct Position {
  Stamp now;
  uint32_t floor = 0;
  /// Plain writes from before these times have reached the whole device: its own, and those of its workgroup.
  uint32_t released = 0, releasedByGroup = 0;

  /// Whether something of the same workgroup is behind it, for a wave of that workgroup.
  bool isPast(const Stamp& stamp) const {
    return stamp.time < floor || (stamp.wave == now.wave && stamp.time <= now.time);
  }
  /// The same for a plain write, and a wave of another workgroup.
  bool hasReleased(const Stamp& write) const {
    return (write.wave == now.wave && write.time < released) || write.time < std::min(floor, releasedByGroup);
  }
  bool operator==(const Position&) const = default;
};

struct Link {
  Position position;
  const Link* earlier = nullptr;
};

/// What the waves of one workgroup have written to the graph, and learnt from it.
struct GroupHistory {
  struct Edge {
    const Link* from;
    Stamp to;
    bool acquired = false; ///< The caches have been invalidated since.
  };

  std::deque<Link> links;
  std::vector<Edge> edges;
  size_t firstUnacquired = 0;
  const Link* localChain = nullptr; ///< One chain serves all addresses through which only this workgroup meets.
};

/// The graph of one launch.
struct SynchronisationGraph {
  std::mutex mutex; ///< Guards all of it, with the histories.
  std::unordered_map<uint64_t, const Link*> chains;
  std::unordered_map<uint64_t, std::shared_ptr<GroupHistory>> histories;
};

class GroupOrder {
public:
  GroupOrder(SynchronisationGraph& graph, const KernelTraits& kernel, uint32_t lastTime)
      : graph_(graph), kernel_(kernel), lastTime_(lastTime) {}

  void start(uint64_t workgroup);

private:
  friend class WaveOrder;

  uint32_t tick() { return clock_ = std::min(clock_ + 1, lastTime_); }
  GroupHistory& history();

  SynchronisationGraph& graph_;
  const KernelTraits& kernel_;
  uint32_t lastTime_;
  uint64_t workgroup_ = 0;
  uint32_t clock_ = 0, released_ = 0;
  uint32_t barriers_ = 0, barrierTime_ = 0; ///< Of the latest barrier that any wave is known to have passed.
  std::shared_ptr<GroupHistory> history_;
};

class WaveOrder {
public:
  /// Stands for every address through which only one workgroup can meet.
  static constexpr uint64_t withinWorkgroup = 0;

  explicit WaveOrder(GroupOrder& group) : group_(group) {}

  void start(unsigned wave);
  /// Catches up with the barriers that the wave has passed.
  const Position& update(uint32_t barriers) {
    if (barriers != barriers_) [[unlikely]]
      passBarriers(barriers);
    return position_;
  }
  /// Comes before a plain access is stamped, which must not count as part of what has been published or released.
  void noteAccess() {
    if (std::exchange(sealed_, false))
      position_.now.time = group_.tick();
  }

  void release();
  void acquire();
  /// The wave is about to write `address` atomically.
  void publish(uint64_t address);
  /// A plain write that may have been atomic is being overwritten by an atomic one, which passes its news on.
  void publishFor(const Stamp& write, uint64_t address);
  /// The wave has read `address` atomically.
  void observe(uint64_t address);

  bool hasObserved() const { return group_.history_ != nullptr; }
  /// Whether an access of another wave happens before this wave's next. Between workgroups, a plain write must have
  /// been released, and a plain read must follow an acquire.
  bool follows(const Stamp& other, bool needsRelease, bool needsAcquire);

private:
  /// How far the search for what is behind this wave has come.
  struct Knowledge {
    std::unordered_map<uint64_t, std::vector<Position>> positions; ///< The furthest of each wave, by workgroup.
    std::unordered_set<const Link*> visited;
    std::vector<const Link*> chains;
    std::vector<const Position*> unexpanded;
    size_t firstUnseenEdge = 0;
  };

  void passBarriers(uint32_t barriers);
  const Link*& chainOf(uint64_t address);
  void addLink(const Position& position, uint64_t address);
  void addOwnEdges(Knowledge& knowledge, bool needsAcquire);
  const Position* searchFurther(Knowledge& knowledge);

  GroupOrder& group_;
  Position position_;
  uint32_t barriers_ = 0;
  bool sealed_ = false; ///< Its present time has been published or released.
  const Link* lastObserved_ = nullptr;
  std::optional<std::pair<uint64_t, Position>> lastPublished_;
  std::array<std::unique_ptr<Knowledge>, 2> knowledge_; ///< Through any edge, and through acquired ones.
};

} // namespace drywave::check

// Memory that graphs allocate.
//
// A node's address is fixed when the node is made, while the memory is the program's only between a launch of that
// node and the next free. Here the allocation stays in place for as long as any node names it, and launches and frees
// only change whether it is *in use*.
#pragma once

#include "hip/runtime.h"

namespace drywave::hip {

class GraphMemory {
public:
  /// In the order of hipGraphMemAttributeType.
  struct Usage {
    uint64_t used = 0, mostUsed = 0, reserved = 0, mostReserved = 0;
  };

  /// Keeps an allocation in place.
  class Reservation {
  public:
    Reservation(GraphMemory& owner, const Buffer& buffer) : owner_(owner), buffer_(buffer) {}
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();

    const Buffer& buffer() const { return buffer_; }
    /// What a launch of the node does.
    void use() const;

  private:
    GraphMemory& owner_;
    Buffer buffer_;
  };

  explicit GraphMemory(Runtime& runtime);

  std::shared_ptr<Reservation> reserve(Gpu& gpu, size_t size);
  /// Whether a graph's allocation starts there.
  bool has(const void* address) const;

  Usage usage(const Gpu& gpu);
  /// Forgets the highest that one of the two figures has been.
  void resetMost(const Gpu& gpu, uint64_t Usage::* most);
  void trim(const Gpu& gpu);

private:
  class Returns;
  struct State {
    bool reserved = true, inUse = false;
  };

  /// Frees the buffer once it is neither reserved nor in use.
  void change(const Buffer& buffer, bool State::* which, bool value);

  Allocations& allocations_;
  std::shared_ptr<Lender> lender_;
  ForkSafeMutex mutex_;
  std::map<uint64_t, State> states_; ///< By serial number, since a reset of the device lets addresses be used again.
  std::map<int, Usage> usage_;
};

} // namespace drywave::hip

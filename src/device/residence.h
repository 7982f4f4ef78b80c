// Where memory lives under the CUDA engine. An allocation always has its address on the host, but from the first launch
// on a GPU its bytes stay there, and the host's pages are closed. Memory that the program shares with kernels stays on
// the host, and is pinned.
//
// The process has one card, and so one Residence, whichever devices its allocations belong to.
#pragma once

#include "engine/cuda/card.h"

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

namespace drywave::device {

class Residence {
public:
  /// Loads the driver on first use.
  static Residence& get();
  /// Null until then.
  static Residence* ifInUse() { return instance; }

  engine::cuda::Card& card = engine::cuda::Card::get();
  /// Held by a launch from start to end, and by whoever works on bytes that were brought home.
  std::recursive_mutex turn;

  // For the holder of `turn`.

  /// Keeps `forget` waiting, so that a list of allocations stays true until they have been admitted.
  std::unique_lock<std::recursive_mutex> freeze() { return std::unique_lock(mutex_); }
  /// Lets kernels on the card reach an allocation, and returns its address there.
  uint64_t admit(uint64_t address, uint64_t bytes, bool mayMove);
  /// The allocation that holds this byte.
  void bringHome(uint64_t address);
  /// The allocation that starts here, and is at home, will be pinned instead of moved.
  void keepHome(uint64_t address);
  void bringAllHome();
  /// Changes whenever an address that `admit` gave may have stopped being right.
  uint64_t version() const { return version_; }

  // For any thread.

  void copy(void* to, const void* from, uint64_t bytes);
  void fill(void* to, uint32_t value, unsigned valueBytes, uint64_t bytes);
  /// For an allocation that is gone. A device that only `borrowed` another's leaves it alone if it was moved.
  void forget(uint64_t address, bool borrowed);

private:
  struct Place {
    uint64_t bytes = 0, onCard = 0;
    bool pinned = false, away = false, stays = false;
  };
  using Places = std::map<uint64_t, Place>;

  Places::iterator find(uint64_t address);
  /// Where the card has this byte, or zero if the host has it.
  uint64_t whereAway(const void* pointer);
  void moveHome(uint64_t address, Place& place);
  void releaseForgotten();

  static inline std::atomic<Residence*> instance = nullptr;
  std::recursive_mutex mutex_;
  Places places_;
  std::vector<Places::value_type> forgotten_; ///< A running kernel may still reach them.
  std::atomic<uint64_t> version_ = 1;
};

} // namespace drywave::device

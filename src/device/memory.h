// The memory that kernels may reach. Device pointers are host pointers, so the host reads and writes them directly,
// except while the CUDA engine has their bytes on its GPU.
#pragma once

#include "engine/core/wave.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace drywave::device {

enum class MemoryKind : uint8_t {
  Device,
  Host,       ///< Allocated for the host, and visible to kernels. It does not count against the capacity.
  Managed,    ///< For both sides.
  Registered, ///< The program's own memory.
  Image,      ///< A segment of a loaded code object.
  Runtime,    ///< Kernel arguments, dispatch packets and the like.
};

std::string_view nameOf(MemoryKind kind);

struct Allocation {
  uint64_t address = 0, size = 0;
  MemoryKind kind = MemoryKind::Device;
  uint32_t flags = 0; ///< The front's own. They mean nothing here.
  bool writable = true;
  bool freed = false;
  uint64_t serial = 0; ///< Counts allocations from 1.
  std::string name;    ///< For reports, as in "argument 2 (out.bin)". May be empty.

  uint64_t end() const { return address + size; }
  void* pointer() const { return reinterpret_cast<void*>(address); }
};

struct AllocationTraits {
  MemoryKind kind = MemoryKind::Device;
  uint32_t flags = 0;
  bool writable = true; ///< By kernels. The host may always write.
  std::string name;
};

/// Every member may be called from any thread, also while kernels run.
class Memory {
public:
  explicit Memory(uint64_t capacity);
  ~Memory();

  /// Zeroed, aligned to 256 bytes at least, and far from any other allocation. Null when there is no room.
  void* allocate(uint64_t size, AllocationTraits traits = {});
  /// False unless `allocate` returned this pointer and it is not yet freed.
  bool free(const void* pointer);

  /// Lets kernels write to a part of a read-only allocation.
  void allowWrites(const void* pointer, uint64_t size);

  /// Lets kernels reach memory that the caller owns. False when the range is empty or overlaps a known one.
  bool registerRange(const void* pointer, uint64_t size, AllocationTraits traits = {.kind = MemoryKind::Registered});
  /// False unless a registered range starts here. The memory must stay mapped until running kernels have ended.
  bool unregisterRange(const void* pointer);

  /// The live allocation or registered range that holds this byte.
  std::optional<Allocation> find(const void* pointer) const;
  /// The one closest to `address`, counting those that were freed lately.
  std::optional<Allocation> nearest(uint64_t address) const;
  std::vector<Allocation> allocations() const;
  /// Whether `address` lies in the address space from which allocations are made.
  bool reserves(uint64_t address) const;

  uint64_t capacity() const { return capacity_; }
  /// The bytes of Device and Managed allocations.
  uint64_t used() const;

  // These work on any memory of the process, wherever its bytes are.

  static void copy(void* to, const void* from, uint64_t bytes);
  /// Repeats the low 1, 2 or 4 bytes of `value`.
  static void fill(void* to, uint32_t value, unsigned valueBytes, uint64_t bytes);
  /// While it lives, no other thread launches on an NVIDIA GPU, and so what is on the host stays there.
  using Stay = std::unique_lock<std::recursive_mutex>;
  /// Lets the host use the allocation that holds this byte directly, until the next launch.
  static Stay bringHome(const void* pointer);
  static Stay bringAllHome();
  /// The same for good, for the allocation that starts here.
  static void keepHome(const void* pointer);

  // For the scheduler.

  /// What a kernel may reach around `address`. Compilers widen loads, so these may pass the end by up to 63 bytes,
  /// unless the window of the program's memory is to be `exact`.
  engine::Window findWindow(uint64_t address, bool write, bool exact = false) const;
  /// From the first to the last byte that a kernel may write in the allocation at `address`.
  engine::Window writableSpan(uint64_t address) const;
  uint64_t allocationsMade() const;
  /// Changes whenever a window that was found earlier may have closed.
  uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

private:
  struct State;
  uint64_t capacity_;
  std::atomic<uint64_t> generation_ = 1;
  std::unique_ptr<State> state_;
};

} // namespace drywave::device

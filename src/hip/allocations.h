// The memory of all devices, and which device may reach what.
//
// An allocation lies in the address space of the device that made it. To let another device's kernels reach it, it is
// registered there too, as a guest. Host and managed memory is a guest everywhere, and device memory wherever peer
// access has been enabled.
#pragma once

#include "hip/gpu.h"

#include <map>
#include <set>

namespace drywave::hip {

class Lender;
class Notes;

/// hipMemAccessFlags.
enum class Access : unsigned { None = 0, Read = 1, ReadWrite = 3 };

/// An allocation, and what HIP knows of it besides.
struct Buffer : device::Allocation {
  enum class Origin : uint8_t {
    Allocated,
    Adopted, ///< The memory is another's: the program's, or another process's.
    Mapped,  ///< Part of a reserved range of addresses. It is reached only as `setAccess` says.
    Device,  ///< The device made it for itself: a module's variables, or its heap.
  };

  static constexpr const char* arrayName = "an array";

  int device = 0;
  Origin origin = Origin::Allocated;
  std::shared_ptr<Lender> lender;
  std::shared_ptr<Notes> notes;

  bool isOnHost() const;
  /// Whether this many bytes from `start` on, which must not lie past the buffer, end before it does.
  bool holds(const void* start, size_t bytes) const { return bytes <= end() - reinterpret_cast<uint64_t>(start); }
};

/// Hands out allocations and must hear when the program frees them: a pool, or a graph.
class Lender {
public:
  virtual ~Lender() = default;

  /// The program has asked to free it. Throwing a Refusal refuses that.
  virtual void expectBack(const Buffer& /*buffer*/) {}
  /// Its turn has come. It stays allocated unless this frees it.
  virtual void takeBack(const Buffer& buffer) = 0;
};

class Allocations {
public:
  explicit Allocations(Gpus& gpus) : gpus_(gpus) {}

  /// Null for no bytes. Refuses when there is no room.
  void* allocate(Gpu& gpu, size_t size, device::AllocationTraits traits = {}, std::shared_ptr<Lender> lender = nullptr);
  /// Lets kernels reach memory that is not ours. False when it overlaps known memory.
  bool adopt(Gpu& gpu, void* start, size_t size, device::AllocationTraits traits,
             Buffer::Origin origin = Buffer::Origin::Adopted, std::shared_ptr<Lender> lender = nullptr);
  /// Frees what was allocated here, or forgets what was adopted. False when no such buffer starts there.
  bool free(const void* start);
  /// Refuses a pointer that the program may not free, and tells the lender of one that it may.
  Buffer expectBack(const void* start) const;
  /// As `free`, except that what was lent goes to its lender.
  void giveBack(const void* start);
  /// All of the device's but for managed variables and mappings. Peers lose their access, and it loses its own.
  void reset(Gpu& gpu);

  /// The buffer that holds this byte.
  std::optional<Buffer> find(const void* address) const;
  /// Whether the address is in no buffer, but where buffers are or have been.
  bool isDangling(const void* address) const;

  /// Notes addresses that are kept for mappings.
  void reserve(const void* start, size_t size);
  /// False unless exactly that range is reserved, and nothing is mapped in it.
  bool unreserve(const void* start, size_t size);
  bool isReserved(const void* start, size_t size) const;

  /// What kernels of `guest` may do with the buffer that starts there.
  void setAccess(const void* start, Gpu& guest, Access access);
  Access accessOf(const void* start, const Gpu& guest) const;
  /// For all that is and will be allocated on `owner` and not lent. False when nothing changes.
  bool setPeerAccess(Gpu& guest, const Gpu& owner, bool enabled);

private:
  struct Record : Buffer {
    std::map<int, Access> guests; ///< By ordinal.
  };

  /// Each of these needs the lock.
  void add(Gpu& gpu, Buffer buffer);
  void grant(Record& record, Gpu& guest, Access access);
  void remove(Record& record);
  bool overlaps(uint64_t first, uint64_t end) const;

  Gpus& gpus_;
  mutable ForkSafeMutex mutex_;
  std::map<uint64_t, Record> records_;
  std::map<uint64_t, uint64_t> reserved_; ///< From start to end.
  std::set<std::pair<int, int>> peers_;   ///< Guests and owners.
  uint64_t serial_ = 0;
};

} // namespace drywave::hip

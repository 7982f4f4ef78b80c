#include "device/arena.h"
#include "device/memory.h"

#include <gtest/gtest.h>

#include <set>
#include <thread>

namespace drywave::device {
namespace {

constexpr uint64_t mebibyte = 1 << 20;

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

TEST(Memory, StoresGetTheExactBytesAndLoadsALittleMore) {
  Memory memory(mebibyte);
  const uint64_t address = addressOf(memory.allocate(100));
  EXPECT_EQ(address % 256, 0);
  EXPECT_EQ(memory.findWindow(address + 99, true).end, address + 100);
  EXPECT_EQ(memory.findWindow(address + 127, false).end, address + 128);
  EXPECT_EQ(memory.findWindow(address + 100, true).end, 0);
  EXPECT_EQ(memory.findWindow(address + 128, false).end, 0);
  EXPECT_EQ(memory.findWindow(address - 1, false).end, 0);
}

TEST(Memory, AnOverrunByTheWholeSizeMissesTheNeighbour) {
  Memory memory(64 * mebibyte);
  for (const uint64_t size : {uint64_t{1}, uint64_t{4096}, mebibyte, 8 * mebibyte}) {
    const uint64_t first = addressOf(memory.allocate(size)), second = addressOf(memory.allocate(size));
    EXPECT_GE(second - first, 2 * size + 4096 * (size < mebibyte ? 1 : 0)) << size;
  }
}

TEST(Memory, RemembersWhatWasFreedAndKeepsItsAddressOutOfUse) {
  Memory memory(mebibyte);
  auto* first = static_cast<char*>(memory.allocate(64, {.name = "first"}));
  const uint64_t generation = memory.generation();
  EXPECT_FALSE(memory.free(first + 1));
  ASSERT_TRUE(memory.free(first));
  EXPECT_FALSE(memory.free(first));
  EXPECT_NE(memory.generation(), generation);
  for (int count = 0; count < 1000; ++count)
    memory.free(memory.allocate(64));

  EXPECT_FALSE(memory.find(first));
  const std::optional<Allocation> nearest = memory.nearest(addressOf(first) + 8);
  ASSERT_TRUE(nearest);
  EXPECT_EQ(nearest->name, "first");
  EXPECT_TRUE(nearest->freed);
}

TEST(Memory, OnlyDeviceMemoryCountsAgainstTheCapacity) {
  Memory memory(mebibyte);
  void* all = memory.allocate(mebibyte);
  EXPECT_EQ(memory.allocate(1), nullptr);
  EXPECT_NE(memory.allocate(mebibyte, {.kind = MemoryKind::Host}), nullptr);
  EXPECT_EQ(memory.allocate(UINT64_MAX, {.kind = MemoryKind::Host}), nullptr);
  EXPECT_EQ(memory.used(), mebibyte);
  memory.free(all);
  EXPECT_NE(memory.allocate(1), nullptr);
}

TEST(Memory, RegisteredRangesMayTouchButNotOverlap) {
  Memory memory(mebibyte);
  std::array<char, 300> bytes{};
  ASSERT_TRUE(memory.registerRange(&bytes[100], 100));
  EXPECT_FALSE(memory.registerRange(bytes.data(), 101));
  EXPECT_FALSE(memory.registerRange(&bytes[199], 10));
  EXPECT_FALSE(memory.registerRange(bytes.data(), 300));
  EXPECT_FALSE(memory.registerRange(bytes.data(), 0));
  EXPECT_FALSE(memory.registerRange(memory.allocate(8), 8));
  EXPECT_TRUE(memory.registerRange(&bytes[200], 100));
  EXPECT_FALSE(memory.free(&bytes[100]));
  EXPECT_TRUE(memory.unregisterRange(&bytes[100]));
  EXPECT_EQ(memory.findWindow(addressOf(&bytes[150]), true).end, 0);
}

TEST(Memory, AReadOnlyAllocationMayHaveWritableParts) {
  Memory memory(mebibyte);
  auto* data = static_cast<char*>(memory.allocate(1000, {.writable = false}));
  memory.allowWrites(data + 500, 100);
  EXPECT_TRUE(memory.findWindow(addressOf(data), false).holds(addressOf(data), 1000));
  EXPECT_EQ(memory.findWindow(addressOf(data + 499), true).end, 0);
  EXPECT_EQ(memory.findWindow(addressOf(data + 500), true).end, addressOf(data + 600));
}

TEST(Memory, ThreadsNeverGetTheSameBytes) {
  Memory memory(1024 * mebibyte);
  std::atomic<int> clashes = 0;
  {
    std::vector<std::jthread> threads;
    for (int mark = 1; mark <= 4; ++mark)
      threads.emplace_back([&, mark] {
        for (int count = 0; count < 500; ++count) {
          auto* data = static_cast<volatile int*>(memory.allocate(4096));
          clashes += std::exchange(*const_cast<int*>(data), mark) != 0 || *data != mark ? 1 : 0;
          memory.free(const_cast<int*>(data));
        }
      });
  }
  EXPECT_EQ(clashes, 0);
  EXPECT_EQ(memory.used(), 0);
}

TEST(Arena, StartsOverAtItsEndAroundWhatIsStillTaken) {
  Arena arena(64 * mebibyte, Arena::Pages::Small);
  const uint64_t kept = arena.take(mebibyte);
  std::set<uint64_t> seen;
  for (int count = 0; count < 100; ++count) {
    const uint64_t address = arena.take(mebibyte);
    ASSERT_GE(address, kept + 2 * mebibyte);
    ASSERT_EQ(std::exchange(*reinterpret_cast<int*>(address), 1), 0);
    seen.insert(address);
    arena.give(address);
  }
  EXPECT_EQ(seen.size(), 30);
  EXPECT_EQ(arena.take(32 * mebibyte), 0);
}

} // namespace
} // namespace drywave::device

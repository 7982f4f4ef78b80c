#include "engine/jit/cache.h"
#include "support/file.h"
#include "support/hash.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <thread>

namespace drywave::engine::jit {
namespace {

constexpr uint64_t limit = 1 << 20;

TEST(JitCache, TakesAnyDamageForAMiss) {
  const TemporaryFolder folder;
  const Cache cache(folder.path(), limit);
  const Bytes object(1000, 7);
  EXPECT_FALSE(cache.load("key"));
  cache.store("key", object);
  ASSERT_EQ(cache.load("key"), object);

  const Bytes good = readFile(folder / "key");
  writeFile(folder / "other", good);
  EXPECT_FALSE(cache.load("other"));
  for (const size_t place : {size_t{0}, size_t{63}, size_t{64}, good.size() - 1}) {
    Bytes flipped = good;
    flipped[place] ^= 1;
    writeFile(folder / "key", flipped);
    EXPECT_FALSE(cache.load("key")) << place;
    writeFile(folder / "key", ByteView(good).first(place));
    EXPECT_FALSE(cache.load("key")) << place;
  }
}

TEST(JitCache, HoldsNothingWhereItCannotWrite) {
  const TemporaryFolder folder;
  const Cache cache(folder / "missing", limit);
  cache.store("key", Bytes(10));
  cache.trim();
  EXPECT_FALSE(cache.load("key"));
}

TEST(JitCache, TrimsWhatWasUsedLongestAgo) {
  const TemporaryFolder folder;
  const Cache cache(folder.path(), limit);
  for (time_t age = 0; age < 10; ++age) {
    cache.store(std::to_string(age), Bytes(limit / 5));
    const std::array<timespec, 2> times{{{1000 - age, 0}, {1000 - age, 0}}};
    utimensat(AT_FDCWD, (folder / std::to_string(age)).c_str(), times.data(), 0);
  }
  ASSERT_TRUE(cache.load("9"));
  cache.trim();
  std::string kept;
  for (int age = 0; age < 10; ++age)
    kept += isFile(folder / std::to_string(age)) ? std::to_string(age) : "";
  EXPECT_EQ(kept, "019");
}

TEST(JitCache, FallsDueForTrimmingAboutSixteenTimesAsItFills) {
  const Cache cache("", uint64_t{4096} * 1600);
  int due = 0;
  for (int count = 0; count < 16'000; ++count)
    due += cache.isTrimDue(hashOf(asBytes(std::to_string(count))), 100) ? 1 : 0;
  EXPECT_NEAR(due, 160, 50);
}

TEST(JitCache, NeverShowsAHalfWrittenFile) {
  const TemporaryFolder folder;
  const Cache cache(folder.path(), limit);
  const Bytes object(100'000, 3);
  cache.store("key", object);
  const std::jthread writer([&] {
    for (int count = 0; count < 100; ++count)
      cache.store("key", object);
  });
  for (int count = 0; count < 100; ++count)
    ASSERT_TRUE(cache.load("key") == object);
}

} // namespace
} // namespace drywave::engine::jit

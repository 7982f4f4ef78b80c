#include "harness/errors.h"
#include "support/byte_reader.h"
#include "support/hash.h"
#include "support/text.h"

#include <gtest/gtest.h>

namespace drywave {
namespace {

using harness::errorFrom;
using Names = std::vector<std::string>;

TEST(ByteReader, ReadsUnalignedLittleEndianValuesAndStrings) {
  const Bytes bytes{7, 0x78, 0x56, 0x34, 0x12, 'h', 'i', 0};
  ByteReader reader(bytes, "the sample");
  EXPECT_EQ(reader.read<uint8_t>(), 7);
  EXPECT_EQ(reader.read<uint32_t>(), 0x12345678U);
  EXPECT_EQ(reader.readAt<uint16_t>(2), 0x3456);
  EXPECT_EQ(reader.takeCString(), "hi");
  EXPECT_TRUE(reader.atEnd());
}

TEST(ByteReader, NeverPassesTheEnd) {
  const Bytes bytes{1, 2, 3};
  ByteReader reader(bytes, "the sample");
  EXPECT_EQ(errorFrom([&] { reader.read<uint32_t>(); }),
            "the sample is truncated: 4 bytes are needed at offset 0, but it ends at 3");
  EXPECT_THROW(reader.takeCString(), Error);
  EXPECT_THROW(reader.seek(4), Error);
  EXPECT_THROW(reader.slice(2, UINT64_MAX), Error);
  EXPECT_THROW(reader.slice(UINT64_MAX, 2), Error);
  EXPECT_EQ(reader.remaining(), 3U);
}

TEST(Hash, MatchesThePublishedVectorOfBlake3) {
  EXPECT_EQ(hashOf({}), "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262");
}

TEST(Hash, TellsFieldBoundariesApart) {
  EXPECT_NE(Hasher().add("ab").add("c").digest(), Hasher().add("a").add("bc").digest());
  EXPECT_NE(Hasher().add(1).digest(), Hasher().add(2).digest());
}

TEST(Text, SplitsAndJoinsKeepingEmptyPieces) {
  EXPECT_EQ(split(",a,,b", ','), (Names{"", "a", "", "b"}));
  EXPECT_EQ(join(Names{"", "a", "b"}, "+"), "+a+b");
}

TEST(Text, SuggestsOnlyNamesThatAreClose) {
  const Names names{"compile", "launch", "run"};
  EXPECT_EQ(nearestName("lanuch", names), "launch");
  EXPECT_EQ(didYouMean("COMPIL", names), "; did you mean compile?");
  EXPECT_EQ(didYouMean("disassemble", names), "");
  EXPECT_EQ(didYouMean("x", names), "");
}

} // namespace
} // namespace drywave

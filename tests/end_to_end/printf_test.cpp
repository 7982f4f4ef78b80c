#include "hostcall/printf.h"

#include <gtest/gtest.h>

#include <bit>
#include <vector>

namespace drywave::hostcall {
namespace {

std::string format(std::string_view pattern, std::initializer_list<uint64_t> arguments) {
  std::vector<uint64_t> words(pattern.size() / 8 + 1);
  pattern.copy(reinterpret_cast<char*>(words.data()), pattern.size());
  words.insert(words.end(), arguments);
  return formatPrintf(words);
}

TEST(Printf, NarrowsIntegersAsTheirLengthSays) {
  EXPECT_EQ(format("%hhd %d %ld", {0x1ff, 0xffff'ffff, 0xffff'ffff}), "-1 -1 4294967295");
}

TEST(Printf, SkipsAWholeStringWhenOnlyPartIsPrinted) {
  EXPECT_EQ(format("%.2s %5s %d", {0x6867'6665'6463'6261, 0, 'z', 7}), "ab     z 7");
}

TEST(Printf, TakesWidthsFromArguments) {
  EXPECT_EQ(format("%*d|%.*f", {static_cast<uint32_t>(-3), 1, static_cast<uint32_t>(-1), std::bit_cast<uint64_t>(0.5)}),
            "1  |0.500000");
}

TEST(Printf, GoesOnAfterANullString) { EXPECT_EQ(format("%d and %s!", {1}), "1 and !"); }

TEST(Printf, SurvivesWhatIsMalformed) {
  EXPECT_EQ(format("%d and %d!", {1}), "1 and ");
  EXPECT_EQ(format("%n%y %d 100%", {0, 5}), "%y 5 100");
  EXPECT_EQ(formatPrintf(std::vector<uint64_t>{0x6161'6161'6161'6161}), "aaaaaaaa");
  EXPECT_EQ(formatPrintf({}), "");
}

} // namespace
} // namespace drywave::hostcall

// AMD's libraries as a distribution ships them, each driven by a program that judges its own results.
#include "harness/workspace.h"
#include "support/text.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace drywave {
namespace {

void expectRight(const std::string& library, const std::string& target, int verdicts, std::vector<std::string> flags) {
  if (!isFolder("/usr/include/" + library))
    GTEST_SKIP() << "lib" << library << "-dev is not installed";
  flags.insert(flags.begin(), {"run", "--arch", target, "--timeout", "300",
                               harness::projectFile("tests/libraries/programs/" + library + ".hip")});
  const harness::Outcome outcome = harness::Workspace().drywave(flags);
  EXPECT_EQ(outcome.status, 0) << outcome;
  const auto isRight = [](const std::string& line) { return line.ends_with(": right"); };
  EXPECT_EQ(std::ranges::count_if(split(outcome.output, '\n'), isRight), verdicts) << outcome;
}

TEST(Libraries, RocrandOnGfx90a) { expectRight("rocrand", "gfx90a", 39, {"-lrocrand"}); }
TEST(Libraries, RocrandOnGfx1030) { expectRight("rocrand", "gfx1030", 39, {"-lrocrand"}); }
TEST(Libraries, RocrandAsGfx942) { expectRight("rocrand", "gfx942", 39, {"--translate", "-lrocrand"}); }
TEST(Libraries, RocrandAsGfx1201) { expectRight("rocrand", "gfx1201", 39, {"--translate", "-lrocrand"}); }
TEST(Libraries, RocsparseOnGfx90a) { expectRight("rocsparse", "gfx90a", 16, {"-lrocsparse"}); }
TEST(Libraries, RocsparseOnGfx1030) { expectRight("rocsparse", "gfx1030", 16, {"-lrocsparse"}); }
TEST(Libraries, RocprimOnGfx942) { expectRight("rocprim", "gfx942", 12, {}); }

} // namespace
} // namespace drywave

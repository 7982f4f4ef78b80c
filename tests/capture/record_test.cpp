#include "capture/relocation.h"
#include "capture/snapshot.h"
#include "device/texture.h"
#include "harness/workspace.h"
#include "object/container.h"

#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <set>

namespace drywave::capture {
namespace {

using harness::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;
using Strings = std::vector<std::string>;

template <typename T>
std::vector<T> valuesIn(ByteView bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

class Record : public testing::Test, protected harness::Workspace {
protected:
  Outcome record(Strings arguments) const {
    arguments.insert(arguments.begin(), {"run", harness::projectFile("tests/capture/program.hip"), "--engine", "interp",
                                         "--report", "report.json", "--capture", "cases"});
    return drywave(arguments);
  }

  std::set<std::string> recorded() const {
    std::set<std::string> names;
    for (const std::filesystem::path& entry : std::filesystem::directory_iterator(path("cases")))
      names.insert(entry.filename());
    return names;
  }

  /// The program that the last run built, which is the first string of its report's command.
  std::string program() const {
    const std::string report = read("report.json");
    const size_t start = report.find('"', report.find('[')) + 1;
    return report.substr(start, report.find('"', start) - start);
  }

  /// Runs the capture on a new device, and expects the results that were recorded.
  void expectReplayAgrees(const Capture& capture) const {
    device::Device device({.engine = device::Engine::Interpreter});
    const auto module =
        std::make_shared<device::Module>(device, object::readBundles(program()).at(0).select(device.target())->open());
    std::vector<uint64_t> addresses;
    addresses.reserve(capture.allocations.size());
    for (const Allocation& allocation : capture.allocations)
      addresses.push_back(reinterpret_cast<uint64_t>(allocation.variable.empty()
                                                         ? device.memory().allocate(allocation.before.size())
                                                         : module->findGlobal(allocation.variable).value().address));
    const Relocation relocation(capture, addresses);
    const auto memoryOf = [&](size_t i) {
      return std::span(reinterpret_cast<uint8_t*>(addresses[i]), capture.allocations[i].before.size());
    };
    for (size_t i = 0; i < addresses.size(); ++i)
      std::ranges::copy(relocation.contents(i), memoryOf(i).data());
    device.run({.module = module,
                .kernel = module->code().findKernel(capture.kernel),
                .grid = capture.grid,
                .block = capture.block,
                .arguments = relocation.arguments()});
    for (size_t i = 0; i < addresses.size(); ++i) {
      relocation.restore(i, memoryOf(i));
      EXPECT_TRUE(std::ranges::equal(memoryOf(i), capture.allocations[i].result())) << i;
    }
  }
};

TEST_F(Record, FollowsPointersInStructsAndKeepsChangedVariables) {
  const Outcome outcome = record({"--capture-kernel", "scale", "--capture-launches", "1,3"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("recorded 2 of 10 launches"));
  EXPECT_THAT(recorded(), ElementsAre("cases.toml", "scale-1", "scale-3"));
  EXPECT_THAT(read("cases/cases.toml"), HasSubstr("[[case]]\nname = \"scale-3\"\ncapture = \"cases/scale-3\"\n"));
  EXPECT_THAT(read("cases/scale-3/manifest.txt"),
              testing::MatchesRegex("kernel _Z5scale4Span\nlaunch 1 1 1 64 1 1 16\nalloc 0 [0-9a-f]+ 16\n"
                                    "(alloc [12] [0-9a-f]+ 4\n){2}pointer 1 0 4\npointer 9 0 16\n"));

  const Capture third = Capture::read(path("cases/scale-3"));
  EXPECT_THAT(valuesIn<int>(third.allocations.at(0).before), ElementsAre(1, 8, 12, 16));
  EXPECT_THAT(valuesIn<int>(third.allocations.at(0).result()), ElementsAre(1, 16, 24, 32));
  std::map<std::string, std::pair<int, int>> variables;
  for (const Allocation& each : std::span(third.allocations).subspan(1))
    variables[each.variable] = {valuesIn<int>(each.before).at(0), valuesIn<int>(each.result()).at(0)};
  EXPECT_EQ(variables, (decltype(variables){{"calls", {2, 3}}, {"factor", {2, 2}}}));
  expectReplayAgrees(third);
  expectReplayAgrees(Capture::read(path("cases/scale-1")));
}

TEST_F(Record, FollowsPointersInMemoryAndThoseThatTheKernelStores) {
  const Outcome outcome = record({"--capture-kernel", "close*"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const Capture capture = Capture::read(path("cases/closeRing-1"));
  ASSERT_EQ(capture.pointers.size(), 3U);
  EXPECT_EQ(valuesIn<uint64_t>(capture.allocations[0].result()).at(1), 123U);
  const Allocation& tail = capture.allocations.at(capture.pointers.back().target);
  EXPECT_THAT(valuesIn<uint64_t>(tail.result()), ElementsAre(capture.allocations[0].address, 100));
  expectReplayAgrees(capture);
}

TEST_F(Record, ItsCasesVerifyTheKernelsOnAnotherTarget) {
  ASSERT_EQ(record({"--capture-launches", "1,2"}).status, 0);
  write("program.hip", readTextFile(harness::projectFile("tests/capture/program.hip")));
  write("drywave.toml", "[build]\nsources = ['program.hip']\ntargets = ['gfx1201']\n" + read("cases/cases.toml"));
  ASSERT_EQ(drywave({"build", "-o", "out"}).status, 0);
  const Outcome passed = drywave({"verify", "out", "--engine", "interp"});
  EXPECT_EQ(passed.status, 0) << passed;

  write("cases/scale-2/after-0.bin", std::string(16, '\0'));
  const Outcome failed = drywave({"verify", "out", "--engine", "interp"});
  EXPECT_EQ(failed.status, 1) << failed;
}

TEST_F(Record, FollowsATextureHandleToItsTexels) {
  write("empty.hip", "extern \"C\" __attribute__((global)) void empty(void*) {}");
  ASSERT_EQ(drywave({"compile", "empty.hip", "--arch", "gfx1100", "-o", "empty.hsaco", "--", "-nogpuinc", "-nogpulib"})
                .status,
            0);
  device::Device device({.target = target::TargetId::parse("gfx1100")});
  const auto module =
      std::make_shared<device::Module>(device, object::readBundles(path("empty.hsaco")).at(0).entries.at(0).open());
  for (const device::ImageShape shape : {device::ImageShape::Line, device::ImageShape::Buffer}) {
    device::Texture texture(device, {.shape = shape, .size = {2}});
    texture.write(asBytes("8 texels"));
    device::Launch launch{.module = module, .kernel = module->code().findKernel("empty"), .arguments = Bytes(8)};
    setWord(launch.arguments, 0, texture.handle());
    const Capture capture = Snapshot(device, launch).capture();
    ASSERT_EQ(capture.allocations.size(), 2U);
    EXPECT_TRUE(asText(capture.allocations[1].before).starts_with("8 texels"));

    device::Image moved = texture.image();
    moved.address = 0x1234'5600;
    const device::TextureDescriptor expected = describeTexture(*device.target().target, moved);
    EXPECT_EQ(std::memcmp(Relocation(capture, {0, moved.address}).contents(0).data(), &expected, sizeof expected), 0);
  }
}

TEST_F(Record, KeepsALaunchThatFaultsWithoutResults) {
  const Outcome outcome = record({"--", "fault"});
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("recorded 9 of 11 launches"));
  EXPECT_TRUE(Capture::read(path("cases/scale-8")).hasResults);
  EXPECT_FALSE(Capture::read(path("cases/closeRing-1")).hasResults);
}

TEST_F(Record, CountsLaunchesOverAllProcesses) {
  const Outcome nothing = record({"--capture-kernel", "absent"});
  EXPECT_EQ(nothing.status, 87) << nothing;

  const Outcome outcome = drywave({"run", "--require-launch", "--capture", "cases", "--capture-launches", "2,19-", "--",
                                   "sh", "-c", R"("$0" && cd / && "$0")", program()});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("kernel launches in all processes: 22"));
  EXPECT_THAT(recorded(), ElementsAre("cases.toml", "closeRing-2", "scale-19", "scale-2", "scale-20"));
}

TEST_F(Record, RequireLaunchFailsOnlyASuccessWithoutLaunches) {
  const Outcome outcome = drywave({"run", "--require-launch", "--", "true"});
  EXPECT_EQ(outcome.status, 87) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("no kernel was launched"));
  EXPECT_EQ(drywave({"run", "--require-launch", "--", "sh", "-c", "exit 3"}).status, 3);
}

TEST_F(Record, RefusesBadRequestsBeforeTheProgramRuns) {
  write("full/precious", "");
  for (const Strings& options : std::vector<Strings>{{"--capture", "full"},
                                                     {"--capture", "full/precious"},
                                                     {"--capture-kernel", "scale"},
                                                     {"--capture", "new", "--capture-launches", "0"},
                                                     {"--capture", "new", "--capture-launches", "3-2"},
                                                     {"--capture", "new", "--capture-launches", "1,"}}) {
    Strings arguments{"run", "--", "touch", "ran"};
    arguments.insert(arguments.begin() + 1, options.begin(), options.end());
    EXPECT_EQ(drywave(arguments).status, 2) << options.back();
  }
  EXPECT_FALSE(has("ran"));
}

} // namespace
} // namespace drywave::capture

#include "check/collector.h"
#include "check/report.h"
#include "harness/errors.h"
#include "support/parallel.h"

#include <gtest/gtest.h>

#include <set>

namespace drywave::check {
namespace {

Site siteAt(unsigned line, uint64_t address) {
  return {.address = address,
          .instruction = "ds_read_b32 v0, v1",
          .source = {{"/opt/lib/scan.h", "lib::scan<int>(int*)", line, 3}, {"/home/a b/main.hip", "sum(int*)", 40, 1}}};
}

Finding race(unsigned first, unsigned second, uint64_t address = 0) {
  return {.tool = Tool::Race,
          .kind = "lds-read-write",
          .summary = "a race",
          .kernel = "_Z3sumPi",
          .sites = {siteAt(first, address), siteAt(second, address + 4)}};
}

TEST(Collector, FoldsByLinesFromManyThreads) {
  unsigned heard = 0;
  Collector collector({}, [&](const Finding&) { ++heard; });
  forEachInParallel(300, 4, [&](size_t index) {
    collector.add(index % 3 == 0 ? race(1, 3) : index % 3 == 1 ? race(1, 2, index) : race(2, 1));
  });
  std::multiset<uint64_t> counts;
  for (const Finding& finding : collector.findings())
    counts.insert(finding.count);
  EXPECT_EQ(counts, (std::multiset<uint64_t>{100, 200}));
  EXPECT_EQ(heard, 2U);
}

TEST(Collector, NewsLoseNothing) {
  Finding finding = race(1, 2);
  finding.sites[1].role = "earlier write";
  finding.sites[1].block = finding.sites[1].thread = Dim3{1, 2, 3};
  finding.sites[1].wave = 0;
  finding.address = 0xfedc'ba98'7654'3211;
  finding.allocation = {
      .address = 0xfedc'ba98'7654'3210, .size = 9, .kind = device::MemoryKind::Managed, .freed = true};
  finding.freedAt = finding.sites[0].source;

  Collector here, there;
  for (const unsigned repeats : {2, 0, 3}) {
    for (unsigned repeat = 0; repeat < repeats; ++repeat)
      here.add(finding);
    for (const std::string& record : here.takeNews())
      there.addNews(record);
  }
  ASSERT_EQ(there.findings().size(), 1U);
  EXPECT_EQ(there.findings()[0].text(), finding.text());
  EXPECT_EQ(there.findings()[0].count, 5U);
}

TEST(Suppressions, MatchRulesAndPlaces) {
  const std::pair<const char*, bool> cases[] = {
      {"race:*", true},          {"*:sum", true},
      {"race:_Z3sumPi", true},   {"race/lds-*:lib::scan", true},
      {"race:scan.h", true},     {"race:lib/scan.h:2 # the second side", true},
      {"race:/opt/*", true},     {"  race : a b/main.hip:40", true},
      {"memory:*", false},       {"race/global-*:*", false},
      {"race:su", false},        {"race:can.h", false},
      {"race:scan.h:20", false}, {"# race:*", false},
  };
  for (const auto& [line, covers] : cases) {
    Suppressions given, passedOn;
    given.add(line, "file");
    passedOn.add(given.str(), "variable");
    EXPECT_EQ(passedOn.cover(race(1, 2)), covers) << line;
  }
  for (const char* line : {"\nrace", "\nrace:", "\nrace/:x", "\nscan.h:2"})
    EXPECT_TRUE(harness::errorFrom([&] { Suppressions().add(line, "file"); }).starts_with("file:2: ")) << line;
}

TEST(Report, PossibleFindingsDoNotFail) {
  Report report{.tools = {Tool::Race}, .launches = 2, .checkedLaunches = 1, .findings = {race(1, 2)}};
  EXPECT_EQ(report.verdict(), Verdict::Failed);
  report.findings[0].possible = true;
  EXPECT_EQ(report.verdict(), Verdict::Clean);
  EXPECT_EQ(report.summary().back(), "checked 1 of 2 launches with race: no findings, 1 possible");
}

TEST(Report, AFileIsCleanOnlyIfAllOfItWasRead) {
  Report report{.isStatic = true, .kernels = 1};
  EXPECT_EQ(report.verdict(), Verdict::Clean);
  report.omissions = {"gfx803"};
  EXPECT_EQ(report.verdict(), Verdict::Unchecked);
  report.omissions = {};
  report.findings = {{.tool = Tool::Wait, .kind = std::string(uncheckedCode), .possible = true}};
  EXPECT_EQ(report.verdict(), Verdict::Unchecked);
}

} // namespace
} // namespace drywave::check

// Compiled kernels with calls, scratch and LDS, against their translations.
#include "check/dynamic/checker.h"
#include "rewrite/translate/translate.h"
#include "support/machines.h"
#include "translate/twins.h"

#include <gmock/gmock.h>

namespace drywave::test {
namespace {

constexpr uint32_t blocks = 6;

void compileKernels(TestDevice& gpu, unsigned ldsWords, const std::string& flag = "-O3") {
  gpu.compileFile("tests/translate/kernels.hip", {fmt::format("-DLDS_WORDS={}", ldsWords), flag});
}

std::vector<uint32_t> resultsOn(TestDevice& gpu) {
  std::vector<uint32_t> words(blocks * 256);
  std::ranges::generate(words, [index = 0U]() mutable { return noise(index++); });
  uint32_t* results = gpu.upload(words);
  gpu.launch("exchange", {blocks}, {256}, results);
  gpu.launch("small", {blocks}, {256}, results);
  return {results, results + words.size()};
}

TEST(VirtualLds, BlocksTakeTurnsAtTheSlots) {
  TestDevice original("gfx950");
  compileKernels(original, 30'000);
  const std::vector<uint32_t> expected = resultsOn(original);
  for (const uint32_t slots : {1, 2, 0}) {
    TestDevice twin({.target = target::TargetId::parse("gfx942"), .engine = defaultEngine(), .threads = 2});
    loadTranslation(twin, *original.module, 0, slots);
    EXPECT_EQ(resultsOn(twin), expected) << slots;
    const auto* locks = static_cast<uint32_t*>(twin.module->findGlobal(rewrite::ldsPoolName)->address) + 1;
    EXPECT_THAT(std::vector(locks, locks + (slots != 0 ? slots : 304)), testing::Each(0));
  }
}

TEST(VirtualLds, GivesTheCheckersNothingToFind) {
  TestDevice original("gfx950"), twin("gfx942");
  compileKernels(original, 30'000);
  loadTranslation(twin, *original.module, 0, 2);
  check::Collector collector;
  check::Checker checker(twin.device, {}, collector);
  resultsOn(twin);
  for (const check::Finding& finding : collector.findings())
    ADD_FAILURE() << finding.text();
}

TEST(VirtualLds, IsLeftOutWhereTheRealOneSuffices) {
  TestDevice original("gfx950"), twin("gfx942");
  compileKernels(original, 1000);
  loadTranslation(twin, *original.module, 65536 - 4000);
  EXPECT_FALSE(twin.module->findGlobal(rewrite::ldsPoolName));
  EXPECT_EQ(twin.module->code().findKernel("exchange")->descriptor.ldsBytes, 65536);
  EXPECT_EQ(resultsOn(twin), resultsOn(original));
  loadTranslation(twin, *original.module, 65536 - 3999);
  EXPECT_TRUE(twin.module->findGlobal(rewrite::ldsPoolName));
}

TEST(Moves, KeepCallsAndScratchWorking) {
  const std::vector<std::pair<const char*, std::vector<const char*>>> moves{
      {"gfx90a", {"gfx942", "gfx950"}},
      {"gfx942", {"gfx950"}},
      {"gfx1030", {"gfx1036", "gfx10-3-generic"}},
      {"gfx1151", {"gfx1100", "gfx1103", "gfx11-generic"}},
      {"gfx1100", {"gfx1150"}},
      {"gfx1201", {"gfx1200", "gfx12-generic"}},
  };
  for (const auto& [from, destinations] : moves) {
    TestDevice original(from);
    compileKernels(original, 1000);
    const std::vector<uint32_t> expected = resultsOn(original);
    for (const char* to : destinations) {
      TestDevice twin(to);
      loadTranslation(twin, *original.module);
      EXPECT_EQ(resultsOn(twin), expected) << from << " to " << to;
    }
  }
}

TEST(Moves, FromGfx90aKeepUnoptimisedAndPreloadingCodeWorking) {
  for (const char* flag : {"-O0", "-mllvm=--amdgpu-kernarg-preload-count=2"}) {
    TestDevice original("gfx90a"), twin("gfx942");
    compileKernels(original, 1000, flag);
    loadTranslation(twin, *original.module);
    EXPECT_EQ(resultsOn(twin), resultsOn(original)) << flag;
    EXPECT_FALSE(twin.module->code().findKernel("small")->descriptor.privateSegmentBuffer);
  }
}

TEST(Moves, ToGfx1100StartWithSixteenSgprs) {
  TestDevice original("gfx1151"), twin("gfx1100");
  compileKernels(original, 1000);
  loadTranslation(twin, *original.module);
  const object::KernelDescriptor& kernel = twin.module->code().findKernel("small")->descriptor;
  EXPECT_EQ(kernel.userSgprs + kernel.workgroupIdX + kernel.workgroupIdY + kernel.workgroupIdZ, 16);
}

TEST(BestSource, IsTheNearestTarget) {
  const auto best = [](std::string_view offered, const char* to) {
    object::Bundle bundle;
    for (const std::string& name : spelled({offered}))
      bundle.entries.push_back({name, target::TargetId::tryParse(name)});
    const object::Entry* entry = rewrite::bestSource(bundle, target::TargetId::parse(to));
    return entry != nullptr ? entry->targetName : "none";
  };
  EXPECT_EQ(best("gfx{803,908:xnack-,90a:xnack+,90a:xnack-,1030}", "gfx942"), "gfx90a:xnack-");
  EXPECT_EQ(best("gfx{90a,942,1100}", "gfx950"), "gfx942");
  EXPECT_EQ(best("gfx{90a,942,950}", "gfx942"), "gfx942");
  EXPECT_EQ(best("gfx{90a,1030,1100,1201}", "gfx1151"), "gfx1100");
  EXPECT_EQ(best("gfx{1150,1101}", "gfx1102"), "gfx1101");
  EXPECT_EQ(best("gfx803", "gfx942"), "none");
}

} // namespace
} // namespace drywave::test

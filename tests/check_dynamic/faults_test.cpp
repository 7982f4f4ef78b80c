// Runs the kernels of faults/, whose comments say what is to be found.
#include "checked_device.h"
#include "support/file.h"
#include "support/text.h"

#include <fnmatch.h>
#include <gtest/gtest.h>

#include <numeric>

namespace drywave::test {
namespace {

struct Case {
  std::string name, file, rule;
  unsigned blocks = 0, threads = 0, line = 0;
  std::vector<std::string> targets;

  bool isFaultyOn(const std::string& target) const {
    return targets.empty() || std::ranges::any_of(targets, [&](const std::string& pattern) {
             return fnmatch(pattern.c_str(), target.c_str(), 0) == 0;
           });
  }
};

std::vector<Case> casesOf(const std::string& tool) {
  const std::string file = tool + ".hip";
  std::vector<Case> cases;
  const std::string text = readTextFile(checkoutFile("tests/check_dynamic/faults/" + file));
  for (size_t start = 0, number = 1; start < text.size(); start = text.find('\n', start) + 1, ++number) {
    const std::string line = text.substr(start, text.find('\n', start) - start);
    if (line.starts_with("CASE(")) {
      const std::vector<std::string> fields = split(line.substr(5), ',');
      cases.push_back({fields[0], file, "", unsigned(std::stoi(fields[1])), unsigned(std::stoi(fields[2]))});
    } else if (const size_t mark = line.find("// finds "); mark != std::string::npos) {
      const std::vector<std::string> words = split(line.substr(mark + 9), ' ');
      cases.back().rule = words[0];
      cases.back().line = number;
      cases.back().targets.assign(words.begin() + std::min<size_t>(2, words.size()), words.end());
    }
  }
  return cases;
}

struct Outcome {
  std::vector<check::Finding> findings;
  std::string text;
  bool stopped = false;
};

Outcome run(const Case& each, const std::string& variant, const device::Options& options) {
  CheckedDevice gpu(options);
  gpu.compileFile("tests/check_dynamic/faults/all.hip");
  std::vector<int> in(each.blocks * each.threads);
  std::iota(in.begin(), in.end(), 0);
  int* freed = gpu.allocate<int>(in.size());
  gpu.device.memory().free(freed);
  bool stopped = false;
  try {
    gpu.launch(each.name + variant, {each.blocks}, {each.threads}, gpu.uninitialised<int>(in.size()), gpu.upload(in),
               gpu.allocate<int>(64), gpu.uninitialised<int>(in.size()), freed, static_cast<int>(in.size()));
  } catch (const Error& error) {
    EXPECT_TRUE(std::string_view(error.what()).ends_with("is deadlocked")) << error.what();
    stopped = true;
  }
  return {gpu.collector.findings(), gpu.findings(), stopped};
}

bool isAtItsLine(const check::Finding& finding, const Case& each) {
  return finding.rule() == each.rule && !finding.possible &&
         std::ranges::any_of(finding.sites, [&](const check::Site& site) {
           return std::ranges::any_of(site.source, [&](const object::SourceLine& line) {
             return line.line == each.line && line.file.ends_with(each.file);
           });
         });
}

class Faults : public testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(Faults, AreFoundAtTheirLinesAndNotInTheirTwins) {
  const auto& [tool, target] = GetParam();
  // Generated code makes the same calls as the interpreter, which one target shows.
  const device::Options options{.target = target::TargetId::parse(target),
                                .engine = target == "gfx942" ? device::Engine::Jit : defaultEngine(),
                                .threads = 2,
                                .timeoutSeconds = 60};
  const bool storesNameTheirScope = target == "gfx942" || target.starts_with("gfx12");
  const std::vector<Case> cases = casesOf(tool);
  ASSERT_FALSE(cases.empty());
  for (const Case& each : cases) {
    SCOPED_TRACE(each.name);
    const Outcome twin = run(each, "_twin", options);
    EXPECT_FALSE(twin.stopped);
    for (const check::Finding& finding : twin.findings)
      EXPECT_TRUE(finding.possible && !storesNameTheirScope) << finding.text();
    if (!each.isFaultyOn(target))
      continue;
    const Outcome faulty = run(each, "_faulty", options);
    EXPECT_TRUE(std::ranges::any_of(faulty.findings, [&](const auto& finding) { return isAtItsLine(finding, each); }))
        << "wanted " << each.rule << " at line " << each.line << ", but found:\n"
        << faulty.text;
    EXPECT_EQ(faulty.stopped, tool == "sync");
  }
}

INSTANTIATE_TEST_SUITE_P(Check, Faults,
                         testing::Combine(testing::Values<std::string>("memory", "init", "race", "sync"),
                                          testing::Values<std::string>("gfx90a", "gfx942", "gfx1030", "gfx1100",
                                                                       "gfx1201", "gfx1250")),
                         [](const auto& info) { return std::get<0>(info.param) + '_' + std::get<1>(info.param); });

} // namespace
} // namespace drywave::test

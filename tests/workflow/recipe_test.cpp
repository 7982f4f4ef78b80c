// What a recipe can say, and how its mistakes are reported.
#include "project.h"

namespace drywave::harness {
namespace {

const std::string twoTargets = "'gfx1100', 'gfx1201'";
const std::string twoAxes = R"(
[axis.exchange]
native = {}
lds = { targets = ["gfx11*"], reason = "too slow there", default-for = ["gfx1100"] }
[axis.precision]
wide = {}
narrow = {})";

TEST_F(Build, CandidatesAreTargetsTimesAxesInTheRecipesOrder) {
  writeRecipe(twoAxes, twoTargets);
  EXPECT_EQ(labels(), "gfx1100-native-wide gfx1100-native-narrow gfx1100-lds-wide gfx1100-lds-narrow "
                      "gfx1201-native-wide gfx1201-native-narrow");
  EXPECT_EQ(labels("--arch GFX1201"), "gfx1201-native-wide gfx1201-native-narrow");
  EXPECT_EQ(labels("--set exchange=lds"), "gfx1100-native-wide gfx1100-lds-wide gfx1100-lds-narrow");
  EXPECT_EQ(labels("--arch gfx1* --set exchange=lds --set precision=narrow"), "gfx1100-native-wide gfx1100-lds-narrow");
  EXPECT_EQ(labels("--defaults"), "gfx1100-lds-wide gfx1201-native-wide");
  EXPECT_EQ(labels("--defaults --set precision=narrow"), "gfx1100-lds-narrow gfx1201-native-narrow");
}

TEST_F(Build, AskingForWhatIsForbiddenSaysWhy) {
  writeRecipe(twoAxes + "\n[[forbid]]\nvalues = { exchange = 'lds', precision = ['narrow'] }\nreason = 'it drifts'",
              twoTargets);
  expectFailure("--arch gfx1201 --set exchange=lds", 2,
                "drywave.toml:8: axis.exchange.lds is only for gfx11*: too slow there");
  expectFailure("--arch gfx1201 --set exchange=native,lds", 2, "too slow there");
  expectFailure("--set exchange=lds --set precision=narrow", 2, "gfx1100-lds-narrow is forbidden: it drifts");
  expectFailure("--set exchange=lsd", 2, "did you mean lds?");
  expectFailure("--set exchang=lds", 2, "did you mean exchange?");
  expectFailure("--set exchange", 2, "'exchange' is not AXIS=VALUE");
  expectFailure("--arch gfx942", 2, "which are gfx1100, gfx1201");
  EXPECT_FALSE(isFolder(path("out")));
}

TEST_F(Build, TheControlIsTheFirstVariantThatATargetAllows) {
  writeRecipe("[axis.a]\nnew = { targets = ['gfx12*'] }\nold = {}\nodd = {}");
  const Strings folders = candidates("--set a=odd");
  EXPECT_EQ(info(folders.at(0), "/a") + info(folders.at(0), "/control"), "'old'true");
  EXPECT_EQ(info(folders.at(1), "/a") + info(folders.at(1), "/control"), "'odd'false");
}

TEST_F(Build, TheParticularOverridesTheGeneral) {
  const std::string build = "defines = ['VALUE=1']\n";
  const std::string target = "[target.'GFX11*']\ndefines = ['VALUE=2']\n[target.gfx942]\ndefines = ['VALUE=9']\n";
  const std::string axis = "[axis.a]\nx = { defines = ['VALUE=3'] }\n";
  const std::string module = "[[module]]\nsource = 'kernels/fill.hip'\ndefines = ['VALUE=4']\n";
  const std::string kernel = "[kernel.fill]\ndefines = ['VALUE=5']\n";
  std::string tables;
  int expected = 0;
  for (const std::string& table : {target, axis, module, kernel}) {
    writeRecipe(build + tables);
    EXPECT_EQ(storedBy(onlyCandidate()), ++expected);
    tables.insert(0, table);
  }
  writeRecipe(build + tables);
  EXPECT_EQ(storedBy(onlyCandidate()), 5);
}

TEST_F(Build, VariablesComeFromTheCommandTheEnvironmentOrTheDefault) {
  writeRecipe("defines = ['VALUE=${SEED}']\n[var.SEED]\ndefault = 1\npattern = '\\d+'");
  EXPECT_EQ(storedBy(onlyCandidate()), 1);
  setVariable("SEED", "2");
  EXPECT_EQ(storedBy(onlyCandidate()), 2);
  const std::string candidate = onlyCandidate("--var SEED=3");
  EXPECT_EQ(storedBy(candidate), 3);
  EXPECT_EQ(info(candidate, "/variables"), "{'SEED':'3'}");

  expectFailure("--var SEED=3x", 2, "drywave.toml:8: var.SEED.pattern: the value '3x', from --var, does not match");
  expectFailure("--var SEDE=3", 2, "did you mean SEED?");
  setVariable("SEED", "no");
  expectFailure("", 2, "from the environment variable SEED");
}

TEST_F(Build, ModulesNameASourceAKernelAndAnOutput) {
  write("more/deep/other.hip", "namespace n { __attribute__((global)) void other(int* p) { *p = VALUE; } }");
  write("more/new.hip", "#error not for gfx11");
  write("drywave.toml", R"(
module = [{ source = "kernels/fill.hip", kernel = "fill", output = "first.hsaco", redistributable = false },
          { source = "kernels/fill.hip", output = "second", defines = ["VALUE=2"] }]
build = { sources = ["**/*.hip"], targets = ["gfx1100"], header-free = true }
kernel.new = { targets = ["gfx12*"] }
kernel."n::other" = { defines = ["VALUE=3"] }
target.gfx1100 = { defines = ["VALUE=1"] })");
  const std::string candidate = onlyCandidate();
  EXPECT_EQ(storedBy(candidate, "first"), 1);
  EXPECT_EQ(storedBy(candidate, "second"), 2);
  EXPECT_EQ(storedBy(candidate, "other"), 3);
  EXPECT_FALSE(has(candidate + "/fill.hsaco") || has(candidate + "/new.hsaco"));
  EXPECT_EQ(info(candidate, "/modules/0/redistributable"), "false");
}

TEST_F(Build, AMisspeltKernelFailsTheBuild) {
  writeRecipe("[kernel.fil]\nmax-vgprs = 32");
  expectFailure("", 1,
                "drywave.toml:5: kernel.fil: 'fil' is not one of the kernels that were built; did you mean fill?");
  writeRecipe("[[module]]\nsource = 'kernels/fill.hip'\nkernel = 'full'");
  expectFailure("", 1, "drywave.toml:7: module.kernel: 'full' is not one of the kernels of kernels/fill.hip");
}

TEST_F(Build, MistakesNameFileLineAndKey) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"flag = []", ":5: build.flag: unknown key 'flag'; did you mean flags?"},
      {"flags = '-O3'", ":5: build.flags: expected a list, but found a string"},
      {"flags = [\n3]", ":6: build.flags: expected a string, but found a whole number"},
      {"flags = [", ":5: "},
      {"defines = ['-DX']", ":5: build.defines: '-DX' is not NAME or NAME=VALUE"},
      {"defines = ['${X}']", ":5: build.defines: 'X' is not one of the variables"},
      {"wave-size = 48", ":5: build.wave-size: '48' is not one of 32, 64"},
      {"capabilities = ['../x']", ":5: build.capabilities: '../x' is not a plain file name"},
      {"capabilities = ['build-info.json']", ":5: build.capabilities: names that end in .json"},
      {"[axes.a]", ":5: axes: unknown key 'axes'; did you mean axis?"},
      {"[axis.a]", ":5: axis.a: an axis needs a value"},
      {"[axis.flags]\nx = {}", ":5: axis.flags: build-info.json has a key of that name"},
      {"[axis.a]\n'../x' = {}", ":6: axis.a.../x: a name has only"},
      {"[axis.a]\nx = { targets = ['gfx1l00'] }",
       ":6: axis.a.x.targets: unknown target 'gfx1l00'; did you mean gfx1100?"},
      {"[target.'gfx13*']", ":5: target.gfx13*: 'gfx13*' fits no known target"},
      {"[kernel.fill]\nmax_vgprs = 8", ":6: kernel.fill.max_vgprs: unknown key 'max_vgprs'; did you mean max-vgprs?"},
      {"[kernel.fill]\nmax-vgprs = -8", ":6: kernel.fill.max-vgprs: '-8' is not a whole number from 1"},
      {"[kernel.other]\ntargets = ['gfx12*']", ":6: kernel.other.targets: this leaves out a whole code object"},
      {"[info]\nexperimental = 'yes'", ":6: info.experimental: expected true or false"},
      {"[var.UNSET_HERE]", ":5: var.UNSET_HERE: there is no default"},
      {"[var.X]\ndefault = 'x'\npattern = '('", ":7: var.X.pattern: '(' is not a regular expression"},
      {"[[module]]\nsource = 'kernels/fil.hip'", "matches 'kernels/fil.hip'; did you mean fill.hip?"},
      {"[[module]]\nsource = 'kernels/fill.hip'\n[[module]]\nsource = 'kernels/fill.hip'", "would both become fill"},
      {"[case]", ":5: case: expected a list, but found a table"},
  };
  for (const auto& [text, message] : mistakes) {
    writeRecipe(text);
    expectFailure("", 2, message);
  }
  writeRecipe("", "'gfx1l01'");
  expectFailure("", 2, "drywave.toml:3: build.targets: unknown target 'gfx1l01'; did you mean gfx1101?");
  writeRecipe("wave-size = 32", "'gfx942'");
  expectFailure("", 2, "drywave.toml:5: build.wave-size: gfx942 has only wave-size = 64");
  write("drywave.toml", "format-version = 2\nnews = true");
  expectFailure("", 87, "reads recipes up to version 1");
  expectFailure("missing.toml", 2, "cannot read missing.toml");
  EXPECT_FALSE(isFolder(path("out")));
}

TEST_F(Build, ReadsARecipeFromWindowsInAnOddFolder) {
  write("mes [cœurs] à=moi/sub dir/nöyau $#.hip", "__attribute__((global)) void fill(int* p) { *p = 5; }");
  write("mes [cœurs] à=moi/drywave.toml",
        "\xEF\xBB\xBF[build]\r\nsources = ['sub dir\\*.hip']\r\ntargets = ['GFX90A:XNACK-']\r\nheader-free = true\r\n"
        "[[case]]\r\nname = 'kept'\r\nargs = [{ out = 'result', bytes = 4 }]\r\nexpect.result = { file = 'x' }\r\n");
  const Outcome outcome = drywave({"build", "mes [cœurs] à=moi", "-o", "sortie é"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.output.starts_with("sortie é/gfx90a_xnack--")) << outcome;
  EXPECT_EQ(storedBy(outcome.output.substr(0, outcome.output.size() - 1), "nöyau $#"), 5);
}

TEST_F(Build, NoTextReachesAShell) {
  writeRecipe(R"toml(defines = ['VALUE=sizeof("$(touch a); `touch b` > c $${X}")'])toml");
  EXPECT_EQ(storedBy(onlyCandidate()), sizeof("$(touch a); `touch b` > c ${X}"));
  EXPECT_EQ(list("."), "drywave.toml kernels out stored");
}

} // namespace
} // namespace drywave::harness

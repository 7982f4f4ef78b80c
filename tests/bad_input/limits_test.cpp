// Past each limit of docs/limits.md there is a refusal that names it. bench/parsers.py measures how soon it comes.
#include "project.h"

#include <fmt/format.h>

#include <filesystem>

namespace drywave::harness {
namespace {

constexpr uint64_t mebibyte = 1 << 20, gibibyte = 1 << 30;

/// `count` copies, with "{}" as the number of each.
std::string repeated(std::string_view text, unsigned count) {
  std::string all;
  for (unsigned index = 0; index < count; ++index)
    all += fmt::format(fmt::runtime(text), index);
  return all;
}

std::string bytesOf(std::initializer_list<uint64_t> words) {
  return {reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(uint64_t)};
}

class Limits : public Project {
protected:
  /// The file ends in a hole, which takes no space.
  void writeLarge(const std::string& name, std::string_view start, uint64_t size) const {
    std::filesystem::resize_file(write(name, start), size);
  }

  void expectRecipeRefused(const std::string& recipe, std::string_view message) const {
    write("drywave.toml", recipe);
    expectRefusal("build -o out", message);
  }

  const std::string ptx = ".version 8.0\n.target sm_89\n.address_size 64\n";
};

TEST_F(Limits, OnTheSizeOfFiles) {
  writeLarge("large", "", 64 * gibibyte + 1);
  expectRefusal("inspect large", "large is larger than 64 GiB");
  expectRefusal("inspect /dev/zero", "/dev/zero, which is no regular file, is larger than 512 MiB");
  writeLarge("large.ptx", ptx, gibibyte + 1);
  expectRefusal("compile large.ptx --kernel k --arch gfx942 -o out", "is larger than 1 GiB");
  writeLarge("drywave.toml", build, 16 * mebibyte + 1);
  expectRefusal("build -o out", "drywave.toml: the recipe is larger than 16 MiB");
  writeLarge("candidate/build-info.json", "{", 64 * mebibyte + 1);
  expectRefusal("pack candidate -o out.tar", "build-info.json: the JSON is larger than 64 MiB");
}

TEST_F(Limits, OnWhatIsUnpacked) {
  write("bundle", "CCOB" + std::string("\3\0\1\0", 4) + bytesOf({32, 16 * gibibyte + 1, 0}));
  expectRefusal("inspect bundle", "what the compressed bundle holds is larger than 16 GiB");

  // Either member alone is within the limit.
  writeLarge("first", "", 2 * gibibyte);
  writeLarge("second", "", 2 * gibibyte + 1);
  ASSERT_EQ(run({"tar", "--sparse", "-cf", "package.tar", "first", "second"}).status, 0);
  expectRefusal("install package.tar --prefix installed", "what the package holds is larger than 4 GiB");

  write("m.ptx", ptx + repeated(".global .b8 a{}[2][150000000] = {{{{1}}, {{1}}}};\n", 2));
  expectRefusal("compile m.ptx --arch gfx942 -o out", "m.ptx:5: a module's initialisers and lists of targets", 87);

  expectRecipeRefused(build + "flags = ['" + repeated("${{A}}", 5000) + "']\n[var.A]\ndefault = '" +
                          std::string(4000, 'a') + "'",
                      "what the variables add to the recipe is larger than 16 MiB");
}

TEST_F(Limits, OnNesting) {
  constexpr std::string_view tooDeep = "drywave.toml:4: it is nested too deeply: a recipe may have 64 levels";
  expectRecipeRefused(build + repeated("a.", 200'000) + "a = 1", tooDeep);
  expectRecipeRefused(build + "[" + repeated("'a,'.\"\\\"=\".", 100'000) + "a]", tooDeep);
  expectRecipeRefused(build + "a = " + std::string(100, '[') + std::string(100, ']'), tooDeep);
  expectRecipeRefused(build + repeated("k{} = 1\n", 5000), "build: a table may have 4096 keys at most");

  write("candidate/build-info.json", std::string(65, '['));
  expectRefusal("pack candidate -o out.tar", "JSON may have 64 levels");
  write("candidate/build-info.json", "{" + repeated("\"{}\": 1,", 5000));
  expectRefusal("pack candidate -o out.tar", "an object has more than 4096 keys");
  write("out/latest-build.json", std::string(100'000, '['));
  expectRefusal("pack out -o out.tar", "latest-build.json: it is nested too deeply");
}

TEST_F(Limits, DotsInStringsCommentsAndNumbersAreNoNesting) {
  const std::string dots(100, '.');
  write("drywave.toml", fmt::format("{0}# {1}\n[info]\nnumerics = \"\"\"{1}\"\n{1}\\\"\"\"{1}\"\"\"\" # '{1}\n"
                                    "[[case]]\nname = '{1}\\'\nargs = [{2}]\n",
                                    build, dots, repeated("0.{},", 100)));
  const Outcome outcome = call("build -o out");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(Limits, OnTheMatrix) {
  const auto axes = [](unsigned count, unsigned values) {
    return repeated("[axis.a{}]\n" + repeated("v{} = {{{{}}}}\n", values), count);
  };
  expectRecipeRefused(build + axes(65, 1), "axis.a64: a recipe may have 64 axes at most");
  expectRecipeRefused(build + axes(5, 10), "axis.a4: the axes make more than 10000 variants for each target");
  expectRecipeRefused("[build]\nsources = ['squares.s']\ntargets = [" + repeated("'gfx103{}',", 7) +
                          repeated("'gfx110{}',", 4) + "]\n" + axes(4, 10),
                      "the axes and the 11 targets make more than 100000 candidates");
}

TEST_F(Limits, APatternNeitherTakesForEverNorOverrunsTheStack) {
  const std::string variable = build + "[var.A]\ndefault = '" + std::string(100, 'a') + "'\npattern = ";
  expectRecipeRefused(variable + "'(a*)*b'", "does not match");
  expectRecipeRefused(variable + "'" + std::string(100'000, '(') + "'", "a pattern may have 1024 characters at most");
}

TEST_F(Limits, OnCases) {
  ASSERT_EQ(call("build -o out").status, 0);
  write("drywave.toml", build + testCase + "buffers = [" + repeated("{{ scratch = 'b{}', bytes = 1 }},", 4096) + "]");
  expectRefusal("verify out", "a case may have 4096 buffers at most");

  write("capture/manifest.txt", "kernel squares\nlaunch 1 1 0 64 1 1 0\n");
  write("drywave.toml", build + "[[case]]\nname = 'replay'\ncapture = 'capture'\nsample = 1\n");
  expectRefusal("verify out", "manifest.txt:2: a launch has no size of zero");
}

TEST_F(Limits, ANameTooLongToDemangleIsShownAsItIs) {
  const std::string name = "_Z1f" + std::string(200'000, 'P') + "i";
  write("long.s", fmt::format(".type {0}, @function\n{0}: s_endpgm\n", name));
  ASSERT_EQ(call("compile long.s --arch gfx942 -o long.hsaco").status, 0);
  const Outcome outcome = call("inspect long.hsaco --isa");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(outcome.output.contains(name));
}

} // namespace
} // namespace drywave::harness

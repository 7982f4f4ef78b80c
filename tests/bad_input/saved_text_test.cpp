// Each kind of text, as editors and shells save it, gives what the clean file gives.
#include "project.h"
#include "support/wildcards.h"

namespace drywave::harness {
namespace {

std::string withEach(std::string_view text, char letter, std::string_view replacement) {
  return join(split(text, letter), replacement);
}

/// `text` is ASCII.
std::string inUtf16(std::string_view text, bool isBigEndian) {
  std::string bytes = isBigEndian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : text)
    bytes += isBigEndian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

std::map<std::string, std::string> waysToSave(const std::string& text) {
  const std::string forWindows = withEach(text, '\n', "\r\n");
  return {{"a byte order mark", "\xef\xbb\xbf" + text},
          {"CRLF", forWindows},
          {"PowerShell's UTF-16", inUtf16(forWindows, false)},
          {"big-endian UTF-16", inUtf16(text, true)},
          {"tabs", withEach(text, ' ', "\t")},
          {"no final newline", text.substr(0, text.find_last_not_of('\n') + 1)}};
}

class SavedText : public Project {
protected:
  /// The command must succeed. What it prints, and the file `result` if one is named, must not depend on the form.
  void expectSameResult(const std::string& file, const std::string& arguments, const std::string& result = {},
                        std::string_view except = {}) const {
    const auto resultOf = [&] {
      const Outcome outcome = call(arguments);
      EXPECT_EQ(outcome.status, 0) << outcome;
      return outcome.output + (result.empty() ? "" : read(result));
    };
    const std::string clean = read(file), expected = resultOf();
    EXPECT_NE(expected, "");
    for (const auto& [way, text] : waysToSave(clean)) {
      SCOPED_TRACE(testing::Message() << file << " with " << way);
      write(file, text);
      EXPECT_TRUE(way == except || resultOf() == expected);
    }
    write(file, clean);
  }

  /// Builds and verifies the recipe, and returns the folder of its candidate.
  std::string passedCandidate() const {
    std::vector<uint32_t> squares(64);
    for (uint32_t i = 0; i < squares.size(); ++i)
      squares[i] = i * i;
    write("squares.bin", ByteView(reinterpret_cast<const uint8_t*>(squares.data()), 4 * squares.size()));
    write("drywave.toml", build + "capabilities = ['able.txt']\n" + testCase + "expect.result.file = 'squares.bin'\n");
    EXPECT_EQ(call("build -o out").status, 0);
    EXPECT_EQ(call("verify out --engine interp").status, 0);
    return pathsMatching(path(""), "out/gfx942-*").at(0);
  }
};

TEST_F(SavedText, Recipes) {
  const std::string candidate = passedCandidate();
  expectSameResult("drywave.toml", "build -o out");
  expectSameResult("drywave.toml", "verify out --engine interp --json", candidate + "/validation.json");
}

TEST_F(SavedText, Ptx) {
  write("smoke.ptx", readTextFile(projectFile("share/smoke/smoke.ptx")));
  expectSameResult("smoke.ptx", "compile smoke.ptx --arch gfx942 --emit hip -o smoke.hip", "smoke.hip");
}

TEST_F(SavedText, Assembly) {
  expectSameResult("squares.s", "compile squares.s --arch gfx942 -o squares.hsaco", "squares.hsaco", "tabs");
}

TEST_F(SavedText, JsonThatIsCompared) {
  const std::string candidate = passedCandidate();
  ASSERT_EQ(run({"cp", "-r", candidate, "copy"}).status, 0);
  expectSameResult("copy/build-info.json", "diff copy " + candidate, "", "tabs");
}

TEST_F(SavedText, JsonOfCandidates) {
  const std::string candidate = passedCandidate();
  expectSameResult("out/latest-build.json", "pack out -o package.tar", "package.tar");
  // Tabs would also take the place of the spaces within the compiler's version.
  expectSameResult(candidate + "/build-info.json", "pack out -o package.tar", "package.tar", "tabs");
}

TEST_F(SavedText, CapturesAndSuppressions) {
  passedCandidate();
  write("capture/manifest.txt", "kernel squares\nlaunch 1 1 1 64 1 1 0\nalloc 0 1000 256\npointer 0 0 0\n");
  write("capture/args.bin", std::string(8, '\0'));
  write("capture/alloc-0.bin", std::string(256, '\0'));
  write("known.txt", "# Known\nrace: squares\n");
  write("drywave.toml", build +
                            "[verify]\nsuppressions = 'known.txt'\n[[case]]\nname = 'replay'\ncapture = 'capture'\n" +
                            "expect.alloc-0.file = 'squares.bin'\n");
  expectSameResult("capture/manifest.txt", "verify out --engine interp");
  expectSameResult("known.txt", "verify out --engine interp");
}

} // namespace
} // namespace drywave::harness

#include "harness/errors.h"
#include "workflow/build_info.h"

#include <gmock/gmock.h>

namespace drywave::workflow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

const std::string upperHash = "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD";
const std::string lowerHash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// In the style of Windows PowerShell's ConvertTo-Json.
const std::string portersFile =
    "{\r\n    \"modules\":  [\r\n    {\"sha256\":  \"" + upperHash +
    "\", \"Bytes\": 3, \"name\":  \"blur\"}\r\n    ],\r\n"
    "    \"validation\":  \"pending\",\r\n    \"laneExchange\":  \"ds\",\r\n"
    "    \"compiler\":  \"C:\\\\Program Files\\\\AMD\\\\clang.exe\",\r\n"
    "    \"experimental\":  true,\r\n    \"numerics\":  \"bounded\",\r\n"
    "    \"timing\":  {\"seconds\": 1.5},\r\n    \"flags\":  [\"-O3\", \"-DA=\\u0027b\\u0027\"],\r\n"
    "    \"compilerVersion\":  \"clang 21\",\r\n    \"architecture\":  \"gfx1101\"\r\n}\r\n";

BuildInfo parse(const std::string& text) { return BuildInfo::parse(asBytes(text)); }

std::string inUtf16(const std::string& ascii, bool isBigEndian) {
  std::string wide = isBigEndian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : ascii)
    wide += isBigEndian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return wide;
}

TEST(BuildInfoFile, IsReadInEachEncodingThatPowerShellWrites) {
  for (const std::string& file :
       {portersFile, "\xef\xbb\xbf" + portersFile, inUtf16(portersFile, false), inUtf16(portersFile, true)}) {
    const BuildInfo info = parse(file);
    EXPECT_EQ(info.architecture, "gfx1101");
    EXPECT_THAT(info.variant, ElementsAre(Pair("laneExchange", "ds")));
    EXPECT_TRUE(info.experimental);
    EXPECT_EQ(info.numerics, "bounded");
    EXPECT_THAT(info.flags, ElementsAre("-O3", "-DA='b'"));
    EXPECT_EQ(info.files().at(0).name, "blur.hsaco");
    EXPECT_EQ(info.files().at(0).sha256, lowerHash);
  }
}

TEST(BuildInfoFile, TakesTheShapesThatPowerShellGivesListsAndSwitches) {
  const BuildInfo info = parse(R"({"architecture": "gfx1101", "experimental": {"IsPresent": true}, "sidecars": null,
    "flags": {"value": ["-O3"], "Count": 1}, "compilerVersion": ["clang 21", "Target: x86_64"],
    "modules": {"name": "blur.hsaco", "sha256": ")" +
                               upperHash + "\"}}");
  EXPECT_TRUE(info.experimental);
  EXPECT_THAT(info.flags, ElementsAre("-O3"));
  EXPECT_EQ(info.compilerVersion, "clang 21");
  EXPECT_EQ(info.modules.at(0).name, "blur");
}

TEST(BuildInfoFile, ARewriteChangesOnlyWhatWasChanged) {
  BuildInfo info = parse(inUtf16(portersFile, false));
  std::string expected = info.json();
  EXPECT_THAT(expected, testing::StartsWith("{\n  \"modules\""));
  EXPECT_THAT(expected, testing::AllOf(HasSubstr("\"seconds\": 1.5"), HasSubstr("\"Bytes\": 3")));
  EXPECT_THAT(expected, testing::Not(HasSubstr("inputHash")));

  info.validation = "passed";
  info.modules[0].sha256 = std::string(64, '1');
  expected.replace(expected.find("pending"), 7, "passed").replace(expected.find(upperHash), 64, std::string(64, '1'));
  EXPECT_EQ(info.json(), expected);
}

TEST(BuildInfoFile, DamageIsNamed) {
  const auto with = [](const std::string& old, const std::string& replacement) {
    std::string text = portersFile;
    return harness::errorFrom([&] { parse(text.replace(text.find(old), old.size(), replacement)); });
  };
  EXPECT_THAT(with("\"architecture\"", "\"arch\""), HasSubstr("'architecture' is missing"));
  EXPECT_THAT(with("\"gfx1101\"", "1101"), HasSubstr("'architecture' has the wrong type"));
  EXPECT_THAT(with("BA78", "BA7"), HasSubstr("the hash of blur is not 64"));
  EXPECT_THAT(with("\"blur\"", "\"../blur\""), HasSubstr("not a plain file name"));
  EXPECT_THAT(with("\"timing\"", "\"formatVersion\": 2, \"timing\""), HasSubstr("format version 2"));
  EXPECT_THAT(with("1.5", std::string(100'000, '[')), HasSubstr("nested too deeply"));
  EXPECT_THAT(with("true,", "true"), HasSubstr("parse error"));
  EXPECT_THAT(harness::errorFrom([] { parse(inUtf16(portersFile, false) + 'x'); }), HasSubstr("damaged UTF-16"));
}

} // namespace
} // namespace drywave::workflow

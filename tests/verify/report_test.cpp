#include "project.h"

namespace drywave::harness {
namespace {

/// Prints the JUnit file's cases, the page's tags and text, and the lit pixels of its picture's last panel.
constexpr std::string_view reader = R"(
import base64, html.parser, struct, zlib, xml.etree.ElementTree as xml
for case in xml.parse("report.xml").iter("testcase"):
    print("case", case.get("classname")[:-9], case.get("name"), [child.tag for child in case])
class Page(html.parser.HTMLParser):
    def handle_starttag(self, tag, attributes):
        print("tag", tag)
        for name, value in attributes:
            if name in ("src", "href") and not value.startswith("#"):
                png = base64.b64decode(value.removeprefix("data:image/png;base64,"), validate=True)
                width, height = struct.unpack(">II", png[16:24])
                rows = zlib.decompress(png[41:-16])
                lit = {(y // 32, x // 32) for y in range(height) for x in range(256)
                       if rows[y * (3 * width + 1) + 1 + 3 * (width - 256 + x)]}
                print("picture", width, height, lit)
    def handle_data(self, text):
        print("text", text.strip())
Page().feed(open("report.html", encoding="utf-8").read())
)";

TEST_F(Variants, EachFormOfTheReportTellsOfTheMismatchAndKeepsNamesAsText) {
  keepOnly("gfx942-plain gfx942-other gfx942-flipped gfx942-extra gfx1100-plain");
  std::string cases = blendCase();
  setCases(cases.replace(cases.find("small"), 5, R"(../<script>&\"\u001b)"));
  const std::string text = verify(1, "out --junit report.xml --html report.html");
  EXPECT_THAT(text, HasSubstr(R"(
         plain   other   flipped  extra
gfx942   passed  passed  FAILED   pending
gfx1100  passed  -       -        -

3 passed, 1 failed, 1 pending. Emulated by drywave)"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));

  const Outcome read = run({"python3", "-X", "utf8", "-c", std::string(reader)});
  ASSERT_EQ(read.status, 0) << read;
  for (const char* line :
       {"case gfx942-flipped ../<script>&\"\uFFFD ['failure']\n", "case gfx942-other ../<script>&\"\uFFFD []\n",
        "case gfx942-extra (candidate) ['error']\n", "text ../<script>&\"\uFFFD\n", "picture 784 256 {(4, 5)}\n"})
    EXPECT_THAT(read.output, HasSubstr(line));
  EXPECT_THAT(read.output, Not(HasSubstr("tag script")));

  const std::string json = call("verify out --json").output, mismatch = "/candidates/2/cases/0/mismatches/0";
  EXPECT_EQ(jsonAt(json, "/candidates/2/validation"), "'failed'");
  EXPECT_EQ(jsonAt(json, mismatch + "/element"), "37");
  EXPECT_EQ(jsonAt(json, mismatch + "/worstSteps"), "1");
  const std::string picture = jsonAt(json, mismatch + "/picture");
  EXPECT_THAT(picture, testing::MatchesRegex("'out/.verify/pictures/[^/]*'"));
  EXPECT_TRUE(has(picture.substr(1, picture.size() - 2)));
}

} // namespace
} // namespace drywave::harness

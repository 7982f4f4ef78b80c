// Reading cases, with no candidate in sight.
#include "harness/errors.h"
#include "project.h"
#include "support/npy.h"
#include "verify/case.h"

#include <cmath>

namespace drywave::harness {
namespace {

class Cases : public testing::Test, protected Workspace {
protected:
  Cases() {
    write("k.hip", "");
    write("four.bin", "1234");
    write("ints.npy", npy::format({{"<i4", {1}}, asBytes("1234")}));
  }

  /// `rest` begins on line 10.
  const verify::Case& readCase(const std::string& rest) {
    write("drywave.toml", "build = { sources = ['k.hip'], targets = ['gfx942'] }\naxis.way.plain = {}\n\n\n"
                          "[[case]]\nname = 'a'\nkernel = 'k'\ngrid = [4, 4]\nblock = 1\n" +
                              rest);
    recipe_ = workflow::Recipe::read(path(""));
    verify::DataFiles files(path(""));
    suite_ = verify::Suite::read(recipe_, files);
    return suite_.cases.front();
  }

  std::vector<double> generate(const std::string& buffer) {
    const verify::Buffer& made = readCase("args = [" + buffer + "]").buffers.front();
    const verify::Blob blob = made.contents.at(0, made.layout);
    std::vector<double> numbers(made.layout.count());
    for (size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = made.layout.type->valueOf(made.layout.type->bitsAt(blob.bytes, i));
    return numbers;
  }

private:
  workflow::Recipe recipe_;
  verify::Suite suite_;
};

TEST_F(Cases, AMistakeIsNamedWithItsLineAndKey) {
  const std::string out = "args = [{ out = 'r', bytes = 4 }]\n",
                    floats = "args = [{ out = 'r', type = 'f32', shape = [1] }]\n";
  for (const auto& [rest, message] : std::vector<std::pair<std::string, std::string>>{
           {"frame = 2", "10: case.frame: unknown key 'frame'; did you mean frames?"},
           {"args = [\n{ i32 = 1 },\n{ i33 = 1 }]", "12: case.args.i33: unknown key 'i33'; did you mean i32?"},
           {"args = [{ i32 = 1, f32 = 1 }]", "10: case.args.f32: 'i32' and 'f32' do not go together"},
           {"args = [{ u8 = 256 }]", "10: case.args.u8: '256' is not a whole number from 0 to 255"},
           {"args = [{ i32 = 1.5 }]", "10: case.args.i32: '1.5' is not a whole number"},
           {"args = [4]", "10: case.args: expected a table"},
           {"args = [{}]", "10: case.args: say what this is"},
           {"args = [{ in = 'gone.bin' }]", "10: case.args.in: there is no file"},
           {"args = [{ in = 'k.hip' }]", "10: case.args.in: k.hip is empty"},
           {"args = [{ in = 'four.bin', bytes = 8 }]", "10: case.args.bytes: that is 8 bytes, but the buffer has 4"},
           {"args = [{ in = { fill = 1 }, bytes = 4 }]",
            "10: case.args.in.fill: a generator needs the buffer's 'type'"},
           {"args = [{ in = { uniform = [0, 300] }, type = 'u8' }]", "10: case.args.in.uniform: the bounds are not"},
           {"args = [{ in = { values = [] }, type = 'u8' }]", "10: case.args.in.values: repeating 0 values"},
           {"args = [{ out = 'r' }]", "10: case.args: the buffer needs a size"},
           {"args = [{ out = 'r', type = 'u8', shape = [4294967296, 4294967296] }]",
            "10: case.args.shape: that is more"},
           {"args = [{ out = 'r', bytes = 4 }, { out = 'r', bytes = 4 }]",
            "10: case.args.out: 'r' is declared already"},
           {"args = [{ buffer = 'r' }]", "10: case.args.buffer: 'r' is not one of the buffers"},
           {"args = [{ struct = [{ i64 = 1 }, { i8 = 1, at = 4 }] }]", "10: case.args.struct.at: '4' is not a whole"},
           {"args = [{ in = 'four.bin', texture = {} }]", "10: case.args.texture: a 2d image needs"},
           {"args = [{ out = 'r', type = 'u8', shape = [1, 1], surface = {} },\n{ buffer = 'r' }]",
            "10: case.args: a kernel that has 'r' as a surface"},
           {"sample = [16]", "10: case.sample: '16' is not a whole number from 0 to 15"},
           {"when.way = 'plane'", "10: case.when.way: 'plane' is not a value of the axis way; did you mean plain?"},
           {"[[case]]\nname = 'a'\nkernel = 'k'\ngrid = 1\nblock = 1", "11: case.name: there is a case 'a' already"},
           {out + "feedback.r = 'r'", "11: case.feedback.r: there is no next frame"},
           {out + "frames = 2\nfeedback.r = 'r'", "12: case.feedback.r: 'r' starts each frame anew"},
           {out + "expect.s = {}", "11: case.expect.s: 's' is not one of the buffers"},
           {out + "expect.r.ulp = 1", "11: case.expect.r.ulp: unknown key 'ulp'; did you mean ulps?"},
           {out + "expect.r.ulps = 1", "11: case.expect.r: this gate reads numbers, so the output needs a 'type'"},
           {out + "expect.r.file = 'drywave.toml'", "11: case.expect.r.file: the file holds"},
           {out + "expect.r.target = 'gfx90a'",
            "11: case.expect.r.target: 'gfx90a' is not one of the recipe's targets"},
           {out + "sample = 2\nexpect.r.file = 'four.bin'",
            "12: case.expect.r: only the elements that the sample writes"},
           {floats + "expect.r.absolute = inf", "11: case.expect.r.absolute: expected a finite number"},
           {floats + "expect.r.relative = nan", "11: case.expect.r.relative: expected a finite number"},
           {floats + "expect.r.file = 'ints.npy'",
            "11: case.expect.r.file: the file holds i32, but the output holds f32"},
           {"[verify]\nchecks = true", "11: verify.checks: unknown key 'checks'; did you mean check?"}})
    EXPECT_THAT(errorFrom([&, &rest = rest] { readCase(rest); }), HasSubstr("drywave.toml:" + message));
}

TEST_F(Cases, GeneratorsGiveWhatTheyPromise) {
  using testing::ElementsAre;
  EXPECT_THAT(generate("{ in = { ramp = [1, -0.5] }, type = 'bf16', shape = [3] }"), ElementsAre(1, 0.5, 0));
  EXPECT_THAT(generate("{ in = { values = [3, -4] }, type = 'i16', shape = [4] }"), ElementsAre(3, -4, 3, -4));
  // The first numbers of SplitMix64 from the seed 0 begin with the bytes e2, 6e and 06.
  EXPECT_THAT(generate("{ in = { uniform = [0, 255], seed = 0 }, type = 'u8', bytes = 3 }"),
              ElementsAre(0xe2, 0x6e, 6));

  double sum = 0, squares = 0;
  for (const double number : generate("{ in = { normal = [5, 2] }, type = 'f32', shape = [10000] }")) {
    sum += number;
    squares += (number - 5) * (number - 5);
  }
  EXPECT_NEAR(sum / 1e4, 5, 0.08);
  EXPECT_NEAR(std::sqrt(squares / 1e4), 2, 0.06);
}

} // namespace
} // namespace drywave::harness

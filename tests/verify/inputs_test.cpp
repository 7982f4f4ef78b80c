// Each kind of input, on the emulator and through the HIP runtime. The expected numbers are worked out by hand.
#include "project.h"
#include "support/npy.h"

#include <fmt/core.h>

#include <cstring>
#include <numeric>

namespace drywave::harness {
namespace {

const std::string everyKind = R"(
[[case]]
name = "files"
kernel = "add"
grid = 1
block = 4
args = [{ in = "data\\in.npy" }, { out = "sum", bytes = 16 }, { i32 = "${OFFSET}" }]
expect.sum = { file = "data/plus7.bin" }

[[case]]
name = "struct"
kernel = "perform"
grid = 1
block = 4
args = [{ struct = [{ i8 = -1 }, { in = "data/in.npy" },
                    { struct = [{ i16 = 10 }, { out = "scaled", type = "i32", shape = [4] }] },
                    { f32 = [100, 200] }] }]
expect.scaled = { file = "data/scaled.bin", all-written = true }

[[case]]
name = "globals"
kernel = "tally"
grid = 1
block = 4
globals.table = { in = { values = [1000, 100, 10, 1] }, type = "i32" }
globals.source = { struct = [{ in = "data/in.npy" }] }
globals."stats::total" = { inout = "total", from = { fill = 50000 }, type = "i32", shape = [1] }
expect.total.file = "data/total.bin"

[[case]]
name = "sequence"
frames = 3
buffers = [{ scratch = "middle", bytes = 32 }]
feedback.state = "next"
expect.next.file = "data/next{frame}.bin"
[[case.step]]
kernel = "add"
grid = 1
block = 4
args = [{ in = "data/in.npy", name = "state" }, { buffer = "middle", offset = 16 }, { frame = "i32" }]
[[case.step]]
kernel = "add"
grid = 1
block = 4
args = [{ buffer = "middle", offset = 16 }, { out = "next", bytes = 16 }, { bytes = "0a000000" }]

[[case]]
name = "sampled"
kernel = "sign"
grid = [300, 200]
block = 1
sample = 10
args = [{ out = "ids", type = "i32", shape = [200, 300] }, { i32 = 300 }]
expect.ids = { file = "data/ids.bin", written = 10 }

[[case]]
name = "flag"
kernel = "spin"
grid = 1
block = 1
args = [{ inout = "flag", from = "data/total.bin" }]
expect.flag.file = "data/total.bin"

[[case]]
name = "images"
expect.halfway.file = "data/halfway.npy"
expect.canvas.file = "data/canvas.bin"
[[case.step]]
kernel = "paint"
grid = 1
block = [4, 2]
args = [{ out = "canvas", type = "f32", shape = [2, 4], surface = {} }]
[[case.step]]
kernel = "between"
grid = 1
block = [4, 2]
args = [{ buffer = "canvas", texture = { filter = "linear", address = "border" } },
        { out = "halfway", type = "f32", shape = [2, 4] }]
)";

class EveryKind : public Inputs {
protected:
  EveryKind() {
    using Integers = std::vector<int32_t>;
    write("data/in.npy", npy::format({{"<i4", {4}}, bytesOf(Integers{1, 2, 3, 4})}));
    write("data/plus7.bin", bytesOf(Integers{8, 9, 10, 11}));
    write("data/scaled.bin", bytesOf(Integers{90, 180, 70, 160}));
    write("data/total.bin", bytesOf(Integers{51234}));
    write("data/next0.bin", bytesOf(Integers{11, 12, 13, 14}));
    write("data/next1.bin", bytesOf(Integers{22, 23, 24, 25}));
    write("data/next2.bin", bytesOf(Integers{34, 35, 36, 37}));
    Integers ids(60'000);
    std::iota(ids.begin(), ids.end(), 0);
    write("data/ids.bin", bytesOf(ids));
    write("data/canvas.bin", bytesOf(std::vector<float>{0, 1, 2, 3, 10, 11, 12, 13}));
    write("data/halfway.npy",
          npy::format({{"<f8", {2, 4}}, bytesOf(std::vector<double>{0.5, 1.5, 2.5, 1.5, 10.5, 11.5, 12.5, 6.5})}));
    setCases(everyKind);
  }
};

TEST_F(EveryKind, ReachesItsKernel) {
  verify(0, "out --save saved");
  EXPECT_EQ(validations(), "gfx1100:passed gfx942:passed");
  EXPECT_EQ(recordAt("gfx1100", "/cases/6/result"), "'passed'");
  EXPECT_EQ(recordAt("gfx942", "/cases/6/result"), "'skipped'");

  const std::string saved = "saved" + folderOf("gfx942").substr(3);
  EXPECT_TRUE(read(saved + "/sequence/next-2.npy").ends_with(read("data/next2.bin")));
  EXPECT_EQ(read("saved/inputs/sequence/state.npy"), read("data/in.npy"));
  const std::string file = read(saved + "/sampled/ids.npy");
  std::vector<int32_t> ids(60'000);
  std::memcpy(ids.data(), npy::parse(asBytes(file)).elements.data(), ids.size() * sizeof(int32_t));
  std::erase(ids, 0);
  EXPECT_THAT(ids, testing::AllOf(testing::SizeIs(9), testing::IsSupersetOf({299, 59'700, 59'999})));
}

TEST_F(EveryKind, ReachesItsKernelThroughHipAndIsNotTakenForHardware) {
  setVariable("DRYWAVE_ARCH", "gfx1100");
  EXPECT_THAT(verify(0, "out " + throughHip()), testing::ContainsRegex("case struct: [0-9.]+ ms"));
  EXPECT_EQ(validations(), "gfx1100:passed gfx942:pending");
  EXPECT_EQ(recordAt("gfx1100", "/engine"), "'hip'");
  EXPECT_EQ(recordAt("gfx1100", "/hardware"), "false");
  EXPECT_EQ(recordAt("gfx1100", "/runtime"), "'drywave, as libamdhip64.so.6'");
  EXPECT_THAT(recordAt("gfx1100", "/device"), HasSubstr(", gfx1100"));
  EXPECT_NO_THROW(recordAt("gfx1100", "/cases/0/seconds"));

  setVariable("DRYWAVE_ARCH", "gfx90a");
  EXPECT_THAT(verify(87, "out " + throughHip()), HasSubstr("2 skipped"));
  verify(2, "out --engine hip --hip-library missing.so");
}

TEST_F(Variants, ThroughHipAFaultFailsOneCandidateAndOtherTargetsAreEmulated) {
  keepOnly("gfx942-plain gfx942-wild gfx942-other gfx942-flipped gfx1100-plain");
  setCases(blendCase("expect.result.target = 'gfx1100'"));
  EXPECT_THAT(verify(86, "out " + throughHip()), HasSubstr("hipErrorIllegalAddress"));
  EXPECT_EQ(validations(),
            "gfx1100-plain:pending gfx942-flipped:failed gfx942-other:passed gfx942-plain:passed gfx942-wild:failed");
}

TEST_F(Inputs, AKernelThatHangsFails) {
  setCases("[verify]\ntimeout = 0.1\n[[case]]\nname = 'hang'\nkernel = 'spin'\ngrid = 1\nblock = 1\n"
           "args = [{ out = 'flag', bytes = 4 }]");
  EXPECT_THAT(verify(86, "out --arch gfx942"), HasSubstr("timed out"));
  EXPECT_EQ(validations(), "gfx1100:pending gfx942:failed");
  EXPECT_THAT(verify(86, "out " + throughHip()), HasSubstr("timed out"));
}

TEST_F(Variants, APortersCaptureIsACase) {
  keepOnly("gfx942-plain gfx942-other gfx942-flipped");
  write("frame/manifest.txt", "kernel blend\r\nlaunch 2 1 1 32 1 1 0\r\nalloc 0 7f0000001000 512\r\n"
                              "alloc 1 7f0000009000 256\r\npointer 0 0 0\r\npointer 8 0 256\r\npointer 16 1 0\r\n");
  write("frame/args.bin", bytesOf(std::vector<uint64_t>{0x7f0000001000, 0x7f0000001100, 0x7f0000009000, 64}));
  std::vector<int32_t> inputs(128, 0x3f800000);
  std::iota(inputs.begin() + 64, inputs.end(), 0);
  write("frame/alloc-0.bin", bytesOf(inputs));
  write("frame/alloc-1.bin", std::string(256, '\0'));
  const std::string replay = "[[case]]\nname = 'replay'\ncapture = 'frame'\n";
  setCases(replay);
  EXPECT_THAT(verify(1), HasSubstr("'alloc-1' differs from gfx942-plain"));
  EXPECT_EQ(validations(), "gfx942-flipped:failed gfx942-other:passed gfx942-plain:passed");

  keepOnly("gfx942-plain");
  writeExpected("expected.bin");
  setCases(replay + "expect.alloc-1.file = 'expected.bin'");
  verify(0);
  write("frame/alloc-1.bin", std::string(256, 'x'));
  EXPECT_EQ(standing("gfx942-plain"), "changed: the data file frame/alloc-1.bin has changed");
}

TEST_F(Inputs, ACaseThatFitsNoKernelIsAMistakeOnItsLine) {
  const auto mistake = [&](const std::string& rest, unsigned line, const std::string& message) {
    setCases("[[case]]\nname = 'a'\ngrid = 1\nblock = 4\n" + rest);
    EXPECT_THAT(verify(2), HasSubstr(fmt::format("drywave.toml:{}: {}", firstLine() + line, message)));
  };
  mistake("kernel = 'ad'", 4, "case.kernel: gfx1100 has no kernel 'ad'; did you mean add?");
  mistake("kernel = 'add'\nargs = []", 5, "case.args: add(pointer, pointer, 4 bytes) takes 3 arguments");
  mistake("kernel = 'add'\nargs = [{ null = true },\n{ f32 = 1 },\n{ i32 = 1 }]", 6, "case.args: argument 2 of add");
  mistake("kernel = 'perform'\nargs = [{ struct = [{ i8 = 1 }] }]", 5,
          "case.args: argument 1 of perform(40 bytes) must be a value of 40 bytes");
  mistake("kernel = 'tally'\nglobals.table.i32 = 1", 5, "case.globals.table: the variable table has 16 bytes");
  mistake("kernel = 'tally'\nglobals.chair.i32 = 1", 5, "case.globals.chair: no module that the case calls has");
  EXPECT_EQ(validations(), "gfx1100:pending gfx942:pending");
}

} // namespace
} // namespace drywave::harness

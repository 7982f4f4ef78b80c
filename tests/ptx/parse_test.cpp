#include "modules.h"
#include "support/file.h"
#include "support/test_device.h"

#include <gmock/gmock.h>

#include <random>

namespace drywave::ptx {
namespace {

using testing::AnyOf, testing::ElementsAre, testing::HasSubstr, testing::StartsWith;

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0)
    all += text;
  return all;
}

std::string withLineEnds(std::string_view text, std::string_view end) {
  std::string result;
  for (const char letter : text)
    result += letter == '\n' ? end : std::string_view(&letter, 1);
  return result;
}

std::string asUtf16(std::string_view text, bool isBigEndian) {
  std::string result = isBigEndian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : text)
    result += isBigEndian ? std::string{0, letter} : std::string{letter, 0};
  return result;
}

TEST(PtxParser, CountsLinesInEveryEncoding) {
  for (const std::string_view last : {"ret;", "ret ret ret;"}) {
    const std::string text = kernelWith(fmt::format("/* one\ntwo */ // three\n{}", last));
    const std::string expected = last == "ret;" ? "fine" : "invalid: m.ptx:9: expected ';', but found 'ret'";
    for (const std::string& file :
         {text, "\xef\xbb\xbf" + text, withLineEnds(text, "\r\n"), withLineEnds(text, "\r"),
          asUtf16(withLineEnds(text, "\r\n"), false), asUtf16(text, true), text + std::string(5, '\0')})
      EXPECT_EQ(verdictOn(file), expected);
  }
}

TEST(PtxParser, NamesTheLineOfAMistake) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "m.ptx:1: expected .version, with which PTX starts, but found the end of the file"},
      {"\x7f"
       "ELF",
       "m.ptx:1: expected .version, with which PTX starts, but found the byte 0x7f"},
      {kernelWith("mov.u32 %r1, 1\n\nret;"), "m.ptx:7: expected ';', but found 'ret'"},
      {kernelWith("add.u32 %r1,\n, %r2;"), "m.ptx:8: expected an operand, but found ','"},
      {kernelWith("ld.global.u32 %r1, [%rd1;"), "m.ptx:7: expected ']', but found ';'"},
      {kernelWith("\n/* open"),
       "m.ptx:8: expected an instruction, or the '}' that ends k, but found a comment that never ends"},
      {header + ".entry k() {\nret;\n",
       "m.ptx:5: expected an instruction, or the '}' that ends k, but found the end of the file"},
      {kernelWith("mov.u32 %r1, 09;"), "m.ptx:7: 09 is not a number"},
      {kernelWith("mov.u64 %rd1, 18446744073709551616;"), "m.ptx:7: the number 18446744073709551616 is out of range"},
      {kernelWith("mov.f32 %f1, 0f3F80;"), "m.ptx:7: 0f3F80 must have 8 hexadecimal digits"},
      {kernelWith("mov.u32 %r1, 1 / 0;"), "m.ptx:7: a constant is divided by zero"},
      {header + ".global .align 3 .b8 x[4];", "m.ptx:4: an alignment must be a power of two up to 8388608, not 3"},
      {header + ".global .u8 x[2] = {1, 2, 3};", "m.ptx:4: x has more initial values than elements"},
      {header + ".global .u64 x[1 << 30][1 << 30][1 << 30];", "m.ptx:4: x is too large"},
      {header + ".shared .u32 x = 1;", "m.ptx:4: only .global and .const variables may have an initialiser"},
      {header + ".entry k() {}\n.entry k() {}", "m.ptx:5: k is already defined on line 4"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_EQ(verdictOn(text), "invalid: " + message);
}

TEST(PtxParser, BoundsEveryKindOfNesting) {
  for (const std::string& body :
       {repeated("{", 100'000), "mov.u32 %r1, " + repeated("(", 100'000), "mov.u32 %r1, " + repeated("-~", 100'000),
        "mov.u32 %r1, " + repeated("{", 100'000), "mov.u32 %r1, " + repeated("x[", 100'000),
        "mov.u32 %r1, " + repeated("1 ? 2 : ", 100'000), "call " + repeated("(", 100'000)})
    EXPECT_EQ(verdictOn(kernelWith(body)), "invalid: m.ptx:7: more than 256 levels of nesting");
  EXPECT_EQ(verdictOn(kernelWith(repeated("{", 200) + "ret;" + repeated("}", 200))), "fine");
}

TEST(PtxParser, FillsShortRowsOfAnInitialiserWithZeros) {
  const Module module = parse(header + ".global .u8 x[][3] = {{1}, {2, 3}};", "m.ptx");
  EXPECT_EQ(module.variables.at(0).size(), 6U);
  EXPECT_THAT(module.variables[0].contents, ElementsAre(1, 0, 0, 2, 3));
}

TEST(PtxParser, ReadsPastDebuggingData) {
  EXPECT_EQ(
      verdictOn(
          kernelWith(".loc 1 2 3\n.loc 1 9 3, function_name $L__info+4, inlined_at 1 2 3\n"
                     ".pragma \"nounroll\";\nret;") +
          ".file 1 \"C:\\\\a b\\\\k.cu\", 0, 0\n.section .debug_str {\n$L__info:\n.b8 95,0\n.b32 .debug_abbrev\n}"),
      "fine");
}

// Whatever is done to a module, the answer is a translation or an error with its place.
TEST(PtxParser, SurvivesDamage) {
  const std::string original = readTextFile(test::checkoutFile("tests/ptx/kernels/structure.ptx"));
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    std::string text = original;
    const size_t place = random() % text.size(), length = random() % 12;
    if (round % 3 == 0)
      text.erase(place, length);
    else if (round % 3 == 1)
      text.replace(place, random() % 2 * length, text.substr(random() % text.size(), length));
    else
      text[place] = "0189_%$.,;:[]{}()<>|!@-"[random() % 23];
    EXPECT_THAT(verdictOn(text), AnyOf("fine", testing::ContainsRegex("^[a-z]+: m.ptx:"))) << round;
  }
}

TEST(PtxLowering, ChecksNamesAndTypes) {
  const std::pair<std::string, std::string> cases[] = {
      {"add.u32 %r1, %r2, %r8;", "add.u32: %r8 is not declared"},
      {"{ .reg .b32 x; } mov.b32 x, 1;", "mov.b32: x is not declared"},
      {"add.u32 %r1, %r2, %rd1;", "add.u32: %rd1 is .b64, but a .u32 operand is needed"},
      {"add.f32 %f1, %f2, %u;", "add.f32: %u is .u32, but a .f32 operand is needed"},
      {"@%r1 ret;", "ret: %r1 is .b32, but a .pred operand is needed"},
      {"add.u32 %r1, %r2;", "add.u32: operand 3 is missing"},
      {"add.u32 %r1, %r2, %r3, %r4;", "add.u32: operand 4 is one too many"},
      {"add.u32 5, %r2, %r3;", "add.u32: a .u32 register is needed where another kind of operand stands"},
      {"add.u32 %r1, %r2, 1.5;", "add.u32: a floating-point constant cannot stand for a .u32 value"},
      {"ld.global.v2.u32 {%r1}, [%rd1];", "ld.global.v2.u32: a vector of 2 is needed, not of 1"},
      {"ld.shared.u64 %rd1, [data];", "ld.shared.u64: data is not a variable of this state space"},
      {"st.param.u64 [data], 0;", "st.param.u64: constant memory and a kernel's parameters cannot be written"},
      {"bra away;", "bra: there is no label away"},
      {"call nobody;", "call: nobody is not a device function"},
      {"here: here: ret;", "the label here is already on line 7"},
      {".reg .b32 %u;", "%u is already declared on line 6"},
  };
  for (const auto& [body, message] : cases)
    EXPECT_EQ(verdictOn(kernelWith(body)), "invalid: m.ptx:7: " + message);
}

TEST(PtxLowering, RefusesWhatIsNewerOrUnknownByNameAndLine) {
  for (const std::string_view instruction :
       {"frobnicate.b32 %r1;", "wgmma.fence.sync.aligned;", "tcgen05.wait::ld.sync.aligned;", "griddepcontrol.wait;",
        "setmaxnreg.inc.sync.aligned.u32 192;", "add.bf16 %h1, %h2, %h3;", "add.f32x2 %rd1, %rd2, %rd3;",
        "add.u16x2 %r1, %r2, %r3;", "min.relu.s32 %r1, %r2, %r3;", "min.f32 %f1, %f2, %f3, %f4;",
        "fma.rn.oob.f16 %h1, %h2, %h3, %h4;", "cvt.rn.satfinite.e2m3x2.f32 %h1, %f1, %f2;", "cvt.rn.tf32.f32 %r1, %f1;",
        "ld.shared::cluster.u32 %r1, [%r2];", "ld.relaxed.cluster.u32 %r1, [%rd1];", "fence.proxy.async;",
        "atom.global.add.v2.f32 {%f1, %f2}, [%rd1], {%f3, %f4};", "mov.u32 %r1, %clusterid.x;",
        "mov.u32 %r1, %cluster_ctarank;",
        // No modifier is passed over, be it unknown, misplaced or repeated.
        "add.fast.f32 %f1, %f2, %f3;", "add.rz.rp.f32 %f1, %f2, %f3;", "add.sat.u32 %r1, %r2, %r3;",
        "add.rz.f16 %h1, %h2, %h3;", "mul.ftz.f64 %fd1, %fd2, %fd3;", "ld.global.bogus.u32 %r1, [%rd1];",
        "st.global.acquire.gpu.u32 [%rd1], %r1;", "setp.lt.ftz.s32 %p1, %r1, %r2;", "mov.sat.u32 %r1, %r2;",
        "ret.far;"})
    EXPECT_THAT(
        verdictOn(kernelWith(instruction)),
        StartsWith(fmt::format("unsupported: m.ptx:7: {}: ", instruction.substr(0, instruction.find_first_of(" ;")))));

  EXPECT_EQ(verdictOn(header + ".entry k()\n.explicitcluster\n{}"),
            "unsupported: m.ptx:5: the directive .explicitcluster is not supported");
  EXPECT_THAT(verdictOn(".version 6.0\n.target sm_60\n.address_size 32\n"),
              StartsWith("unsupported: m.ptx:3: .address_size 32"));
}

TEST(PtxLowering, TakesOneKernelBesideOneThatItRefuses) {
  const std::string text = kernelWith("ret;") + ".entry newer() { wgmma.fence.sync.aligned; }";
  EXPECT_THAT(verdictOn(text), StartsWith("unsupported: m.ptx:9: wgmma"));
  EXPECT_EQ(lowered(text, {.kernels = {"k"}}).routines.size(), 1U);
  EXPECT_THAT(verdictOn(text, {.kernels = {"never"}}), HasSubstr("has no kernel never; did you mean newer?"));
}

TEST(PtxLowering, LetsTheHardwareFlushOnlyIfNoInstructionNeedsDenormals) {
  const std::string flushing = "mul.ftz.f32 %f1, %f2, %f3; cvt.rn.f16.f32 %h1, %f1; add.f64 %fd1, %fd2, %fd3;";
  EXPECT_TRUE(lowered(kernelWith(flushing)).mayFlushDenormals);
  for (const char* other : {"div.rn.f32 %f1, %f2, %f3;", "setp.eq.f32 %p1, %f1, %f2;", "cvt.f64.f32 %fd1, %f1;",
                            "cvt.rpi.s32.f32 %r1, %f1;", "red.shared.add.f32 [%r1], %f1;", "max.bf16 %h1, %h2, %h3;"})
    EXPECT_FALSE(lowered(kernelWith(flushing + other)).mayFlushDenormals) << other;
}

} // namespace
} // namespace drywave::ptx

// LLVM as the witness. Each operation is a tiny function in LLVM IR. The back end lowers it for a target and the
// emulator runs the result; the optimiser folds the same function on the same inputs to give the expected values.
#include "lift_vector/values.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/test_wave.h"
#include "support/text.h"
#include "support/witness.h"
#include "toolchain/compile.h"

#include <gtest/gtest.h>

#include <cmath>

namespace drywave::test {
namespace {

struct Pattern {
  /// The pattern is tried for each. "2xf16" is a vector.
  std::string types;
  /// Computes %r from %a, %b and %c, whose type `*` stands for, and from the i32 %n. Semicolons end the lines,
  /// and `#` is the largest shift count.
  std::string body;
  std::string result; ///< Its type, where that is another.
};

std::vector<Pattern> patterns() {
  const std::string integers = "i16 i32 i64 2xi16", floats = "f16 f32 f64 2xf16 2xf32";
  std::vector<Pattern> all = {
      {integers, "%t = mul * %a, %b; %r = add * %t, %c"},
      {"i16 i32", "%t = add * %a, %b; %r = add * %t, %c"},
      {"i16 i32", "%t = xor * %a, %b; %r = add * %t, %c"},
      {"i16 i32", "%t = and * %a, %b; %r = or * %t, %c"},
      {"i16 i32", "%t = or * %a, %b; %r = or * %t, %c"},
      {"i16 i32", "%t = xor * %a, %b; %r = xor * %t, %c"},
      {"i16 i32", "%t = xor * %a, %b; %r = xor * %t, -1"},
      {"i16 i32", "%r = xor * %a, -1"},
      {"i32", "%t = xor * %b, %c; %u = and * %t, %a; %r = xor * %u, %c"},
      {"i32 i64", "%t = shl * %a, 3; %r = add * %t, %b"},
      {"i32", "%t = shl * %a, 3; %r = or * %t, %b"},
      {"i32", "%t = add * %a, %b; %r = shl * %t, 3"},
      {"i32",
       "%t = call * @llvm.umax(* %a, * %b); %u = call * @llvm.umin(* %a, * %b); %v = sub * %t, %u; %r = add * %v, %c"},
      {"i32", "%r = call * @llvm.fshr(* %a, * %b, * %c)"},
      {"i32", "%r = call * @llvm.amdgcn.perm(* %a, * %b, * %c)"},
      {"i32", "%t = and * %b, 15; %u = and * %c, 15; %r = call * @llvm.amdgcn.ubfe(* %a, * %t, * %u)"},
      {"i32", "%t = and * %b, 15; %u = and * %c, 15; %r = call * @llvm.amdgcn.sbfe(* %a, * %t, * %u)"},
      {"i32 i64", "%r = call * @llvm.ctlz(* %a, i1 false)"},
      {"i32 i64", "%r = call * @llvm.cttz(* %a, i1 false)"},
      {"i32", "%t = lshr * %a, 8; %u = lshr * %b, 8; %v = mul * %t, %u; %r = add * %v, %c"},
      {"i32", "%t = ashr * %a, 8; %u = ashr * %b, 8; %v = mul * %t, %u; %r = add * %v, %c"},
      {"i64", "%t = lshr * %a, 40; %u = lshr * %b, 40; %r = mul * %t, %u"},
      {"i64", "%t = ashr * %a, 40; %u = ashr * %b, 40; %r = mul * %t, %u"},
      {"i64", "%t = ashr * %a, 32; %u = ashr * %b, 32; %v = mul * %t, %u; %r = add * %v, %c"},
      {"i16 i32 i64", "%t = or * %b, 1; %r = udiv * %a, %t"},
      {"i32 i64", "%r = sdiv * %a, 7"},
      {"i16", "%r = sext * %a to i32", "i32"},
      {floats, "%r = call * @llvm.fma(* %a, * %b, * %c)"},
      {floats, "%t = fneg * %a; %u = call * @llvm.fabs(* %b); %r = fmul * %t, %u"},
      {"f16 f32 f64", "%r = call * @llvm.ldexp(* %a, i32 %n)"},
      {"f16 f32 f64", "%t = call {*, i32} @llvm.frexp(* %a); %r = extractvalue {*, i32} %t, 0"},
      {"f16 f32 f64", "%t = call i1 @llvm.is.fpclass(* %a, i32 360); %r = zext i1 %t to i32", "i32"},
      {"f16 f32 f64", "%t = call i1 @llvm.is.fpclass(* %a, i32 662); %r = zext i1 %t to i32", "i32"},
      {"f16 f32 f64", "%r = call * @llvm.amdgcn.fract(* %a)"},
      {"f16 f32", "%r = call * @llvm.amdgcn.fmed3(* %a, * %b, * %c)"},
      {"f16 f32 f64 2xf16",
       "%t = fadd * %a, %b; %u = call * @llvm.maxnum(* %t, * zeroinitializer); %r = call * @llvm.minnum(* %u, * %c)"},
      {"f32", "%r = call * @llvm.amdgcn.fmul.legacy(* %a, * %b)"},
      {"f32", "%r = call <2 x half> @llvm.amdgcn.cvt.pkrtz(* %a, * %b)", "2xf16"},
      {"f32 f64", "%r = fptrunc * %a to half", "f16"},
      {"f32", "%r = fptrunc * %a to bfloat", "bf16"},
      {"2xf32", "%r = fptrunc * %a to <2 x half>", "2xf16"},
      {"f64", "%r = fptrunc * %a to float", "f32"},
      {"f16 f32", "%r = fpext * %a to double", "f64"},
      {"f16",
       "%t = fpext * %a to float; %u = fpext * %b to float; %v = bitcast i32 %n to float; %r = call float "
       "@llvm.fma(float %t, float %u, float %v)",
       "f32"},
      {"f64",
       "%t = and i32 %n, 3; %u = call * @llvm.maxnum(* %a, * 1.0); %r = call * @llvm.amdgcn.trig.preop(* %u, i32 %t)"},
      {"i32", "%r = call float @llvm.amdgcn.cvt.off.f32.i4(* %a)", "f32"},
      {"i32", "%t = lshr * %a, 24; %r = uitofp * %t to float", "f32"},
  };
  auto forEach = [&](std::string_view names, const Pattern& pattern) {
    for (const std::string& name : split(names, ' '))
      all.push_back({pattern.types, join(split(pattern.body, '$'), name), pattern.result});
  };
  forEach("add sub mul and or xor", {integers, "%r = $ * %a, %b"});
  forEach("shl lshr ashr", {integers, "%t = and * %b, #; %r = $ * %a, %t"});
  forEach("umin umax smin smax uadd.sat usub.sat sadd.sat ssub.sat", {integers, "%r = call * @llvm.$(* %a, * %b)"});
  forEach("ctpop bitreverse bswap", {"i32 i64", "%r = call * @llvm.$(* %a)"});
  for (std::string sign : {"u", "s"})
    for (std::string first : {"min", "max", "add.sat"})
      forEach("min max",
              {"i16 i32 2xi16",
               fmt::format("%t = call * @llvm.{0}{1}(* %a, * %b); %r = call * @llvm.{0}$(* %t, * %c)", sign, first)});
  forEach("u s", {"i16 i32", "%t = call * @llvm.$max(* %a, * 5); %r = call * @llvm.$min(* %t, * 60)"});
  forEach("eq ne ult ule ugt uge slt sle sgt sge",
          {"i16 i32 i64", "%t = icmp $ * %a, %b; %r = select i1 %t, * %c, * 7"});
  forEach("oeq one olt ole ogt oge ord uno ueq une ult ule ugt uge",
          {"f16 f32 f64", "%t = fcmp $ * %a, %b; %r = zext i1 %t to i32", "i32"});
  forEach("fadd fsub fmul fdiv", {floats + " 2xbf16", "%r = $ * %a, %b"});
  forEach("minimumnum maximumnum minimum maximum copysign", {floats, "%r = call * @llvm.$(* %a, * %b)"});
  forEach("minimumnum maximumnum minimum maximum",
          {"f16 f32", "%t = call * @llvm.$(* %a, * %b); %r = call * @llvm.$(* %t, * %c)"});
  forEach("floor ceil trunc roundeven round", {"f16 f32 f64", "%r = call * @llvm.$(* %a)"});
  forEach("cubeid cubesc cubetc cubema", {"f32", "%r = call * @llvm.amdgcn.$(* %a, * %b, * %c)"});
  forEach("fptoui fptosi", {"f16 f32 f64", "%r = call i32 @llvm.$.sat(* %a)", "i32"});
  forEach("uitofp sitofp", {"i16 i32 i64", "%r = $ * %a to float", "f32"});
  forEach("uitofp sitofp", {"i32 i64", "%r = $ * %a to double", "f64"});
  forEach("uitofp sitofp", {"i16", "%r = $ * %a to half", "f16"});
  return all;
}

/// A scalar type or a pair of one.
struct Shape {
  explicit Shape(std::string_view name)
      : count(name.starts_with("2x") ? 2 : 1), type(Type::named(name.substr(2 * count - 2))) {}

  int width() const { return count * type.width; }
  std::string spelling() const {
    const std::string scalar = !type.isFloat()          ? fmt::format("i{}", type.width)
                               : type.fractionBits == 7 ? "bfloat"
                               : type.width == 16       ? "half"
                               : type.width == 32       ? "float"
                                                        : "double";
    return count == 1 ? scalar : "<2 x " + scalar + ">";
  }

  /// LLVM does not say what becomes of a signalling NaN, or which sign a NaN has.
  uint64_t draw(std::mt19937_64& random) const {
    Integer bits = 0;
    for (int i = 0; i < count; ++i) {
      const Integer element = type.draw(random);
      bits = bits << type.width | (type.isFloat() ? type.encode(type.decode(element)) : element);
    }
    return bits;
  }

  bool agree(uint64_t a, uint64_t b) const {
    for (int i = 0; i < count; ++i) {
      const Integer x = type.truncate(a >> i * type.width), y = type.truncate(b >> i * type.width);
      if (x != y && !(type.isFloat() && std::isnan(type.decode(x)) && std::isnan(type.decode(y))))
        return false;
    }
    return true;
  }

  int count;
  Type type;
};

constexpr unsigned samples = 32;

struct Operation {
  Shape result;
  std::string definition;
  std::array<std::array<uint64_t, 3>, samples> inputs;
};

/// Every function takes three i64 and returns one, so its registers are always the same.
std::string define(size_t number, const Shape& operand, const Shape& result, const std::string& body) {
  auto cast = [](const char* how, int width) { return width == 64 ? "bitcast" : how; };
  std::string text = fmt::format(
      "define i64 @f{}(i64 %a64, i64 %b64, i64 %c64) alwaysinline {{\n%n = trunc i64 %c64 to i32\n", number);
  for (char name : {'a', 'b', 'c'})
    text += fmt::format("%{0}bits = {1} i64 %{0}64 to i{2}\n%{0} = bitcast i{2} %{0}bits to {3}\n", name,
                        cast("trunc", operand.width()), operand.width(), operand.spelling());
  std::string lines = join(split(join(split(body, ';'), "\n"), '*'), operand.spelling());
  lines = join(split(lines, '#'), operand.count == 1 ? std::to_string(operand.width() - 1) : "splat (i16 15)");
  return text + fmt::format("{0}\n%bits = bitcast {1} %r to i{2}\n%r64 = {3} i{2} %bits to i64\nret i64 %r64\n}}\n",
                            lines, result.spelling(), result.width(), cast("zext", result.width()));
}

std::vector<Operation> operations() {
  std::vector<Operation> all;
  std::mt19937_64 random;
  for (const Pattern& pattern : patterns())
    for (const std::string& type : split(pattern.types, ' ')) {
      const Shape operand(type), result(pattern.result.empty() ? type : pattern.result);
      Operation added{result, define(all.size(), operand, result, pattern.body)};
      for (auto& [a, b, c] : added.inputs) {
        a = operand.draw(random);
        b = random() % 8 == 0 ? a : operand.draw(random);
        c = pattern.body.contains("%n") ? uint32_t(random() % 400 - 200) : operand.draw(random);
      }
      all.push_back(added);
    }
  return all;
}

std::vector<std::string> compileToLines(const std::string& source, std::string_view target,
                                        std::vector<std::string> flags) {
  const std::string text = "target triple = \"amdgcn-amd-amdhsa\"\n" + source;
  const std::string path = cacheFolder("sources/" + hashOf(asBytes(text)).substr(0, 16)) + "/operations.ll";
  if (!isFile(path))
    writeFile(path, text);
  const toolchain::CompileRequest request{.sources = {path},
                                          .targets = {target::TargetId::parse(target)},
                                          .emit = toolchain::Emit::Assembly,
                                          .optimisation = "1",
                                          .flags = std::move(flags)};
  return split(readTextFile(toolchain::compileCached(toolchain::Toolchain::find(), request).path), '\n');
}

/// What the optimiser makes of every sample of every operation, in order.
std::vector<std::string> foldedResults(const std::vector<Operation>& all) {
  std::string source;
  for (size_t i = 0; i < all.size(); ++i) {
    source += all[i].definition + fmt::format("define void @fold{}(ptr %out) {{\n", i);
    for (unsigned k = 0; const auto& [a, b, c] : all[i].inputs)
      source += fmt::format("%r{0} = call i64 @f{1}(i64 {2}, i64 {3}, i64 {4})\nstore volatile i64 %r{0}, ptr %out\n",
                            k++, i, a, b, c);
    source += "ret void\n}\n";
  }
  std::vector<std::string> results;
  for (const std::string& line : compileToLines(source, "gfx1100", {"-emit-llvm"}))
    if (constexpr std::string_view store = "  store volatile i64 "; line.starts_with(store))
      results.push_back(line.substr(store.size(), line.find(',') - store.size()));
  return results;
}

/// The body of each function, without its return.
std::vector<std::string> loweredBodies(const std::vector<Operation>& all, std::string_view target) {
  std::string source;
  for (const Operation& operation : all)
    source += operation.definition;
  std::vector<std::string> bodies;
  bool inside = false;
  for (const std::string& line : compileToLines(source, target, {})) {
    if (line.starts_with(fmt::format("f{}:", bodies.size()))) {
      bodies.emplace_back();
      inside = true;
    } else if (line.starts_with("\ts_setpc") || line.starts_with("\ts_set_pc")) {
      inside = false;
    } else if (inside) {
      bodies.back() += line + "\n";
    }
  }
  return bodies;
}

void recordVectorMnemonics(const std::string& assembly) {
  for (const std::string& line : split(assembly, '\n'))
    for (std::string word : split(join(split(line, '\t'), " "), ' ')) {
      for (std::string_view encoding : {"_e32", "_e64", "_sdwa"})
        word = word.substr(0, word.find(encoding));
      if (word.starts_with("v_"))
        recordChecked(word, Witness::Llvm);
    }
}

class LlvmLowering : public testing::TestWithParam<const char*> {};

TEST_P(LlvmLowering, AgreesWithConstantFolding) {
  const std::vector<Operation> all = operations();
  const std::vector<std::string> expected = foldedResults(all), bodies = loweredBodies(all, GetParam());
  ASSERT_EQ(expected.size(), all.size() * samples);
  ASSERT_EQ(bodies.size(), all.size());
  TestWave wave(GetParam());
  for (size_t i = 0; i < all.size(); ++i) {
    SCOPED_TRACE(all[i].definition + bodies[i]);
    for (unsigned source = 0; source < 3; ++source)
      wave.setV64(2 * source, [&](unsigned lane) { return all[i].inputs[lane % samples][source]; });
    if (const std::optional<Error> error = wave.tryRun(bodies[i]))
      FAIL() << error->what();
    for (unsigned lane = 0; lane < samples; ++lane) {
      const std::string& folded = expected[i * samples + lane];
      const auto& [a, b, c] = all[i].inputs[lane];
      if (folded.starts_with('%') || !all[i].result.agree(wave.v64(0, lane), std::stoll(folded))) {
        ADD_FAILURE() << fmt::format("for {:#x}, {:#x}, {:#x}: got {:#x}, not {}", a, b, c, wave.v64(0, lane), folded);
        break;
      }
    }
    recordVectorMnemonics(bodies[i]);
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, LlvmLowering,
                         testing::Values("gfx908", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"));

} // namespace
} // namespace drywave::test

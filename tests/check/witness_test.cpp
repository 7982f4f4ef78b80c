// LLVM as the witness. The tools must find nothing in what it emits, and since it pads no more than it has to, they
// must notice when a wait state is taken away.
#include "check/code/tools.h"
#include "support/test_device.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace drywave::test {
namespace {

using target::MatrixUnit;

struct Product {
  const char *builtin, *input, *result;
  MatrixUnit since = MatrixUnit::Cdna1;
};

constexpr Product products[] = {
    {"f32_4x4x1f32", "float", "V<float, 4>"},
    {"f32_16x16x4f32", "float", "V<float, 4>"},
    {"f32_32x32x2f32", "float", "V<float, 16>"},
    {"f32_4x4x4f16", "V<_Float16, 4>", "V<float, 4>"},
    {"f32_16x16x4f16", "V<_Float16, 4>", "V<float, 16>"},
    {"f32_16x16x16f16", "V<_Float16, 4>", "V<float, 4>"},
    {"f32_32x32x8f16", "V<_Float16, 4>", "V<float, 16>"},
    {"i32_32x32x4i8", "int", "V<int, 32>"},
    {"f64_4x4x4f64", "double", "double", MatrixUnit::Cdna2},
    {"f64_16x16x4f64", "double", "V<double, 4>", MatrixUnit::Cdna2},
    {"i32_16x16x32_i8", "long", "V<int, 4>", MatrixUnit::Cdna3},
    {"f32_32x32x16_fp8_bf8", "long", "V<float, 16>", MatrixUnit::Cdna3},
    {"f32_16x16x32_f16", "V<_Float16, 8>", "V<float, 4>", MatrixUnit::Cdna4},
    {"i32_32x32x32_i8", "V<int, 4>", "V<int, 16>", MatrixUnit::Cdna4},
};

/// For each product, a kernel that stores its result at once and one that computes with it at once.
std::string productKernels(const target::Target& target) {
  std::string source = "template <typename T, int N> using V = T __attribute__((ext_vector_type(N)));\n";
  for (const Product& product : products)
    for (const auto& [name, use] : {std::pair{"store", "d"}, {"square", "d * d"}})
      if (target.matrixUnit >= product.since)
        source += fmt::format("extern \"C\" __attribute__((global)) void {0}_{2}({3}* a, {4}* c) {{\n"
                              "  auto d = __builtin_amdgcn_mfma_{2}(a[0], a[1], *c, 0, 0, 0); *c = {1}; }}\n",
                              name, use, product.builtin, product.input, product.result);
  return source;
}

std::vector<check::Finding> findingsIn(ByteView file, size_t function) {
  const object::CodeObject code(file, nullptr);
  return check::checkFunction(code, object::functionsOf(code).at(function), check::codeTools).findings;
}

std::string textOf(const std::vector<check::Finding>& findings) {
  return findings.empty() ? "" : findings.front().text();
}

TEST(Witness, MatrixProductsNeedJustTheWaitStatesThatLlvmGives) {
  for (const char* target : {"gfx908", "gfx90a", "gfx942", "gfx950"}) {
    TestDevice gpu(target);
    gpu.compile("products.hip", productKernels(*gpu.device.target().target), {"-nogpuinc", "-nogpulib"});
    const object::CodeObject& code = gpu.module->code();
    const std::vector<object::Function> functions = object::functionsOf(code);
    for (size_t index = 0; index < functions.size(); ++index) {
      SCOPED_TRACE(fmt::format("{} for {}", functions[index].name, target));
      EXPECT_EQ(textOf(findingsIn(code.bytes(), index)), "");

      const check::Functions kernel(code, functions[index]);
      const std::vector<isa::Step>& steps = kernel.root().steps();
      const auto product =
          std::ranges::find_if(steps, [](const isa::Step& step) { return step.effects.is(isa::Matrix); });
      const auto padding = std::find_if(product, steps.end(), [](const isa::Step& step) {
        return step.instruction.mnemonic == "s_nop" && step.instruction.operands[0].value != 0;
      });
      ASSERT_NE(padding, steps.end());
      Bytes hasty(code.bytes().begin(), code.bytes().end());
      --hasty[code.codeAt(padding->instruction.address).data() - code.bytes().data()];
      EXPECT_TRUE(textOf(findingsIn(hasty, index)).starts_with("hazard/matrix-result"));
    }
  }
}

TEST(Witness, TheFixturesAreClean) {
  unsigned checked = 0;
  for (const auto& entry : std::filesystem::directory_iterator(checkoutFile("tests/fixtures")))
    if (const std::filesystem::path& path = entry.path(); path.extension() == ".s") {
      TestDevice gpu(path.stem().extension().string().substr(1));
      gpu.compileFile("tests/fixtures/" + path.filename().string());
      EXPECT_EQ(textOf(findingsIn(gpu.module->code().bytes(), 0)), "") << path;
      ++checked;
    }
  EXPECT_GE(checked, 18U);
}

TEST(Witness, CallsAreFollowedOnEveryFamily) {
  constexpr std::string_view source = R"(
    __attribute__((device, noinline)) int fibonacci(const int* n, int depth) {
      return depth < 2 ? *n : fibonacci(n, depth - 1) ^ fibonacci(n + 1, depth - 2) * 3;
    }
    __attribute__((device, noinline)) float ratio(const float* x) { return x[0] / x[1]; }
    __attribute__((global)) void calls(int* n, float* x) { *x = ratio(x) * fibonacci(n, n[5]); }
  )";
  for (const char* target : {"gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"})
    for (const char* level : {"-O0", "-O2"}) {
      TestDevice gpu(target);
      gpu.compile("calls.hip", source, {"-nogpuinc", "-nogpulib", level});
      const object::CodeObject& code = gpu.module->code();
      const check::CodeFindings result = check::checkFunction(code, object::functionsOf(code).at(0), check::codeTools);
      EXPECT_EQ(textOf(result.findings), "") << target << level;
      EXPECT_EQ(result.reached.size(), 3U) << target << level;
    }
}

} // namespace
} // namespace drywave::test

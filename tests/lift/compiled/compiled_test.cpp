// Scalar, memory and lane instructions with LLVM as the witness.
#include "formulas.h"
#include "isa/decoder.h"
#include "support/machines.h"
#include "support/test_device.h"
#include "support/text.h"
#include "support/witness.h"

namespace drywave::test {
namespace {

constexpr U64 values[] = {
    0, 1, ~0ULL, 0x80000000, 0x7fffffff'ffff8000, 0x1'00001235, 0x92345678'9abcdef3, 0xc0de'0017'2a80};

class Compiled : public testing::TestWithParam<const char*> {
protected:
  Compiled() : gpu(GetParam()) {
    gpu.compileFile("tests/lift/compiled/formulas.hip",
                    {"-std=c++20", "-ffp-contract=off", "-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP"});
    for (unsigned pair = 0; pair < 64; ++pair)
      a.push_back(values[pair / 8]), b.push_back(values[pair % 8]);
  }

  const object::Kernel& kernel(const std::string& name) const {
    const auto kernels = gpu.module->code().kernels();
    return *std::ranges::find_if(kernels, [&](const auto& each) { return each.name.contains(name); });
  }

  /// Notes those of a kernel's mnemonics that hold one of the stems and one of the kinds.
  void witness(const object::Kernel& kernel, std::string_view stems, std::string_view kinds) const {
    const auto holdsAny = [](std::string_view mnemonic, std::string_view parts) {
      return std::ranges::any_of(split(parts, ' '), [&](const std::string& part) { return mnemonic.contains(part); });
    };
    const object::CodeObject& code = gpu.module->code();
    isa::Decoder decoder(*code.target().target, kernel.descriptor.waveSize);
    for (uint64_t address = kernel.descriptor.entry; !HasFailure();) {
      const isa::Instruction instruction = decoder.decode(code.codeAt(address), address);
      if (instruction.mnemonic == "s_endpgm")
        return;
      if (holdsAny(instruction.mnemonic, stems) && holdsAny(instruction.mnemonic, kinds))
        recordChecked(instruction.mnemonic, Witness::Llvm);
      address = instruction.next();
    }
  }

  TestDevice gpu;
  std::vector<U64> a, b;
};

TEST_P(Compiled, ScalarFormulas) {
  U64 *results = gpu.allocate<U64>(64), *first = gpu.upload(a), *second = gpu.upload(b);
  for (unsigned index = 0; const ScalarFormula& formula : scalarFormulas) {
    const object::Kernel& code = kernel(fmt::format("scalarILj{}E", index++));
    gpu.launch(code.name, {64}, {1}, results, first, second);
    for (unsigned pair = 0; pair < 64; ++pair)
      ASSERT_EQ(results[pair], formula.compute(a[pair], b[pair])) << code.name << ", pair " << pair;
    witness(code, formula.stems, "s_ movrel");
  }
}

TEST_P(Compiled, MemoryFormulas) {
  for (unsigned index = 0; index < memoryFormulaCount; ++index) {
    const object::Kernel& code = kernel(fmt::format("memoryILj{}E", index));
    U64 *results = gpu.allocate<U64>(SpaceCount * 64), *cells = gpu.allocate<U64>(SpaceCount * 64);
    for (unsigned place = 0; place < SpaceCount * 64; ++place)
      cells[place] = a[place % 64];
    gpu.launch(code.name, {1}, {64}, results, cells, gpu.upload(b));
    for (unsigned place = 0; place < SpaceCount * 64; ++place) {
      Cell cell{a[place % 64]};
      ASSERT_EQ(results[place], memoryFormula(index).apply(cell, b[place % 64])) << code.name << ", place " << place;
      ASSERT_EQ(cells[place], cell.u64) << code.name << ", place " << place;
    }
    witness(code, memoryFormula(index).stems, "global_ flat_ ds_ scratch_ buffer_");
  }
}

TEST_P(Compiled, ScanAcrossLanes) {
  const object::Kernel& code = kernel("scan");
  std::vector<U32> x(code.descriptor.waveSize);
  for (unsigned lane = 0; lane < x.size(); ++lane)
    x[lane] = noise(lane) % 1000;
  U32 *before = gpu.allocate<U32>(x.size()), *total = gpu.upload(std::vector<U32>{5});
  gpu.launch("scan", {1}, {code.descriptor.waveSize}, before, total, gpu.upload(x));
  U32 sum = 5;
  for (unsigned lane = 0; lane < x.size(); ++lane) {
    if (x[lane] % 3 != 0)
      EXPECT_EQ(before[lane], std::exchange(sum, sum + x[lane])) << lane;
  }
  EXPECT_EQ(*total, sum);
  witness(code, "lane mbcnt saveexec", "_");
}

TEST_P(Compiled, MoreValuesThanRegisters) {
  std::vector<U32> x(crowdSize + 64);
  for (unsigned index = 0; index < x.size(); ++index)
    x[index] = noise(index);
  U32* results = gpu.allocate<U32>(64);
  gpu.launch("crowded", {1}, {64}, results, gpu.upload(x));
  for (unsigned lane = 0; lane < 64; ++lane)
    ASSERT_EQ(results[lane], mixCrowd(&x[lane])) << lane;
  witness(kernel("crowded"), "accvgpr scratch_ buffer_ vgpr_msb", "_");
}

INSTANTIATE_TEST_SUITE_P(Targets, Compiled,
                         testing::Values("gfx90a", "gfx942", "gfx1030", "gfx1151", "gfx1201", "gfx1250"),
                         [](const auto& info) { return info.param; });

} // namespace
} // namespace drywave::test

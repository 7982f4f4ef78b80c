#include "object/code_object.h"
#include "samples.h"

#include <gtest/gtest.h>

#include <cstring>

namespace drywave::object {
namespace {

using namespace samples;

Bytes assembleKernel(std::string_view target, std::string_view directives, std::string_view rest = "") {
  return build("k.s",
               fmt::format(R"(
    .text
    .protected k
    .globl k
    .p2align 8
    k: s_nop 0
       s_endpgm
    .type helper,@function
    helper: s_nop 0
    .rodata
    .p2align 6
    .amdhsa_kernel k
      {}
    .end_amdhsa_kernel
    {})",
                           directives, rest),
               {target});
}

KernelDescriptor descriptorOf(std::string_view target, std::string_view directives) {
  const Bytes bytes = assembleKernel(target, directives);
  return CodeObject(bytes, nullptr).findKernel("k")->descriptor;
}

uint64_t pointerAt(const Bytes& image, uint64_t address) {
  uint64_t pointer = 0;
  std::memcpy(&pointer, &image.at(address), sizeof(pointer));
  return pointer;
}

TEST(CodeObject, ReadsMetadataOfEveryVersion) {
  for (const unsigned version : {4, 5, 6}) {
    const Bytes bytes = hipKernel({"gfx90a:xnack-"}, {.flags = {fmt::format("-mcode-object-version={}", version)}});
    const CodeObject code(bytes, nullptr);
    EXPECT_EQ(code.version(), version);
    EXPECT_EQ(code.target().str(), "gfx90a:xnack-");
    ASSERT_EQ(code.kernels().size(), 1);
    EXPECT_EQ(code.findKernel("missing"), nullptr);

    const Kernel& kernel = *code.findKernel("scale");
    EXPECT_EQ(kernel.maxBlockThreads, 256);
    EXPECT_EQ(kernel.descriptor.ldsBytes, 40);
    EXPECT_EQ(kernel.arguments.at(0).kind, "global_buffer");
    EXPECT_EQ(kernel.arguments.at(1).size, 2);
    EXPECT_EQ(kernel.arguments.at(2).offset, 16);
    EXPECT_EQ(code.functionAt(kernel.descriptor.entry + 8)->name, "scale");
  }
}

TEST(CodeObject, RelocatesPointersInData) {
  const Bytes bytes = hipKernel({"gfx1100"});
  const CodeObject code(bytes, nullptr);
  const uint64_t table = code.findSymbol("table")->address;
  EXPECT_GE(code.imageSize(), code.findSymbol("zeros")->address + 100000);
  EXPECT_TRUE(code.codeAt(table).empty());

  Bytes image(code.imageSize());
  code.load(image);
  EXPECT_EQ(image[table + 4], 8);
  EXPECT_EQ(pointerAt(image, code.findSymbol("cursor")->address), reinterpret_cast<uint64_t>(&image[table + 8]));
}

TEST(CodeObject, RelocatesExportedLocalAndWeakSymbols) {
  const Bytes bytes = assembleKernel("gfx1100", ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1",
                                     ".data\n.globl slots\n.weak absent\nslots: .quad slots+3, helper, absent");
  const CodeObject code(bytes, nullptr);
  constexpr uint64_t base = 0x1234'0000'0000;
  Bytes image(code.imageSize());
  code.load(image, base);
  const uint64_t slots = code.findSymbol("slots")->address;
  EXPECT_EQ(pointerAt(image, slots), base + slots + 3);
  EXPECT_EQ(pointerAt(image, slots + 8), base + code.findSymbol("helper")->address);
  EXPECT_EQ(pointerAt(image, slots + 16), 0);
}

TEST(CodeObject, GivesSizesToFunctionsThatStateNone) {
  const Bytes bytes = assembleKernel("gfx1030", ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1");
  const CodeObject code(bytes, nullptr);
  const Kernel& kernel = *code.findKernel("k");
  EXPECT_FALSE(kernel.hasMetadata);
  EXPECT_EQ(code.functionAt(kernel.descriptor.entry + 4)->size, 8);
  EXPECT_EQ(code.functionAt(kernel.descriptor.entry + 8)->name, "helper");
  EXPECT_EQ(code.functionAt(kernel.descriptor.entry - 4), nullptr);
}

TEST(Descriptor, CountsRegistersAsEachTargetDoes) {
  const auto counts = [](std::string_view target, std::string_view extra) {
    const KernelDescriptor descriptor =
        descriptorOf(target, fmt::format(".amdhsa_next_free_vgpr 35\n.amdhsa_next_free_sgpr 20\n{}", extra));
    return std::array{descriptor.waveSize, descriptor.sgprs, descriptor.vgprs, descriptor.accVgprs};
  };
  using Counts = std::array<unsigned, 4>;
  EXPECT_EQ(counts("gfx908", ""), (Counts{64, 32, 36, 36}));
  EXPECT_EQ(counts("gfx942", ".amdhsa_accum_offset 12"), (Counts{64, 32, 12, 28}));
  EXPECT_EQ(counts("gfx1100", ".amdhsa_wavefront_size32 1"), (Counts{32, 106, 40, 0}));
  EXPECT_EQ(counts("gfx1250", ""), (Counts{32, 106, 48, 0}));
}

TEST(Descriptor, ReadsInitialState) {
  const KernelDescriptor descriptor = descriptorOf("gfx942", R"(
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 4
    .amdhsa_user_sgpr_dispatch_ptr 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_user_sgpr_kernarg_preload_length 5
    .amdhsa_user_sgpr_kernarg_preload_offset 2
    .amdhsa_system_sgpr_workgroup_id_z 1
    .amdhsa_system_vgpr_workitem_id 1
    .amdhsa_float_round_mode_32 2
    .amdhsa_float_denorm_mode_16_64 3
    .amdhsa_ieee_mode 0
    .amdhsa_private_segment_fixed_size 48)");
  EXPECT_TRUE(descriptor.dispatchPtr && descriptor.kernargPtr && !descriptor.queuePtr);
  EXPECT_TRUE(descriptor.workgroupIdX && !descriptor.workgroupIdY && descriptor.workgroupIdZ);
  EXPECT_TRUE(descriptor.dx10Clamp && !descriptor.ieeeMode);
  EXPECT_EQ(descriptor.userSgprs, 9);
  EXPECT_EQ(descriptor.preloadDwords, 5);
  EXPECT_EQ(descriptor.preloadOffsetDwords, 2);
  EXPECT_EQ(descriptor.workitemIdDimensions, 2);
  EXPECT_EQ(descriptor.floatMode, 0xc2);
  EXPECT_EQ(descriptor.scratchBytes, 48);
}

/// The longest chain of lines that any instruction of the kernel has.
std::vector<SourceLine> deepestLines(const CodeObject& code) {
  const Symbol& kernel = *code.findSymbol("scale");
  std::vector<SourceLine> deepest;
  for (uint64_t offset = 0; offset < kernel.size; offset += 4)
    if (auto lines = code.sourceLines(kernel.address + offset); lines.size() > deepest.size())
      deepest = std::move(lines);
  return deepest;
}

TEST(CodeObject, FindsLinesThroughInlining) {
  const Bytes bytes = hipKernel({"gfx942"}, {.lineTables = true});
  const std::vector<SourceLine> lines = deepestLines(CodeObject(bytes, nullptr));
  ASSERT_EQ(lines.size(), 2);
  EXPECT_TRUE(lines[0].file.ends_with("/sample.hip"));
  EXPECT_EQ(std::pair(lines[0].line, lines[0].function), std::pair(6U, std::string("triple")));
  EXPECT_EQ(std::pair(lines[1].line, lines[1].function), std::pair(11U, std::string("scale")));

  const Bytes plain = hipKernel({"gfx942"});
  EXPECT_TRUE(deepestLines(CodeObject(plain, nullptr)).empty());
}

TEST(CodeObject, SaysWhyItRefusesAFile) {
  const Bytes good = hipKernel({"gfx942"});
  const auto errorWith = [&](size_t offset, uint8_t value) {
    Bytes bytes = good;
    bytes[offset] = value;
    return errorOf([&] { CodeObject(bytes, nullptr); });
  };
  EXPECT_EQ(errorWith(0, 0), "invalid: this is no code object: it does not start like an ELF file");
  EXPECT_EQ(errorWith(8, 1), "unsupported: the code object has version 3; drywave reads versions 4 to 6");
  EXPECT_EQ(errorWith(16, 1), "invalid: the code object is not linked; link it with `ld.lld -shared`");
  EXPECT_EQ(errorWith(18, 62), "invalid: this is no code object: the ELF file is for machine 62");
  EXPECT_TRUE(errorWith(48, 0x2c).ends_with("which drywave does not emulate"));
}

TEST(CodeObject, RefusesEveryTruncation) {
  const Bytes bytes = hipKernel({"gfx1201"});
  for (size_t size = 0; size < bytes.size(); size += 7) {
    const Bytes shorter(bytes.begin(), bytes.begin() + size);
    ASSERT_TRUE(errorOf([&] { CodeObject(shorter, nullptr); }).starts_with("invalid")) << size;
  }
}

TEST(CodeObject, SurvivesDamageToAnyByte) {
  const Bytes good = hipKernel({"gfx942"}, {.lineTables = true});
  const uint64_t goodSize = CodeObject(good, nullptr).imageSize();
  size_t refused = 0;
  for (size_t offset = 0; offset < good.size(); ++offset) {
    for (const uint8_t flipped : {0x01, 0xff}) {
      Bytes bytes = good;
      bytes[offset] ^= flipped;
      const std::string error = errorOf([&] {
        const CodeObject code(bytes, nullptr);
        ASSERT_LT(code.imageSize(), 2 * goodSize) << offset;
        Bytes image(code.imageSize());
        code.load(image);
        for (const Kernel& kernel : code.kernels())
          code.sourceLines(kernel.descriptor.entry + 64);
      });
      refused += error == "no error" ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Demangle, LeavesPlainNamesAlone) {
  EXPECT_EQ(demangle("_Z3addPKfi"), "add(float const*, int)");
  EXPECT_EQ(demangle("add"), "add");
}

} // namespace
} // namespace drywave::object

#include "isa/assembler.h"
#include "isa/catalog.h"
#include "isa/decoder.h"
#include "isa/format.h"
#include "support/error.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>
#include <thread>

namespace drywave::isa {
namespace {

using Kind = Operand::Kind;

const target::Target& named(std::string_view name) { return *target::findTarget(name); }

Instruction decodeWords(std::string_view name, const std::vector<uint32_t>& words) {
  return Decoder(named(name), named(name).defaultWaveSize()).decode(bytesOf(words), 0x100);
}

Instruction decodeText(std::string_view name, std::string_view text, unsigned waveSize = 0, uint8_t vgprMsbs = 0) {
  const unsigned lanes = waveSize != 0 ? waveSize : named(name).defaultWaveSize();
  const Bytes code = assemble(text, named(name), lanes);
  Instruction instruction = Decoder(named(name), lanes).decode(code, 0, vgprMsbs);
  EXPECT_EQ(instruction.size, code.size()) << text;
  return instruction;
}

std::string errorOf(auto action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::InvalidInput);
    return error.what();
  }
  return "no error";
}

Modifier modifierOf(const Instruction& instruction, std::string_view name) {
  const auto found = std::ranges::find(instruction.modifiers, name, &Modifier::name);
  return found != instruction.modifiers.end() ? *found : Modifier{"absent", -1};
}

std::pair<Kind, int64_t> constantOf(const Operand& operand) { return {operand.kind, operand.value}; }

std::tuple<Kind, int, int> registersOf(const Operand& operand) { return {operand.kind, operand.index, operand.dwords}; }

TEST(Decoder, ReadsRegistersOfEveryFile) {
  const Instruction product = decodeText("gfx90a", "v_mfma_f32_4x4x4f16 a[4:7], v[2:3], v[8:9], a[12:15] blgp:3");
  EXPECT_EQ(product.encoding, Encoding::Vop3p);
  EXPECT_EQ(registersOf(product.operands[0]), std::tuple(Kind::AccVgpr, 4, 4));
  EXPECT_EQ(registersOf(product.operands[2]), std::tuple(Kind::Vgpr, 8, 2));
  EXPECT_EQ(modifierOf(product, "blgp").value, 3);

  const Instruction scalar = decodeText("gfx942", "s_and_b64 s[10:11], ttmp[2:3], exec");
  EXPECT_EQ(registersOf(scalar.operands[0]), std::tuple(Kind::Sgpr, 10, 2));
  EXPECT_EQ(registersOf(scalar.operands[1]), std::tuple(Kind::Ttmp, 2, 2));
  EXPECT_EQ(scalar.operands[2].special, Special::Exec);
}

TEST(Decoder, VccIsAsWideAsTheWave) {
  for (const unsigned waveSize : {32, 64}) {
    const std::string text = fmt::format("v_cmp_lt_f32 {}, v0, v1", waveSize == 32 ? "vcc_lo" : "vcc");
    const Instruction compare = decodeText("gfx1100", text, waveSize);
    EXPECT_EQ(compare.mnemonic, "v_cmp_lt_f32");
    EXPECT_EQ(compare.operands[0].special, Special::Vcc);
    EXPECT_EQ(compare.operands[0].dwords, waveSize / 32);
  }
  EXPECT_EQ(errorOf([] { Decoder(named("gfx942"), 32); }), "gfx942 has no waves of 32 lanes");
}

TEST(Decoder, TellsLiteralsFromInlineConstants) {
  const auto source = [](std::string_view text) { return constantOf(decodeText("gfx942", text).operands[1]); };
  const auto inlineFloat = [](double value) { return std::pair(Kind::InlineFloat, std::bit_cast<int64_t>(value)); };
  EXPECT_EQ(source("v_mov_b32 v0, -16"), std::pair(Kind::InlineInteger, -16L));
  EXPECT_EQ(source("v_mov_b32 v0, lit(-16)"), std::pair(Kind::Literal, 0xfffffff0L));
  EXPECT_EQ(source("v_mov_b32 v0, -4.0"), inlineFloat(-4.0));
  EXPECT_EQ(source("v_mov_b32 v0, lit(1.0)"), std::pair(Kind::Literal, 0x3f800000L));
  EXPECT_EQ(source("v_add_f16 v0, 0.5, v1"), inlineFloat(0.5));
  EXPECT_EQ(source("v_add_u16 v0, 0.5, v1"), inlineFloat(0.5));
  EXPECT_EQ(source("v_cvt_f32_f64 v0, 1.5"), std::pair(Kind::Literal, 0x3ff80000L));
  EXPECT_EQ(source("s_mov_b64 s[0:1], 0x80000000"), std::pair(Kind::Literal, 0x80000000L));
  // v_add_f16 with a literal whose low half is that of 1.0.
  EXPECT_EQ(constantOf(decodeWords("gfx942", {0x3e0002ff, 0x12343c00}).operands[1]),
            std::pair(Kind::Literal, 0x12343c00L));
  EXPECT_EQ(constantOf(decodeText("gfx1250", "s_mov_b64 s[0:1], 0x123456789a").operands[1]),
            std::pair(Kind::Literal64, 0x123456789aL));
}

TEST(Decoder, TheConstantOfFmamkIsNoSourceCode) {
  for (const uint32_t constant : {0x80, 0xf2, 0xff}) {
    const Instruction instruction = decodeWords("gfx908", {0x4840c140, constant});
    EXPECT_EQ(instruction.text, fmt::format("v_madmk_f16 v32, v64, {:#x}, v96", constant));
    EXPECT_EQ(constantOf(instruction.operands[2]), std::pair(Kind::Literal, int64_t{constant}));
  }
}

TEST(Decoder, ReadsSourceModifiers) {
  const Instruction fma = decodeText("gfx1100", "v_fma_f32 v0, -|v1|, neg(2.0), |-1.0| clamp div:2");
  const auto signs = [&](unsigned i) { return std::pair(fma.operands[i].neg, fma.operands[i].abs); };
  EXPECT_EQ(signs(1), std::pair(true, true));
  EXPECT_EQ(signs(2), std::pair(true, false));
  EXPECT_EQ(signs(3), std::pair(false, true));
  EXPECT_EQ(std::bit_cast<double>(fma.operands[3].value), -1.0);
  EXPECT_EQ(modifierOf(fma, "div").value, 2);

  const Instruction sdwa = decodeText("gfx90a", "v_add_u32_sdwa v0, sext(v1), v2 src0_sel:BYTE_2");
  EXPECT_EQ(sdwa.mnemonic, "v_add_u32");
  EXPECT_TRUE(sdwa.operands[1].sext);
  EXPECT_EQ(modifierOf(sdwa, "src0_sel").word, "BYTE_2");

  const Instruction select = decodeText("gfx1201", "v_cndmask_b32_dpp v0, v1, -|v2|, vcc_lo row_shl:1");
  ASSERT_EQ(select.operands.size(), 4);
  EXPECT_TRUE(select.operands[2].abs);
  EXPECT_FALSE(select.operands[3].abs);
}

TEST(Decoder, PacksLists) {
  const auto value = [](std::string_view text, std::string_view name) {
    return modifierOf(decodeText("gfx1030", text), name).value;
  };
  EXPECT_EQ(value("v_pk_fma_f16 v0, v1, v2, v3 op_sel:[0,1,1]", "op_sel"), 0b110);
  EXPECT_EQ(value("v_mov_b32 v0, v1 quad_perm:[1,0,3,2]", "quad_perm"), 0b10'11'00'01);
  EXPECT_EQ(value("v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0]", "dpp8"), 001234567);
  EXPECT_EQ(value("ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)", "offset"), 0x041f);
  EXPECT_EQ(value("global_load_dword v0, v[2:3], off offset:-8", "offset"), -8);
  EXPECT_EQ(value("tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_FMT_32_FLOAT]", "format"), 22);
}

TEST(Decoder, SymbolicOperandsBecomeTheirFields) {
  const auto field = [](std::string_view name, std::string_view text, size_t index) {
    const Instruction instruction = decodeText(name, text);
    EXPECT_EQ(instruction.operands.at(index).kind, Kind::Immediate) << text;
    return instruction.operands[index].value;
  };
  EXPECT_EQ(field("gfx942", "s_waitcnt vmcnt(1) lgkmcnt(0)", 0), 0x71);
  EXPECT_EQ(field("gfx942", "back: s_branch back", 0), 0xffff);
  EXPECT_EQ(field("gfx942", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)", 1), 1 | 4 << 6 | 1 << 11);
  EXPECT_EQ(field("gfx942", "s_movk_i32 s0, -2", 1), 0xfffe);
  EXPECT_EQ(field("gfx942", "s_load_dword s0, s[2:3], -4", 2), -4);
  EXPECT_EQ(field("gfx942", "s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)", 1), 9);
  EXPECT_EQ(field("gfx1100", "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT)", 0), 0x11);
  EXPECT_EQ(field("gfx1100", "s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)", 1), 0x83);
  EXPECT_EQ(constantOf(decodeText("gfx942", "s_setreg_imm32_b32 hwreg(HW_REG_MODE), 3").operands[1]),
            std::pair(Kind::Literal, 3L));
}

TEST(Decoder, KeepsHalvesOfRegisters) {
  for (const std::string_view name : {"gfx1100", "gfx1201", "gfx1250"}) {
    const Instruction add = decodeText(name, "v_add_f16 v3.h, v1.l, v2.h");
    EXPECT_EQ(add.operands[0].index, 3);
    EXPECT_EQ(add.operands[0].half, Operand::Half::High);
    EXPECT_EQ(add.operands[1].half, Operand::Half::Low);
  }
}

TEST(Decoder, SplitsPairsThatShareALiteral) {
  const Instruction pair = decodeText("gfx1100", "v_dual_mov_b32 v0, 0x1234 :: v_dual_fmaak_f32 v1, v2, v3, 0x1234");
  EXPECT_EQ(pair.operands.size(), 2);
  ASSERT_TRUE(pair.partner);
  EXPECT_EQ(pair.partner->mnemonic, "v_dual_fmaak_f32");
  EXPECT_EQ(constantOf(pair.partner->operands[3]), std::pair(Kind::Literal, 0x1234L));
}

TEST(Decoder, SpreadsAddressListsAndKnowsA16IsNoRegister) {
  const Instruction load = decodeText("gfx1201", "image_load v0, [v4, v9], s[8:15] dmask:1 dim:SQ_RSRC_IMG_3D a16");
  ASSERT_EQ(load.operands.size(), 4);
  EXPECT_EQ(load.operands[2].index, 9);
  EXPECT_EQ(modifierOf(load, "a16").value, 1);
}

TEST(Decoder, AppliesHighVgprBits) {
  const Instruction fma = decodeText("gfx1250", "v_fma_f64 v[0:1], v[2:3], -v[4:5], v[6:7]", 32, 0b01'11'10'00);
  EXPECT_EQ(registersOf(fma.operands[0]), std::tuple(Kind::Vgpr, 256, 2));
  EXPECT_EQ(fma.operands[1].index, 2);
  EXPECT_EQ(fma.operands[2].index, 516);
  EXPECT_EQ(fma.operands[3].index, 774);
}

TEST(Decoder, AcceptsUnusedFieldsAsOtherAssemblersLeaveThem) {
  EXPECT_EQ(decodeWords("gfx1030", {0xd4f10000, 0x0002230f}).text, "v_cmpx_lt_u64_e64 v[15:16], v[17:18]");
  EXPECT_EQ(decodeWords("gfx1250", {0xcc350000, 0x00020501, 0xcc88007c, 0x1a021108}).mnemonic,
            "v_wmma_scale_f32_32x16x128_f4");
  const Instruction product = decodeWords("gfx1250", {0xcc350000, 0x00020501, 0xcc330000, 0x04a23108});
  EXPECT_EQ(product.text, "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v1, v2");
  EXPECT_EQ(decodeWords("gfx1250", {0xd0310000, 0, 0x7c7c0400}).text, "tensor_load_to_lds s[0:3], s[4:11]");
}

TEST(Decoder, RefusesInvalidWords) {
  const std::vector<std::pair<std::string_view, std::vector<uint32_t>>> cases{
      {"gfx942", {0xffffffff, 0}},
      {"gfx950", {0x04c638f9, 0x4716ee72}},                          // A reserved SDWA selector.
      {"gfx950", {0xd3ae0220, 0x0602d0d0}},                          // A constant as a matrix.
      {"gfx1250", {0xcc331000, 0}},                                  // An SGPR as a matrix.
      {"gfx1250", {0xcc350000, 0x0402c140, 0xcc330020, 0x0602c0ff}}, // A literal as a scaled matrix.
      {"gfx908", {0xd1d70020, 0x0602c0ff, 0x3800}},                  // A literal in VOP3 before gfx10.
      {"gfx908", {0xe0500000, 0xff000000, 0x3800}},                  // A literal as a buffer offset.
      {"gfx1201", {0xbea04eff, 1}},                                  // A literal as a barrier.
      {"gfx942", {0xbe810100}},                                      // An odd pair of SGPRs.
  };
  for (const auto& [name, words] : cases)
    EXPECT_TRUE(errorOf([&] { decodeWords(name, words); }).contains("are no instruction of")) << std::hex << words[0];
  EXPECT_EQ(errorOf([] { decodeWords("gfx942", {0xffffffff, 1}); }),
            "the words at 0x100 (ffffffff 00000001) are no instruction of gfx942");
}

TEST(Decoder, RefusesCodeThatIsCutShort) {
  EXPECT_EQ(errorOf([] { decodeWords("gfx942", {0x7e0002ff}); }),
            "the code ends inside the instruction at 0x100 (7e0002ff)");
  EXPECT_EQ(errorOf([] { decodeWords("gfx942", {}); }), "there is no code at 0x100");
}

TEST(Decoder, ThreadsDecodeSideBySide) {
  std::vector<std::jthread> threads;
  for (const std::string_view name : {"gfx1031", "gfx1031", "gfx1102", "gfx1152"})
    threads.emplace_back([name] {
      for (int i = 0; i < 200; ++i)
        EXPECT_EQ(decodeWords(name, {0x7e000280}).text, "v_mov_b32_e32 v0, 0");
    });
}

TEST(Assembler, NamesTheLineOfAMistake) {
  const auto error = [](std::string_view text) { return errorOf([&] { assemble(text, named("gfx1100"), 32); }); };
  EXPECT_EQ(error("s_nop 0\nv_foo v0"), "cannot assemble for gfx1100: line 2: invalid instruction in 'v_foo v0'");
  EXPECT_TRUE(error("v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], 0").contains("not supported on this GPU"));
  EXPECT_TRUE(error("s_branch nowhere").contains("undefined label 'nowhere'"));
  EXPECT_TRUE(error("s_mov_b32 s0, outside@abs32@lo").contains("only a linker could resolve"));
}

struct Family {
  std::string_view name;
  size_t mnemonics;
};

class Catalog : public testing::TestWithParam<Family> {};

/// Most mutants are invalid, and none may crash. The valid ones also search for mnemonics that the sweep has missed.
TEST_P(Catalog, HoldsEveryMnemonicThatMutantsOfItsSamplesDecodeTo) {
  const target::Target& target = named(GetParam().name);
  const std::vector<CatalogEntry> catalog = catalogOf(target);
  EXPECT_GE(catalog.size(), GetParam().mnemonics);

  Decoder decoder(target, target.defaultWaveSize());
  std::mt19937 random(1);
  for (const CatalogEntry& entry : catalog) {
    for (int round = 0; round < 30; ++round) {
      Words words = entry.sample.words;
      for (int flips = round / 3; flips >= 0; --flips)
        words[random() % (entry.sample.size / 4 + 1)] ^= 1U << random() % 32;
      if (const auto mutant = decoder.tryDecode(bytesOf(words), 0))
        ASSERT_TRUE(std::ranges::binary_search(catalog, mutant->mnemonic, {}, &CatalogEntry::mnemonic)) << mutant->text;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Families, Catalog,
                         testing::Values(Family{"gfx908", 1214}, Family{"gfx90a", 1135}, Family{"gfx942", 1151},
                                         Family{"gfx950", 1248}, Family{"gfx1030", 1137}, Family{"gfx1100", 1151},
                                         Family{"gfx1201", 1266}, Family{"gfx1250", 1332}),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(Purpose, SetsGraphicsAndRayTracingApart) {
  const auto purpose = [](std::string_view text) { return purposeOf(decodeText("gfx1100", text)); };
  EXPECT_EQ(purpose("exp mrt0 v0, v1, off, off done"), Purpose::Graphics);
  EXPECT_EQ(purpose("lds_param_load v0, attr1.y"), Purpose::Graphics);
  EXPECT_EQ(purpose("image_bvh_intersect_ray v[0:3], v[4:14], s[0:3]"), Purpose::RayTracing);
  EXPECT_EQ(purpose("image_sample v0, v1, s[0:7], s[8:11] dmask:1 dim:1D"), Purpose::Compute);
}

} // namespace
} // namespace drywave::isa

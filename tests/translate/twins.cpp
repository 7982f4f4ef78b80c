#include "translate/twins.h"

#include "rewrite/translate/translate.h"
#include "support/braces.h"
#include "support/machines.h"

#include <bit>
#include <cmath>

namespace drywave::test {
namespace {

// Each lane has a row of 256 dwords, from which it loads register N at N and to which it stores them again.
constexpr unsigned row = 256, firstVaried = 32, endOfVaried = 164, firstAccVgpr = 192, endOfAll = 208,
                   bufferDwords = 1024;

/// Moves the registers from `first` to `end`, which may include a0 to a15 as if they came at `firstAccVgpr`.
std::string moves(bool loads, unsigned first, unsigned end) {
  std::string text;
  for (unsigned at = first; at < end; at += 4) {
    const unsigned number = at % firstAccVgpr;
    const std::string registers = fmt::format("{}[{}:{}]", at < firstAccVgpr ? 'v' : 'a', number, number + 3);
    text += loads ? fmt::format("global_load_dwordx4 {}, v4, s[4:5] offset:{}\n", registers, 4 * at)
                  : fmt::format("global_store_dwordx4 v4, {}, s[4:5] offset:{}\n", registers, 4 * at);
  }
  return text;
}

/// The same around a snippet for the registers that the rest of the kernel does not use.
std::pair<std::string, std::string> crowd() {
  std::pair<std::string, std::string> texts{"v_mov_b32 v5, 0\n", ""};
  for (unsigned number = 6; number < 256; ++number) {
    const auto keep = [&](char file) {
      texts.first += fmt::format("{0}_mov_b32 {0}{1}, {1} * 77\n", file, number);
      texts.second += fmt::format("v_lshl_add_u32 v5, v5, 1, {}{}\nv_alignbit_b32 v5, v5, v5, 1\n", file, number);
    };
    if (number < firstVaried || number >= endOfVaried)
      keep('v');
    if (number >= 14 && number < 102)
      keep('s');
  }
  texts.second += "global_store_dword v4, v5, s[4:5]\n";
  return texts;
}

std::string kernelOf(size_t number, const std::string& snippet, const TwinOptions& options) {
  const bool isCdna = options.from.starts_with("gfx9"), usesLds = snippet.contains("ds_") || snippet.contains("lds");
  const uint32_t window = options.ldsBytes - 4096;
  std::string before = moves(true, firstVaried, endOfVaried), after = moves(false, firstVaried, endOfVaried);
  if (isCdna) {
    before += moves(true, firstAccVgpr, endOfAll);
    after += moves(false, firstAccVgpr, endOfAll);
  }
  before += "s_waitcnt 0\n";
  for (unsigned quarter = 0; usesLds && quarter < 4; ++quarter) {
    before +=
        fmt::format("ds_write_b128 v2, v[{}:{}] offset:{}\n", 112 + 4 * quarter, 115 + 4 * quarter, 1024 * quarter);
    after += fmt::format("ds_read_b128 v[32:35], v2 offset:{}\ns_waitcnt 0\n"
                         "global_store_dwordx4 v4, v[32:35], s[4:5] offset:{}\n",
                         1024 * quarter, 4 * endOfVaried + 16 * quarter);
  }
  const auto [fill, sum] = options.crowded ? crowd() : std::pair<std::string, std::string>{};
  return fmt::format(R"(
    .text
    .globl k{0}
    .p2align 8
    .type k{0},@function
    k{0}:
      s_load_dwordx4 s[4:7], s[0:1], 0
      s_load_dwordx2 s[8:9], s[0:1], 16
      s_movk_i32 s10, 4096
      s_mov_b32 s11, 0x20000
      s_mov_b32 m0, {1}
      v_lshlrev_b32 v1, 4, v0
      v_add_u32 v2, {1}, v1
      v_lshlrev_b32 v4, 10, v0
      s_waitcnt 0
      {2}
      v_and_b32 v3, 0x3f0, v160
      v_add_u32 v3, {1}, v3
      v_readlane_b32 s12, v64, 3
      v_readlane_b32 s13, v96, 5
      {3}
      s_mov_b64 vcc, s[12:13]
      s_bitcmp1_b32 s12, 0
      s_mov_b64 exec, s[6:7]
      s_waitcnt 0
      {4}
      s_waitcnt 0
      s_mov_b64 s[6:7], exec
      s_mov_b64 exec, -1
      s_cselect_b32 s0, 1, 0
      s_getreg_b32 s1, hwreg(HW_REG_MODE)
      {5}
      v_writelane_b32 v163, s0, 0
      v_writelane_b32 v163, s1, 1
      v_writelane_b32 v163, s6, 2
      v_writelane_b32 v163, s7, 3
      v_writelane_b32 v163, s12, 4
      v_writelane_b32 v163, vcc_lo, 5
      v_writelane_b32 v163, vcc_hi, 6
      v_writelane_b32 v163, m0, 7
      {6}
      s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel k{0}
      .amdhsa_kernarg_size 24
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_group_segment_fixed_size {7}
      .amdhsa_next_free_sgpr 102
      {8}
      {9}
    .end_amdhsa_kernel
    )",
                     number, window, before, fill, snippet, sum, after, options.ldsBytes,
                     isCdna ? ".amdhsa_next_free_vgpr 272\n.amdhsa_accum_offset 256"
                            : ".amdhsa_next_free_vgpr 168\n.amdhsa_wavefront_size32 0",
                     options.directives);
}

uint32_t anything(unsigned index, unsigned round) {
  constexpr uint32_t specials[] = {0,          0x80000000, 0x7f800000, 0xff800000, 0x7fc00000, 0xffc12345, 0x00000001,
                                   0x807fffff, 0x7f7fffff, 0x7c00fc00, 0x7e008001, 0x7f80ff7f, 0x43e80000, 0x43e80001,
                                   0x43780000, 0x47700000, 0x477ff000, 0x3f808000, 0x3f818000, 0x7bff0400, 0x7f7f7f80};
  const uint32_t bits = noise(index, round), choice = noise(index, round + 100);
  const uint32_t nearOne = (bits & 0x807f'ffff) | (108 + choice / 8 % 38) << 23;
  switch (choice % 8) {
  case 0:
    return specials[bits % std::size(specials)];
  case 1:
  case 2:
    return bits;
  case 3:
    return nearOne & 0xfff8'0000; // Often a tie.
  case 4:
    return (bits & 0x81ff'81ff) | 0x3e00'3e00;
  case 5:
    return (bits & 0x807f'ffff) | (124 + choice / 8 % 6) << 23;
  default:
    return nearOne;
  }
}

/// v160 and v161 hold scales.
uint32_t factor(unsigned index, unsigned round) {
  const uint32_t bits = noise(index, round), rare = noise(index, round + 100) % 700;
  if (index % row == 160 || index % row == 161)
    return (0x7d7d'7d7d + (bits & 0x0303'0303)) | (round == 1 && rare < 8 ? 0xff : 0);
  if (round == 1 && rare < 2)
    return rare == 0 ? 0x007f'0000 : 0x8000'0000;
  // No byte is 0x80, which is a NaN on gfx942, and no f16 is a denormal, which gfx90a flushes.
  return round == 2 ? (bits & 0xbfbf'bfbf) | 0x0501'0501 : (bits & 0x8787'8787) | 0x3838'3838;
}

std::vector<uint32_t> run(TestDevice& gpu, size_t number, const std::vector<uint32_t>& input, uint64_t exec) {
  uint32_t* data = gpu.upload(input);
  const std::array<uint64_t, 3> arguments{reinterpret_cast<uint64_t>(data), exec,
                                          reinterpret_cast<uint64_t>(data + 64 * row)};
  device::Launch launch{.module = gpu.module,
                        .kernel = gpu.module->code().findKernel(fmt::format("k{}", number)),
                        .grid = {1},
                        .block = {64}};
  launch.setArgument(0, {reinterpret_cast<const uint8_t*>(arguments.data()), sizeof arguments});
  gpu.device.run(launch);
  std::vector<uint32_t> output(data, data + input.size());
  gpu.device.memory().free(data);
  return output;
}

testing::AssertionResult agree(const std::vector<uint32_t>& input, const std::vector<uint32_t>& expected,
                               const std::vector<uint32_t>& actual, bool sums) {
  float largest = 0;
  for (size_t at = 0; at < input.size(); ++at)
    if (const float sum = std::abs(std::bit_cast<float>(expected[at])); expected[at] != input[at] && at % row != 163)
      largest = std::isfinite(sum) && at % row >= firstVaried ? std::max(largest, sum) : largest;
  for (size_t at = 0; at < input.size(); ++at) {
    const unsigned number = at % row, lane = at / row;
    const bool isSum = sums && ((number >= 32 && number < 64) || number >= firstAccVgpr);
    if (expected[at] == actual[at] ||
        (isSum && std::abs(std::bit_cast<float>(expected[at]) - std::bit_cast<float>(actual[at])) <= largest * 2e-6F))
      continue;
    const auto given = [&](unsigned source) { return input[lane % 64 * row + source]; };
    return testing::AssertionFailure() << fmt::format(
               "row {} has {:#x} at {}, not {:#x}; it began with v32 {:#x}, v64 {:#x}, v96 {:#x}, v128 {:#x}", lane,
               actual[at], number, expected[at], given(32), given(64), given(96), given(128));
  }
  return testing::AssertionSuccess();
}

} // namespace

void expectTwinsAgree(const std::vector<std::string>& snippets, const TwinOptions& options) {
  std::string source;
  for (size_t number = 0; number < snippets.size(); ++number)
    source += kernelOf(number, snippets[number], options);
  TestDevice original(options.from), twin(options.to);
  original.compile("twins.s", source, {"-mwavefrontsize64"});
  loadTranslation(twin, *original.module, 0, 2);

  constexpr std::array masks{~0ULL, 0ULL + someLanes, 0ULL + ~someLanes, ~0ULL, 0ULL};
  std::array<std::vector<uint32_t>, masks.size()> inputs;
  for (unsigned round = 0; round < masks.size(); ++round)
    for (unsigned index = 0; index < 64 * row + bufferDwords; ++index)
      inputs[round].push_back(options.data == Data::Anything ? anything(index, round) : factor(index, round));
  for (size_t number = 0; number < snippets.size(); ++number) {
    const bool sums = options.data == Data::Factors && snippets[number].contains("_f32_");
    testing::AssertionResult result = testing::AssertionSuccess();
    for (unsigned round = 0; round < masks.size() && result; ++round) {
      const std::vector<uint32_t>& input = inputs[round];
      result = agree(input, run(original, number, input, masks[round]), run(twin, number, input, masks[round]), sums);
      EXPECT_TRUE(result) << snippets[number] << ", in round " << round;
    }
  }
}

std::vector<std::string> spelled(std::initializer_list<std::string_view> patterns) {
  std::vector<std::string> all;
  for (const std::string_view pattern : patterns)
    std::ranges::move(expandBraces(pattern), std::back_inserter(all));
  return all;
}

void loadTranslation(TestDevice& gpu, const device::Module& original, uint32_t dynamicLdsBytes, uint32_t slots) {
  const auto bytes = std::make_shared<const Bytes>(
      rewrite::translate(original.code(), target::TargetId{gpu.device.target().target}, {dynamicLdsBytes, slots}));
  gpu.module = std::make_shared<device::Module>(gpu.device, object::CodeObject(*bytes, bytes));
}

} // namespace drywave::test

// Runs snippets of assembly as they are and translated, from the same registers, and compares all that they leave.
//
// A snippet finds varied bits in v32 to v163 and a0 to a15, and these:
//
//     v0  the lane      v1  16 times the lane      v2  an address in LDS for each lane, 16 bytes apart
//     v3  scattered addresses in LDS, with repeats, that are multiples of 16
//     s[8:11]  a raw buffer of 4,096 bytes      s12, s13  varied bits      m0  where the same 4,096 bytes of LDS start
#pragma once

#include "support/test_device.h"

#include <string>
#include <vector>

namespace drywave::test {

enum class Data : uint8_t {
  Anything, ///< With the special numbers of every format. The results must have the same bits.
  Factors,  ///< Mostly modest numbers in every format. A sum in v32 to v63 or a0 to a15 may be rounded differently.
};

struct TwinOptions {
  std::string from = "gfx950", to = "gfx942";
  Data data = Data::Anything;
  uint32_t ldsBytes = 8192;
  std::string directives; ///< For every kernel's descriptor.
  bool crowded = false;   ///< Every SGPR and VGPR is live.
};

void expectTwinsAgree(const std::vector<std::string>& snippets, const TwinOptions& options = {});

/// The patterns' expansions, as `expandBraces` makes them.
std::vector<std::string> spelled(std::initializer_list<std::string_view> patterns);

/// Gives `gpu` the translation of a module.
void loadTranslation(TestDevice& gpu, const device::Module& original, uint32_t dynamicLdsBytes = 0, uint32_t slots = 0);

} // namespace drywave::test

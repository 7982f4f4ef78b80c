#include "isa/catalog.h"

#include "isa/decoder.h"
#include "isa/fillers.h"

#include <algorithm>
#include <map>

namespace drywave::isa {
namespace {

using target::Generation;

/// Where an operand selects what the instruction does, the sample gets a choice that kernels make.
struct UsualOperand {
  std::string_view mnemonicPrefix;
  Field field;
  uint32_t value;
  Generation since = Generation::Gfx9;
};

constexpr std::array usualOperands = std::to_array<UsualOperand>({
    {"s_sendmsg_rtn", {0, 8}, 0x83},    // The real-time clock.
    {"s_sendmsg", {0, 16}, 1},          // An interrupt.
    {"s_barrier_signal", {0, 8}, 0xc1}, // The workgroup's barrier, -1.
    {"s_barrier_wait", {0, 16}, 0xffff},
    {"image_atomic_cmpswap", {22, 4}, 3, Generation::Gfx12}, // Two registers of data.
    {"image_atomic_cmpswap", {8, 4}, 3},
    {"image_atomic_fcmpswap", {8, 4}, 3},
});

class Sweep {
public:
  explicit Sweep(const target::Target& target) : target_(target), decoder_(target, target.defaultWaveSize()) {}

  std::vector<CatalogEntry> run() {
    for (const Format& format : formatsOf(target_.generation))
      sweep(format);
    for (const Instruction& prefix : scalePrefixes_)
      for (const Instruction& product : matrixProducts_)
        addScaledProduct(prefix, product);

    std::vector<CatalogEntry> entries;
    entries.reserve(samples_.size());
    for (const auto& [mnemonic, sample] : samples_)
      entries.push_back({mnemonic, purposeOf(sample), withUsualOperand(sample)});
    return entries;
  }

private:
  void sweep(const Format& format) {
    const std::vector<Filler> fillers = fillersOf(format, target_.generation);
    for (uint32_t extension = 0; extension <= format.opcodeExtension.mask(); ++extension) {
      for (uint32_t opcode = 0; opcode <= format.opcode.mask(); ++opcode) {
        Words words{format.match};
        format.opcode.write(words, opcode);
        format.opcodeExtension.write(words, extension);
        if (findFormat(target_.generation, words[0]) == &format)
          addFirstThatDecodes(words, fillers);
      }
    }
  }

  bool addFirstThatDecodes(Words words, std::span<const Filler> fillers) {
    if (fillers.empty())
      return add(words);
    return std::ranges::any_of(fillers[0].values, [&](uint32_t value) {
      fillers[0].field.write(words, value);
      return addFirstThatDecodes(words, fillers.subspan(1));
    });
  }

  /// A scaled matrix product is encoded as the instruction that loads the scales, followed by the plain product.
  void addScaledProduct(const Instruction& prefix, const Instruction& product) {
    constexpr uint32_t opcodeBits = 0xffff0000, twoSources = 0x3ffff;
    const uint32_t usesScales = target_.generation == Generation::Gfx9 ? 1 << 11 : 0;
    add({prefix.words[0] & opcodeBits, prefix.words[1] & twoSources, product.words[0] | usesScales, product.words[1]});
  }

  Instruction withUsualOperand(const Instruction& sample) {
    for (const UsualOperand& usual : usualOperands) {
      if (sample.mnemonic.starts_with(usual.mnemonicPrefix) && target_.generation >= usual.since) {
        Words words = sample.words;
        usual.field.write(words, usual.value);
        return decoder_.decode(bytesOf(words), 0);
      }
    }
    return sample;
  }

  bool add(const Words& words) {
    const auto sample = decoder_.tryDecode(bytesOf(words), 0);
    if (!sample)
      return false;
    if (sample->partner)
      samples_.try_emplace(sample->partner->mnemonic, *sample);
    if (samples_.try_emplace(sample->mnemonic, *sample).second && sample->size == 8) {
      if (isScalePrefix(target_.generation, words[0]))
        scalePrefixes_.push_back(*sample);
      else if (sample->mnemonic.ends_with("f4"))
        matrixProducts_.push_back(*sample);
    }
    return true;
  }

  const target::Target& target_;
  Decoder decoder_;
  std::map<std::string_view, Instruction> samples_;
  std::vector<Instruction> scalePrefixes_, matrixProducts_;
};

} // namespace

std::vector<CatalogEntry> catalogOf(const target::Target& target) { return Sweep(target).run(); }

Purpose purposeOf(const Instruction& instruction) {
  const std::string_view mnemonic = instruction.mnemonic;
  if (mnemonic.contains("_bvh"))
    return Purpose::RayTracing;
  // Pixel shaders interpolate, export and order themselves; geometry shaders have their own counters.
  const bool graphics = instruction.encoding == Encoding::Export || instruction.encoding == Encoding::Interpolation ||
                        mnemonic.starts_with("v_interp_") || mnemonic == "s_wait_event" ||
                        mnemonic == "s_endpgm_ordered_ps_done" || mnemonic.contains("_gs_reg_");
  return graphics ? Purpose::Graphics : Purpose::Compute;
}

} // namespace drywave::isa

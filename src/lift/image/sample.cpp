// Sampling reads the texels around a point and blends them.
//
// A coordinate becomes a fixed-point number of texels with eight fraction bits. Its whole part names the first of two
// *taps* along that axis, and its fraction is the weight of the second. Point sampling is the case of weight zero, so
// one formula serves every filter. Each tap then wraps by the sampler's clamp mode, and may land on the border colour.
//
// Images have one level, so the level of detail could only choose between the filters for minifying and magnifying.
// Samplers in which these differ are refused, and then biases, gradients and clamps have no effect.
#include "ir/elements.h"
#include "lift/image/address.h"
#include "lift/image/image.h"
#include "lift/memory/access.h"

#include <bit>

namespace drywave::lift::image {
namespace {

/// What a mnemonic's suffixes say about its address.
struct SampleForm {
  bool gathers = false;
  bool offsets = false, bias = false, compares = false, gradients = false, narrowGradients = false;
};

struct Sampler {
  Dwords words;

  U32 clampMode(unsigned axis) const { return field(words[0], 3 * axis, 3); }
  U32 comparison() const { return field(words[0], 12, 3); }
  Bool unnormalised() const { return bit(words[0], 15); }
  Bool truncates() const { return bit(words[0], 27); }
  Bool joinsCubeFaces() const { return !bit(words[0], 28); }
  U32 borderColour() const { return words[3] >> 30; }
  Bool blends(unsigned axis) const {
    const U32 depthFilter = field(words[2], 24, 2);
    return axis < 2 ? bit(words[2], 20) : (depthFilter == 2) | ((depthFilter == 0) & bit(words[2], 20));
  }

  void requirePlain(Lifter& lifter, Bool used) const {
    const auto refuse = [&](Bool condition, std::string_view what) {
      lifter.stopIf(used & condition, unsupported("samplers with {} are not implemented", what));
    };
    refuse(bit(words[2], 20) ^ bit(words[2], 22), "different filters for minifying and magnifying");
    refuse((field(words[0], 9, 3) != 0) & (bit(words[2], 21) | bit(words[2], 23)), "anisotropic filters");
    refuse(field(words[0], 29, 2) != 0, "minimum or maximum filters");
    const bool hasGammaSwitch = lifter.target().generation != target::Generation::Gfx9;
    refuse(bit(words[0], 19) | bit(words[0], 20) | (bit(words[0], 31) & hasGammaSwitch),
           "motion compensation or gamma overrides");
    refuse(borderColour() == 3, "a table of border colours");
    refuse(((clampMode(0) >> 1) == 2) | ((clampMode(1) >> 1) == 2) | ((clampMode(2) >> 1) == 2),
           "half-border clamping");
  }
};

struct Axis {
  std::array<U32, 2> taps; ///< All ones on the border.
  U32 weight;              ///< Of the second tap, in 256ths.
};

class Sampling {
public:
  Sampling(Lifter& lifter, const SampleForm& form)
      : lifter_(lifter), form_(form), image_(lifter, lifter.operand(lifter.operandCount() - 2)),
        sampler_{lifter.readDwords(lifter.operand(lifter.operandCount() - 1))},
        address_(lifter, lifter.operandCount() - 3, image_), access_(memory::loadAccess(lifter, ir::Space::Global, 4)) {
    if (sampler_.words.size() != 4)
      throw invalidInput("a sampler takes four registers");
    access_.counter = ir::Counter::Sample;
    requireSupported();

    const U32 offsets = form.offsets ? address_.takeWord() : lifter.constant(0);
    if (form.bias)
      address_.takeWord();
    if (form.compares)
      reference_ = as<F32>(address_.takeWord());
    if (form.gradients)
      address_.skipGradients(form.narrowGradients);
    for (unsigned axis = 0; axis < axes_.size(); ++axis)
      axes_[axis] = place(axis, field(as<I32>(offsets), 8 * axis, 6));
    layer_ = readLayer();
  }

  /// The blend of each of the results that the mask chooses.
  Dwords filter(unsigned mask) {
    Dwords selectors;
    for (unsigned result = 0; result < 4; ++result)
      if ((mask >> result & 1) != 0)
        selectors.push_back(image_.swizzle[result]);
    Dwords results = blend(address_.maxAxes(), {}, lifter_.exec(), selectors);
    for (U32& result : results)
      result = select(givesIntegers(), result, flush(as<F32>(result)).bits());
    return results;
  }

  /// One result of each of the four taps, anticlockwise from the lower left.
  Dwords gather(unsigned mask) {
    if (!std::has_single_bit(mask))
      throw invalidInput("a gather needs a dmask with one bit");
    lifter_.stopIf(used() & (address_.axes() != 2), invalidInput("a gather needs an image of two dimensions"));
    Dwords results;
    for (const Corner& corner : {Corner{0, 1}, Corner{1, 1}, Corner{1, 0}, Corner{0, 0}})
      results.push_back(fetch(corner, lifter_.exec(), {image_.swizzle[std::countr_zero(mask)]})[0]);
    return results;
  }

  const TexelFormat& format() const { return image_.format; }

private:
  /// Which tap to take along each axis.
  using Corner = std::array<unsigned, 3>;

  Bool used() const { return image_.bound & !lifter_.exec().empty(); }
  Bool isCube() const { return is(address_.kind(), Kind::Cube); }
  Bool givesIntegers() const { return image_.format.isInteger(); }
  Bool hasTwoTaps(unsigned axis) const { return sampler_.blends(axis) | form_.gathers; }

  void requireSupported() const {
    image_.requirePlainLayout(lifter_);
    sampler_.requirePlain(lifter_, used());
    lifter_.stopIf(used() & isCube() & sampler_.joinsCubeFaces() & hasTwoTaps(0),
                   unsupported("filtering across the faces of a cube is not implemented"));
    const Bool blends = (sampler_.blends(0) | (sampler_.blends(2) & (address_.axes() == 3))) & !form_.gathers;
    lifter_.stopIf(used() & givesIntegers() & (blends | form_.compares),
                   unsupported("blending or comparing the texels of an integer format is not implemented"));
  }

  F32 asFloat(U32 value) const { return address_.isNarrow() ? convert<F32>(as<F16>(value)) : as<F32>(value); }

  Axis place(unsigned axis, I32 offset) const {
    const U32 size = std::array{image_.width, image_.height, image_.depth}[axis];
    const Bool unnormalised = sampler_.unnormalised() | lifter_.flag("unorm");
    // A face of a cube spans the coordinates from 1 to 2.
    const F32 given = asFloat(address_.coordinate(axis)) - select<F32>(isCube(), 1.0, 0.0);
    const F32 scaled = select(unnormalised, given, given * convert<F32>(size)) * 256.0;
    const Bool twoTaps = hasTwoTaps(axis);
    // The centre of a texel lies half a texel in.
    const I32 fixed = toI32(
        select(twoTaps, roundEven(scaled) - 128.0, select(sampler_.truncates(), floor(scaled), roundEven(scaled))));

    constexpr unsigned clampToEdge = 2;
    const U32 mode = select(isCube() & sampler_.joinsCubeFaces(), clampToEdge, sampler_.clampMode(axis));
    const Bool exists = axis < address_.axes();
    const auto tap = [&](int which) { return select(exists, wrapped((fixed >> 8) + offset + which, size, mode), 0); };
    return {{tap(0), tap(1)}, select(exists & twoTaps, as<U32>(fixed) & 255, 0)};
  }

  U32 readLayer() const {
    const U32 given = toU32(roundEven(asFloat(address_.layer())));
    // The faces of a cube are numbered in groups of eight here, and lie in groups of six.
    return min(select(isCube(), ((given >> 3) * 6) + (given & 7), given), image_.depth - 1);
  }

  /// Blends along the first `axes` axes, at `corner` of the others. A tap of weight zero is not read.
  Dwords blend(unsigned axes, Corner corner, Mask lanes, const Dwords& selectors) {
    if (axes == 0)
      return fetch(corner, lanes, selectors);
    const U32 weight = axes_[axes - 1].weight;
    Dwords results = blend(axes - 1, corner, lanes, selectors);
    corner[axes - 1] = 1;
    const Dwords seconds = blend(axes - 1, corner, lanes.where(weight != 0), selectors);
    const F32 share = convert<F32>(weight) * (1.0 / 256);
    for (size_t i = 0; i < results.size(); ++i) {
      const F32 first = as<F32>(results[i]), second = as<F32>(seconds[i]);
      // Equal texels blend to themselves, whatever the rounding.
      results[i] = select((weight == 0) | (first == second), first, fma(second, share, first * (1.0 - share))).bits();
    }
    return results;
  }

  Dwords fetch(const Corner& corner, Mask lanes, const Dwords& selectors) {
    const Position position{axes_[0].taps[corner[0]], axes_[1].taps[corner[1]], axes_[2].taps[corner[2]] + layer_};
    const Bool inside = image_.contains(position);
    const Quad texel = format().load(access_, lanes.where(inside), image_.addressOf(position));
    const auto channel = [&](U32 selector) {
      return select(inside | (selector < 4), format().read(texel, selector), border(selector));
    };
    Dwords results;
    for (const U32 selector : selectors)
      results.push_back(form_.compares ? select(selector < 4, channel(selector), compare(channel(lifter_.constant(4))))
                                       : channel(selector));
    return results;
  }

  /// Transparent black, opaque black or white.
  U32 border(U32 selector) const {
    // For each of the descriptor's border swizzles, the channel that takes the alpha.
    const U32 alphaChannel = (lifter_.constant(0x230013) >> (image_.borderSwizzle * 4)) & 3;
    const U32 colour = sampler_.borderColour();
    return select(image_.bound & ((colour == 2) | ((colour == 1) & (selector == alphaChannel + 4))), format().one(), 0);
  }

  /// The comparison's three bits accept a reference that is less than, equal to, and greater than the texel.
  U32 compare(U32 texelBits) const {
    const F32 texel = as<F32>(texelBits);
    const F32 reference = select(format().isUnorm(), min(max(reference_, 0.0), 1.0), reference_);
    const U32 outcome =
        select(reference < texel, 1, select(reference == texel, 2, select<U32>(reference > texel, 4, 5)));
    return select<F32>((sampler_.comparison() & outcome) == outcome, 1.0, 0.0).bits();
  }

  Lifter& lifter_;
  SampleForm form_;
  Image image_;
  Sampler sampler_;
  Address address_;
  ir::Access access_;
  F32 reference_;
  std::array<Axis, 3> axes_;
  U32 layer_;
};

void sample(Lifter& lifter, const SampleForm& form) {
  // The texture unit knows nothing of MODE.
  const ir::PlainArithmetic plain(lifter.builder());
  const unsigned mask = channelMask(lifter);
  Sampling sampling(lifter, form);
  sampling.format().writeData(lifter.operand(0), form.gathers ? sampling.gather(mask) : sampling.filter(mask),
                              lifter.flag("d16"));
}

/// Adds the mnemonics with these suffixes for the level of detail, with and without comparison and offsets.
void addVariants(Table& table, SampleForm form, std::initializer_list<std::string_view> levelSuffixes) {
  for (const std::string_view level : levelSuffixes) {
    for (const unsigned variant : {0, 1, 2, 3}) {
      form.compares = (variant & 1) != 0;
      form.offsets = (variant & 2) != 0;
      table.add(
          fmt::format("image_{}{}{}{}{}", form.gathers ? "gather4" : "sample", form.compares ? "_c" : "", level,
                      form.offsets ? "_o" : "", form.narrowGradients ? "_g16" : ""),
          [form](Lifter& lifter) { sample(lifter, form); }, Fidelity::Approximate);
    }
  }
}

} // namespace

void addSampling(Table& table) {
  for (const bool gathers : {false, true}) {
    addVariants(table, {.gathers = gathers}, {"", "_cl", "_l", "_lz"});
    addVariants(table, {.gathers = gathers, .bias = true}, {"_b", "_b_cl"});
  }
  for (const bool narrow : {false, true})
    addVariants(table, {.gradients = true, .narrowGradients = narrow}, {"_d", "_d_cl", "_cd", "_cd_cl"});
}

} // namespace drywave::lift::image

// Matrix products, as chains of those that every CDNA 3 has.
//
// A sum over k can be taken in any order. So while A and B hold the same k in the same place, a product splits into
// smaller ones over parts of each lane's registers. Small floats become f16 on the way, or bf16 if they have a scale.
//
// Two forms of gfx950 hold k in different places. They consist of two *pieces* for each group of lanes:
//
//                    group 0   group 1   group 2   group 3
//     dealt            0 4       1 5       2 6       3 7       8-bit factors of f8f6f4; B of a sparse product
//     consecutive      0 1       2 3       4 5       6 7       smaller factors, scales; a sparse A and its indices
//
// There each lane fetches the consecutive pieces that match its dealt ones.
#include "rewrite/translate/rules.h"
#include "rewrite/translate/small_floats.h"
#include "support/text.h"

namespace drywave::rewrite {
namespace {

using numerics::Element, numerics::encodingOf;

/// Products that each add to the result of the one before.
class Chain {
public:
  explicit Chain(Expansion& x)
      : x_(x), size_(x.mnemonic().contains("_32x32") ? 32 : 16), addend_(x.operandTexts()[3]) {}

  unsigned size() const { return size_; }
  /// The mnemonic in which a lane holds this many elements of B.
  std::string mnemonic(unsigned elements, std::string_view type) const {
    return fmt::format("v_{0}_{1}_{2}x{2}x{3}_{4}", isSparse() ? "smfmac" : "mfma", type == "i8" ? "i32" : "f32", size_,
                       elements * 64 / size_, type);
  }
  bool isSparse() const { return x_.mnemonic().starts_with("v_smfmac"); }

  /// An operand's dwords, or copies if the first link overwrites them. All lanes must be active.
  Values read(unsigned operand) {
    Values dwords = x_.readAll(x_.registers(operand));
    for (Value& dword : dwords)
      if (dword.place.overlaps(x_.registers(0)))
        dword = dword.place.first >= isa::AccVgpr0 ? x_.inVgpr(dword) : x_.compute("v_mov_b32", dword);
    return dwords;
  }

  void add(std::string_view mnemonic, isa::Registers a, isa::Registers b, std::string_view modifiers) {
    x_.emit("{} {}, {}, {}, {}{}", mnemonic, x_.registers(0), a, b, addend_, modifiers);
    addend_ = x_.registers(0).str();
  }

private:
  Expansion& x_;
  unsigned size_;
  std::string addend_;
};

std::string typeOfFactors(const Expansion& x) { return split(x.mnemonic(), '_').back(); }
std::string broadcasts(Expansion& x) { return x.modifiers({"cbsz", "abid", "blgp"}); }

void splitInHalves(Expansion& x) {
  Chain chain(x);
  const std::string type = typeOfFactors(x), mnemonic = chain.mnemonic(type == "i8" ? 8 : 4, type);
  std::array later{part(x.registers(1), 2, 2), part(x.registers(2), 2, 2)};
  for (isa::Registers& factor : later) {
    if (factor.overlaps(x.registers(0))) {
      const isa::Registers copy = x.patch().vgprs(2);
      x.inAllLanes([&](isa::Registers /*exec*/) { x.writeAll(copy, x.readAll(factor)); });
      factor = copy;
    }
  }
  chain.add(mnemonic, part(x.registers(1), 0, 2), part(x.registers(2), 0, 2), broadcasts(x));
  chain.add(mnemonic, later[0], later[1], broadcasts(x));
}

/// Products of small floats, and sparse ones.
class PiecewiseProduct {
public:
  explicit PiecewiseProduct(Expansion& x) : x_(x), chain_(x), sparse_(chain_.isSparse()) {
    const std::vector<std::string> words = split(x.mnemonic(), '_');
    const bool mixed = words.back() == "f8f6f4";
    for (const unsigned side : {0, 1}) {
      Factor& factor = factors_[side];
      const bool namesBoth = words.back().ends_with('8') && words.back() != "i8";
      factor.element = mixed ? mixedElement(x.modifier(side == 0 ? "cbsz" : "blgp"))
                             : elementNamed(words[words.size() - (side == 0 && namesBoth ? 2 : 1)], x.source());
      factor.dealt = mixed ? encodingOf(factor.element).bits == 8 : side == 1;
    }
    pieces_ = mixed || x.registers(2).count == 8 ? 2 : 1;
    if (!mixed && !sparse_)
      modifiers_ = broadcasts(x);
  }

  void expand() {
    const bool widens = encodingOf(factors_[0].element).isFloat() && encodingOf(factors_[0].element).bits <= 8;
    if (widens)
      x_.require({keepF16Denormals});
    for (const unsigned side : {0, 1}) {
      Factor& factor = factors_[side];
      factor.dwords = chain_.read(1 + side);
      factor.staged = x_.patch().vgprs(sparse_ && side == 1 ? 4 : 2);
      if (x_.mnemonic().contains("_scale_"))
        factor.scale = readScale(side);
    }
    const Value indices = sparse_ ? readIndices() : 0;

    for (unsigned piece = 0; piece < pieces_; ++piece) {
      findPiece(piece);
      const std::array pieces{pieceOf(factors_[0], piece), pieceOf(factors_[1], piece)};
      Value own = indices;
      if (sparse_ && owner_)
        own = x_.fetch(*owner_, indices) >> x_.select(isOddGroup(), indexBits() / 2, 0);
      widens ? multiplyWidened(pieces, own) : multiply(pieces, own);
    }
  }

private:
  struct Factor {
    Element element{};
    bool dealt = false;
    Values dwords;
    std::optional<Value> scale; ///< As an f32.
    isa::Registers staged;      ///< Where the next link reads it.
  };

  Element mixedElement(int64_t code) const {
    constexpr std::array elements{Element::Fp8, Element::Bf8, Element::Fp6, Element::Bf6, Element::Fp4};
    if (code >= std::ssize(elements))
      throw x_.refusal("it names no matrix format");
    return elements[code];
  }

  Value readScale(unsigned side) {
    const int64_t byte = (x_.modifier("op_sel") >> side & 1) + 2 * (x_.modifier("op_sel_hi", 3) >> side & 1);
    const Value source = valueOf(x_, x_.operand(4 + side));
    const Value power = x_.field(source, source.isConstant() ? 23 : 8 * byte, 8) << 23;
    // The largest scale is a NaN, not an infinity.
    return x_.compute("v_fma_f32", power, 0, power);
  }

  /// Two for each element of A.
  unsigned indexBits() const { return 2 * x_.registers(1).count * 32 / encodingOf(factors_[0].element).bits; }

  Value readIndices() {
    const int64_t set = x_.modifier("abid") % (32 / indexBits());
    return chain_.read(3)[0] >> ((x_.modifier("cbsz") & 3) == 0 ? set * indexBits() : 0);
  }

  Test isOddGroup() { return {"ne_u32", x_.lane() & chain_.size(), 0}; }

  /// Finds the lane whose consecutive pieces include this lane's dealt one.
  void findPiece(unsigned piece) {
    const bool hasConsecutive = factors_[0].scale || !factors_[0].dealt || !factors_[1].dealt;
    if (pieces_ == 1 || !hasConsecutive || !(factors_[0].dealt || factors_[1].dealt))
      return;
    const Value lane = x_.lane();
    owner_ = x_.compute("v_bfi_b32", chain_.size() - 1, lane, (lane + 64 * piece) >> 1) << 2;
  }

  Factor pieceOf(const Factor& whole, unsigned piece) {
    const size_t length = whole.dwords.size() / pieces_;
    Factor result = whole;
    result.dwords.resize(length);
    if (whole.scale && owner_)
      result.scale = x_.fetch(*owner_, *whole.scale);
    if (whole.dealt || !owner_) {
      std::ranges::copy(std::span(whole.dwords).subspan(piece * length, length), result.dwords.begin());
      return result;
    }
    const isa::Registers odd = x_.lanesWhere(isOddGroup());
    for (size_t dword = 0; dword < length; ++dword) {
      const Value first = x_.fetch(*owner_, whole.dwords[dword]);
      result.dwords[dword] = x_.select(odd, x_.fetch(*owner_, whole.dwords[length + dword]), first);
    }
    return result;
  }

  void link(unsigned elements, std::string_view type, const Value& indices) {
    const std::string mnemonic = chain_.mnemonic(elements, type);
    const isa::Registers a = factors_[0].staged, b = factors_[1].staged;
    if (sparse_)
      x_.emit("{} {}, {}, {}, {}", mnemonic, x_.registers(0), a, b, indices.place);
    else
      chain_.add(mnemonic, a, b, modifiers_);
  }

  void multiply(const std::array<Factor, 2>& pieces, const Value& indices) {
    for (const Factor& piece : pieces)
      x_.writeAll(piece.staged, piece.dwords);
    link(128 / encodingOf(pieces[1].element).bits, typeOfFactors(x_), indices);
  }

  /// Elements that are 16 bits apart are the cheapest to widen together, but indices count them in order.
  Value widened(const Factor& piece, unsigned pair) {
    const unsigned widest = std::max(encodingOf(factors_[0].element).bits, encodingOf(factors_[1].element).bits);
    const unsigned distance = sparse_ ? 1 : widest == 4 ? 4 : 2, low = pair / distance * 2 * distance + pair % distance;
    Value halves = widenPair(x_, piece.element, piece.dwords, low, low + distance);
    if (!piece.scale)
      return halves;
    Value first = x_.compute("v_fma_mix_f32 op_sel_hi:[1,0,0]", halves, *piece.scale, 0);
    return packHighHalves(
        x_, std::move(first),
        x_.compute("v_fma_mix_f32 op_sel:[1,0,0] op_sel_hi:[1,0,0]", std::move(halves), *piece.scale, 0));
  }

  void multiplyWidened(const std::array<Factor, 2>& pieces, const Value& indices) {
    const size_t links = pieces[0].dwords.size() * 32 / encodingOf(pieces[0].element).bits / 4;
    for (unsigned index = 0; index < links; ++index) {
      for (const Factor& piece : pieces)
        for (unsigned dword = 0; dword < piece.staged.count; ++dword)
          x_.write(part(piece.staged, dword), widened(piece, index * piece.staged.count + dword));
      link(2 * pieces[1].staged.count, pieces[0].scale ? "bf16" : "f16", sparse_ ? indices >> (8 * index) : 0);
    }
  }

  Expansion& x_;
  Chain chain_;
  bool sparse_;
  unsigned pieces_ = 1;
  std::array<Factor, 2> factors_;
  std::optional<Value> owner_; ///< Four times the lane to fetch from, if any.
  std::string modifiers_;
};

void multiplyPiecewise(Expansion& x) {
  x.inAllLanes([&](isa::Registers /*exec*/) { PiecewiseProduct(x).expand(); });
}

void multiplyTruncated(Expansion& x) {
  x.require({keepF32Denormals});
  x.inAllLanes([&](isa::Registers /*exec*/) {
    Chain chain(x);
    const Values a = chain.read(1), b = chain.read(2);
    for (const unsigned dword : {0, 1}) {
      const Value first = a[dword] & numerics::xf32Mask, second = b[dword] & numerics::xf32Mask;
      chain.add(chain.mnemonic(1, "f32"), first.place, second.place, broadcasts(x));
    }
  });
}

/// The same shape with twice the depth, half of which is zeros.
void padTo(Expansion& x, std::string_view mnemonic) {
  const isa::Registers a = x.patch().vgprs(2), b = x.patch().vgprs(2);
  x.inAllLanes([&](isa::Registers /*exec*/) {
    x.writeAll(a, {x.read(x.registers(1)), 0});
    x.writeAll(b, {x.read(x.registers(2)), 0});
  });
  Chain(x).add(mnemonic, a, b, broadcasts(x));
}

bool hasLanePattern(const isa::Instruction& instruction) { return isa::modifierOr(instruction, "blgp", 0) != 0; }

} // namespace

void addProducts(Rules& rules) {
  if (rules.loses(target::MatrixUnit::Cdna4)) {
    rules.add("v_mfma_f32_{16x16x32,32x32x16}_{f16,bf16}", splitInHalves);
    rules.add("v_mfma_i32_{16x16x64,32x32x32}_i8", splitInHalves);
    rules.add("v_mfma_{,scale_}f32_{16x16x128,32x32x64}_f8f6f4", multiplyPiecewise);
    rules.add("v_smfmac_f32_{16x16x64,32x32x32}_{f16,bf16}", multiplyPiecewise);
    rules.add("v_smfmac_i32_{16x16x128,32x32x64}_i8", multiplyPiecewise);
  }
  if (rules.changesFp8())
    rules.add("v_{mfma,smfmac}_f32_*_{fp8,bf8}", multiplyPiecewise);
  if (rules.loses(target::MatrixUnit::Cdna3) || rules.to.isGeneric())
    rules.add("v_mfma_f32_*_xf32", multiplyTruncated);
  if (!rules.loses(target::MatrixUnit::Cdna2))
    return;

  constexpr std::pair<std::string_view, std::string_view> padded[] = {
      {"v_mfma_f32_32x32x2bf16", "v_mfma_f32_32x32x4_2b_bf16"},
      {"v_mfma_f32_16x16x2bf16", "v_mfma_f32_16x16x4_4b_bf16"},
      {"v_mfma_f32_4x4x2bf16", "v_mfma_f32_4x4x4_16b_bf16"},
      {"v_mfma_f32_32x32x4bf16", "v_mfma_f32_32x32x8_bf16"},
      {"v_mfma_f32_16x16x8bf16", "v_mfma_f32_16x16x16_bf16"},
      {"v_mfma_i32_32x32x8i8", "v_mfma_i32_32x32x16_i8"},
      {"v_mfma_i32_16x16x16i8", "v_mfma_i32_16x16x32_i8"},
  };
  for (const auto& [old, twiceAsDeep] : padded)
    rules.add(old, [twiceAsDeep](Expansion& x) { padTo(x, twiceAsDeep); });
  rules.add(
      "v_mfma_f64_*", [](Expansion& x) { throw x.refusal("its blgp would be taken for a negation"); }, hasLanePattern);
}

} // namespace drywave::rewrite

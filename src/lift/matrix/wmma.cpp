// The matrix instructions of RDNA 3, RDNA 4 and gfx1250. All work on 16x16 matrices.
#include "lift/matrix/wmma.h"

#include "lift/matrix/family.h"
#include "lift/matrix/narrow_floats.h"
#include "lift/matrix/product.h"
#include "lift/matrix/spelling.h"

namespace drywave::lift {
namespace {

using numerics::Element, numerics::encodingOf, numerics::Layout, numerics::ProductForm;
using target::MatrixUnit;

/// Wave32 gives each half of the wave half of the depth. Wave64 halves that again, while lanes have whole registers.
Layout halved(unsigned depth, unsigned bits, unsigned waveSize) {
  const auto top = static_cast<uint8_t>(std::countr_zero(depth) - 1);
  return waveSize == 64 && depth * bits >= 128 ? Layout{{top, static_cast<uint8_t>(top - 1)}} : Layout{{top}};
}

/// The number of a named modifier's value, of which the first is the default.
unsigned choice(Lifter& lifter, const std::string& modifier, std::initializer_list<std::string_view> endings) {
  const std::string_view word = lifter.word(modifier);
  const auto* found = std::find_if(endings.begin(), endings.end(), [&](auto ending) { return word.ends_with(ending); });
  if (found == endings.end() && (!word.empty() || lifter.flag(modifier)))
    throw invalidInput("{} has a reserved value", modifier);
  return word.empty() ? 0 : static_cast<unsigned>(found - endings.begin());
}

void chooseElements(Lifter& lifter, Product& product) {
  for (unsigned side = 0; side < 2; ++side) {
    Element& element = (side == 0 ? product.form.a : product.form.b).element;
    if (product.mixed)
      element =
          mixedElement(choice(lifter, fmt::format("matrix_{}_fmt", "ab"[side]), {"FP8", "BF8", "FP6", "BF6", "FP4"}));
    else if (product.addend == Element::I32 && (lifter.modifier("neg_lo", 0) >> side & 1) != 0)
      element = element == Element::U8 ? Element::I8 : Element::I4;
  }
}

/// neg_lo negates the first element in each register of a factor, and neg_hi the second. On C they are neg and abs.
void applySigns(Lifter& lifter, Product& product) {
  const int64_t lowSigns = lifter.modifier("neg_lo", 0), highSigns = lifter.modifier("neg_hi", 0);
  const unsigned bits = encodingOf(product.form.a.element).bits;
  for (unsigned side = 0; side < 2 && bits >= 16; ++side) {
    const int64_t signs = (lowSigns >> side & 1) << (bits - 1) | (bits == 16 ? (highSigns >> side & 1) << 31 : 0);
    for (U32& dword : side == 0 ? product.a : product.b)
      dword = dword ^ signs;
  }
  if (bits == 8 && lifter.target().matrixUnit == MatrixUnit::Rdna4)
    return; // The assembler takes them, but hardware was measured to ignore them.
  const uint32_t sign = encodingOf(product.addend).signBit();
  for (U32& element : product.c)
    element = (element & ((highSigns & 4) != 0 ? ~sign : ~0U)) ^ ((lowSigns & 4) != 0 ? sign : 0);
}

/// RDNA 3 gives a 16-bit accumulator a register of its own, and op_sel picks the half. Later units pack them.
class Accumulators {
public:
  explicit Accumulators(Lifter& lifter) : lifter_(&lifter), packed_(lifter.target().matrixUnit != MatrixUnit::Rdna3) {}

  Dwords read(const Product& product) const {
    const unsigned count = product.rows * 16 / lifter_->waveSize();
    if (encodingOf(product.addend).bits == 32)
      return product.readAddend(count);
    const Dwords registers = product.readAddend(packed_ ? count / 2 : count);
    Dwords elements;
    for (unsigned i = 0; i < count; ++i)
      elements.push_back(packedElement(registers, packed_ ? i : 2 * i + half(), 16) & 0xffff);
    return elements;
  }

  void write(const Product& product, Dwords elements) const {
    const unsigned bits = encodingOf(product.result).bits;
    if (bits == 32 || packed_)
      return product.write(packElements(elements, bits));
    const Dwords old = lifter_->readDwords(lifter_->operand(0));
    for (size_t i = 0; i < elements.size(); ++i)
      elements[i] = (old[i] & (0xffff'0000U >> 16 * half())) | (elements[i] << 16 * half());
    product.write(elements);
  }

private:
  unsigned half() const { return lifter_->modifier("op_sel", 0) >> 2 & 1; }

  Lifter* lifter_;
  bool packed_;
};

/// One half of the wave holds all the scales of a matrix of 16 rows. `upper` picks it without regard to the modifier.
numerics::Storage readScales(Lifter& lifter, Product& product, unsigned side, std::optional<bool> upper = {}) {
  constexpr std::array formats{Element::E8m0, Element::E5m3, Element::E4m3};
  const std::string name = fmt::format("matrix_{}_scale", "ab"[side]);
  const Element element = formats[choice(lifter, name + "_fmt", {"E8", "E5M3", "E4M3"})];
  const bool fromUpperHalf = upper.value_or(choice(lifter, name, {"ROW0", "ROW1"}) == 1);
  const isa::Operand& operand = lifter.operand(4 + side);
  const bool unscaled = operand.kind == isa::Operand::Kind::InlineInteger && operand.value == 0;
  if (operand.kind >= isa::Operand::Kind::InlineInteger && !unscaled)
    throw unsupported("zero is the only constant scale with a documented meaning");

  for (unsigned dword = 0; dword < 32 / product.stretch; ++dword) {
    if (!operand.isVector()) {
      product.extras.push_back((unscaled ? lifter.constant(127) : lifter.read(operand) & 0xff) * 0x0101'0101);
      continue;
    }
    const U32 scales = lifter.read(operand, Reading::B32, dword);
    product.extras.push_back(fromUpperHalf ? shuffle(scales, ir::laneId(lifter.builder()) | 16) : scales);
  }
  return {unscaled ? Element::E8m0 : element, {}};
}

/// The rows of D from `16 * band` on.
Dwords multiplyBand(Lifter& lifter, Product product, unsigned band) {
  const auto keepBand = [&](Dwords& registers, size_t count) {
    registers = Dwords(registers.begin() + band * count, registers.begin() + (band + 1) * count);
  };
  keepBand(product.a, product.form.registersOfA());
  keepBand(product.c, product.form.registersOfC());
  if (product.stretch != 0) {
    const auto upper = product.rows > 16 ? std::optional(band == 1) : std::nullopt;
    product.form.scaling = {product.stretch, readScales(lifter, product, 0, upper), readScales(lifter, product, 1)};
  }
  return product.multiply();
}

void liftWmma(Lifter& lifter) {
  // These only hint at what the next instruction will read.
  lifter.flag("matrix_a_reuse");
  lifter.flag("matrix_b_reuse");

  Product product(lifter);
  chooseElements(lifter, product);
  layOutWmma(product.form, lifter.target().matrixUnit, product.mixed);
  product.readFactors();
  const Accumulators accumulators(lifter);
  product.c = accumulators.read(product);
  if (product.form.sparse)
    product.readIndices(lifter.modifier("index_key", 0));
  if (product.addend == Element::I32)
    product.saturates = lifter.flag("clamp");
  else
    applySigns(lifter, product);

  Dwords results;
  for (unsigned band = 0; band < product.rows / 16; ++band)
    for (const U32 element : multiplyBand(lifter, product, band))
      results.push_back(element);
  accumulators.write(product, results);
}

} // namespace

void layOutWmma(ProductForm& form, MatrixUnit unit, bool mixed) {
  const unsigned groups = form.waveSize / 16;
  form.copied = unit == MatrixUnit::Rdna3;
  const auto factor = [&](Element element, unsigned depth) {
    const unsigned bits = encodingOf(element).bits, spread = depth / form.terms();
    if (form.copied)
      return Layout{};
    if (unit == MatrixUnit::Rdna4)
      return bits == 16 ? Layout::dealt(depth / 4, groups) : halved(depth, bits, form.waveSize);
    return Layout::dealt(bits == 32 ? 2 : bits < 8 ? 32 : mixed ? 16 : 8 * spread, groups);
  };
  form.a.layout = factor(form.a.element, form.terms());
  form.b.layout = factor(form.b.element, form.depth);
  form.c.layout = unit == MatrixUnit::Rdna3 ? Layout::dealt(1, groups) : halved(16, 32, form.waveSize);
}

void addWmma(Table& table) {
  for (const char* pattern : {
           "v_wmma_i32_16x16x{16_iu8,64_iu8,16_iu4,32_iu4}",
           "v_swmmac_i32_16x16x{32_iu8,128_iu8,32_iu4,64_iu4}",
       })
    addEach(table, pattern, liftWmma);
  for (const char* pattern : {
           "v_wmma_f32_16x16x4_f32",
           "v_wmma_{f32,f16}_16x16x{16,32}_f16",
           "v_wmma_{f32_16x16x16,f32_16x16x32,bf16_16x16x16,bf16_16x16x32,bf16f32_16x16x32}_bf16",
           "v_wmma_{f32_16x16x16,f32_16x16x64,f32_16x16x128,f16_16x16x64,f16_16x16x128}_{fp8,bf8}_{fp8,bf8}",
           "v_wmma_{,scale_,scale16_}f32_{16x16x128_f8f6f4,32x16x128_f4}",
           "v_swmmac_{f32,f16}_16x16x{32,64}_f16",
           "v_swmmac_{f32_16x16x32,f32_16x16x64,bf16_16x16x32,bf16_16x16x64,bf16f32_16x16x64}_bf16",
           "v_swmmac_{f32_16x16x32,f32_16x16x128,f16_16x16x128}_{fp8,bf8}_{fp8,bf8}",
       })
    addEach(table, pattern, liftWmma, Fidelity::Approximate);
}

} // namespace drywave::lift

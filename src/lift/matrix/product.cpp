#include "lift/matrix/product.h"

#include "lift/matrix/narrow_floats.h"
#include "lift/matrix/spelling.h"
#include "lift/vector/formulas.h"
#include "numerics/matrix.h"

namespace drywave::lift {
namespace {

using numerics::Element, numerics::encodingOf, numerics::ProductForm, numerics::Summation;
using target::MatrixUnit;

/// Sets the summation that a published model gives for the form, or refuses it.
void followModel(const Lifter& lifter, ProductForm& form) {
  const MatrixUnit unit = lifter.target().matrixUnit;
  const unsigned bits = encodingOf(form.a.element).bits;
  const auto follow = [&](Summation summation, unsigned step) {
    form.summation = summation;
    form.step = std::min(step, form.terms());
  };
  const auto refuse = [&](std::string_view what) {
    return unsupported("no published model says how {} rounds {}; use --numerics fast", lifter.target().name, what);
  };

  if (unit == MatrixUnit::Rdna4) {
    if (form.waveSize != 32)
      throw refuse("matrix products in wave64");
    return follow(Summation::FlooredHalves, 64 / bits);
  }
  if (unit != MatrixUnit::Cdna1 && unit != MatrixUnit::Cdna2 && unit != MatrixUnit::Cdna3)
    throw refuse("matrix products");
  if (form.sparse)
    throw refuse("sparse matrix products");
  if (form.a.element == Element::F32 || form.a.element == Element::F64)
    return;
  if (unit == MatrixUnit::Cdna3)
    return follow(Summation::Truncated, 128 / bits);
  // The older units take what one lane holds in each step.
  follow(unit == MatrixUnit::Cdna1 ? Summation::Unrounded : Summation::FlushedPairs, 2 * form.registersOfA());
}

/// Whether MODE's FP16_OVFL reaches an accumulator of 32 bits, as the manuals of the newest units say.
bool saturatesByMode(const Lifter& lifter, Element factor) {
  const MatrixUnit unit = lifter.target().matrixUnit;
  return lifter.state().fp16Overflow() &&
         (unit == MatrixUnit::Cdna4 || (unit == MatrixUnit::Cdna5 && encodingOf(factor).bits <= 16));
}

F32 withoutOverflow(F32 sum, F32 addend) {
  const Bool overflowed = (abs(sum) == infinity) & isFinite(addend);
  return select(overflowed, as<F32>(sum.bits() - 1), sum);
}

} // namespace

Element mixedElement(int64_t code) {
  constexpr std::array elements{Element::Fp8, Element::Bf8, Element::Fp6, Element::Bf6, Element::Fp4};
  if (code >= std::ssize(elements))
    throw invalidInput("{} is not a matrix format", code);
  return elements[code];
}

// For example v_mfma_f32_32x32x4_2b_f16, v_mfma_f32_4x4x4bf16_1k or v_wmma_scale16_f32_16x16x128_f8f6f4.
Product::Product(Lifter& lifter) : lifter_(&lifter) {
  Spelling spelling(lifter);
  form.waveSize = lifter.waveSize();
  form.sparse = spelling.accept("v_smfmac") || spelling.accept("v_swmmac");
  if (!spelling.accept("v_mfma"))
    spelling.accept("v_wmma");
  if (spelling.accept("scale"))
    stretch = spelling.number().value_or(32);
  result = *spelling.element();
  form.c.element = addend = spelling.element().value_or(result);
  for (unsigned* extent : {&rows, &form.size, &form.depth}) {
    *extent = *spelling.number();
    if (extent != &form.depth)
      spelling.accept("x");
  }
  // Only some mnemonics name their blocks, so MFMA counts them from the destination.
  if (spelling.number())
    spelling.accept("b");

  mixed = spelling.accept("f8f6f4");
  if (spelling.accept("iu"))
    form.a.element = spelling.number() == 8 ? Element::U8 : Element::U4;
  else
    form.a.element = spelling.accept("f4") ? Element::Fp4 : spelling.element().value_or(Element::Fp8);
  form.b.element = spelling.element().value_or(form.a.element);
}

void Product::readFactors() {
  const auto read = [&](unsigned index, unsigned dwords) {
    const isa::Operand& operand = lifter_->operand(index);
    if (!operand.isVector() || operand.dwords != dwords)
      throw invalidInput("matrix {} must be in {} vector registers", index == 1 ? 'A' : 'B', dwords);
    return lifter_->readDwords(operand);
  };
  a = read(1, form.registersOfA() * (rows / form.size));
  b = read(2, form.registersOfB());
}

Dwords Product::readAddend(unsigned dwords) const {
  const isa::Operand& operand = lifter_->operand(form.sparse ? 0 : 3);
  if (operand.isVector()) {
    if (operand.dwords != dwords)
      throw invalidInput("matrix C must be in {} vector registers", dwords);
    return lifter_->readDwords(operand);
  }
  if (operand.kind != isa::Operand::Kind::InlineInteger && operand.kind != isa::Operand::Kind::InlineFloat)
    throw invalidInput("matrix C must be in vector registers or an inline constant");

  Dwords repeated;
  for (unsigned dword = 0; dword < dwords; ++dword) {
    if (addend == Element::F64) {
      const U64 bits = lifter_->read64(operand, Reading::F64);
      repeated.push_back(dword % 2 == 0 ? low(bits) : high(bits));
    } else {
      const U32 bits = lifter_->read(operand, readingOf(addend));
      repeated.push_back(encodingOf(addend).bits == 16 ? packHalves(bits, bits) : bits);
    }
  }
  return repeated;
}

unsigned Product::indexSets() const { return std::max(16 * form.a.layout.groups() / form.terms(), 1U); }

void Product::readIndices(unsigned set) {
  if (set >= indexSets())
    throw unsupported("the index register has no set {}", set);
  for (unsigned dword = 0; dword < form.indices().registers(form.terms()); ++dword)
    extras.push_back(lifter_->read(lifter_->operand(3), Reading::B32, dword) >> (32 / indexSets() * set));
}

ProductForm Product::withSummation() const {
  ProductForm complete = form;
  const Element factor = form.a.element;
  if (addend == Element::I32) {
    if (saturates || saturatesByMode(*lifter_, factor)) {
      complete.summation = Summation::Saturating;
      complete.step = form.terms() / (lifter_->target().matrixUnit == MatrixUnit::Rdna4 ? 2 : 1);
    }
    return complete;
  }

  if (lifter_->target().has(target::Feature::AccVgprs) && factor == Element::F32)
    complete.flushFactors = lifter_->builder().mode(ir::Format::F32).flushInputs;
  else
    complete.flushFactors = lifter_->target().matrixUnit == MatrixUnit::Cdna2 && factor != Element::F64;
  if (lifter_->machine().numerics == Numerics::Exact)
    followModel(*lifter_, complete);
  return complete;
}

Dwords Product::emit(const ProductForm& complete, const Dwords& accumulators) const {
  ir::Builder& builder = lifter_->builder();
  auto& products = builder.region().matrices;
  const auto product = numerics::MatrixProduct::shared(complete);
  const size_t index = std::find(products.begin(), products.end(), product) - products.begin();
  if (index == products.size())
    products.push_back(product);

  ir::Operands operands;
  for (const Dwords* registers : {&accumulators, &a, &b, &extras})
    for (const U32 dword : *registers)
      operands.push_back(dword.value);
  const ir::Value node = builder.add(ir::Op::Matrix, ir::Type::None, std::move(operands), index);
  Dwords results;
  for (unsigned part = 0; part < product->results(); ++part)
    results.push_back(ir::make<U32>(&builder, ir::Op::Part, {node}, part));
  return results;
}

Dwords Product::multiply() const {
  ProductForm complete = withSummation();
  if (addend == Element::I32 || addend == Element::F64 || complete.summation != Summation::InOrder)
    return emit(complete, c);

  // A narrow accumulator is widened for the whole product, and rounded once.
  complete.c.element = Element::F32;
  Dwords widened;
  for (const U32 bits : c)
    widened.push_back(decodeFloat(addend, bits).bits());
  Dwords sums = emit(complete, widened);
  const Overflow overflow = lifter_->state().fp16Overflow() ? Overflow::SaturateFinite : Overflow::Special;
  for (unsigned i = 0; i < sums.size(); ++i) {
    const F32 sum = as<F32>(sums[i]);
    const bool limited = saturatesByMode(*lifter_, form.a.element);
    sums[i] = encodeFloat(result, limited ? withoutOverflow(sum, as<F32>(widened[i])) : sum, overflow);
  }
  return sums;
}

void Product::write(const Dwords& dwords) const {
  isa::Operand destination = lifter_->operand(0);
  destination.dwords = static_cast<uint8_t>(dwords.size());
  lifter_->write(destination, dwords, Mask::all(lifter_->builder()));
}

} // namespace drywave::lift

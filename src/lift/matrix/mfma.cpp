// The matrix instructions of CDNA 1 to 4.
#include "lift/matrix/family.h"
#include "lift/matrix/product.h"
#include "lift/matrix/spelling.h"

namespace drywave::lift {
namespace {

using numerics::Element, numerics::encodingOf, numerics::Layout, numerics::ProductForm;

/// A lane holds consecutive values of k. Those of B, and both in a mixed product, come about 16 bytes at a time.
void layOut(ProductForm& form, bool mixed) {
  const unsigned groups = 64 / form.size;
  const auto inPieces = [&](Element element) {
    const unsigned piece = std::bit_ceil(128 / encodingOf(element).bits);
    return Layout::dealt(std::min(piece, form.blocks * form.depth / groups), groups);
  };
  form.a.layout = mixed ? inPieces(form.a.element) : Layout::dealt(form.blocks * form.terms() / groups, groups);
  form.b.layout = inPieces(form.b.element);
  form.c.layout = Layout::dealt(form.c.element == Element::F64 ? 1 : 4, groups);
  // Among F64 blocks, neighbouring groups differ in their block and not in their row.
  if (form.c.element == Element::F64 && form.blocks > 1)
    form.a.layout = form.b.layout = form.c.layout = {{2, 3, 0, 1}};
}

void readFromLanes(Dwords& registers, U32 lane) {
  for (U32& dword : registers)
    dword = shuffle(dword, lane);
}

/// cbsz and abid share one block of A among 2^cbsz, and blgp rearranges the lanes of B.
void broadcast(Lifter& lifter, Product& product) {
  const U32 lane = ir::laneId(lifter.builder());
  const int64_t sharers = 1 << lifter.modifier("cbsz", 0), chosen = lifter.modifier("abid", 0);
  if (sharers > product.form.blocks || chosen >= sharers)
    throw invalidInput("cbsz and abid name a block that the instruction does not have");
  if (sharers > 1) {
    const int64_t lanesInBlock = 64 / product.form.blocks;
    readFromLanes(product.a, (lane & ~((sharers - 1) * lanesInBlock)) | (chosen * lanesInBlock));
  }

  const int64_t pattern = lifter.modifier("blgp", 0);
  if (pattern >= 4)
    readFromLanes(product.b, (lane & 15) | (16 * (pattern - 4)));
  else if (pattern == 3)
    readFromLanes(product.b, (lane + 16) & 63);
  else if (pattern != 0)
    readFromLanes(product.b, (lane & 31) | (32 * (pattern - 1)));
}

/// F64 products have no broadcasts. From CDNA 3 on, the bits of blgp negate A, B and C.
void negateDoubles(Lifter& lifter, Product& product) {
  lifter.modifier("cbsz");
  lifter.modifier("abid");
  int64_t negated = lifter.modifier("neg", 0);
  for (Dwords* registers : {&product.a, &product.b, &product.c}) {
    for (size_t high = 1; high < registers->size() && (negated & 1) != 0; high += 2)
      (*registers)[high] = (*registers)[high] ^ 0x8000'0000U;
    negated >>= 1;
  }
}

/// Each lane supplies one byte for each of A and B: the scale of the stretch that has its group's number.
void readScales(Lifter& lifter, Product& product) {
  const numerics::Storage scales{Element::E8m0, Layout::dealt(1, 64 / product.form.size)};
  product.form.scaling = {product.stretch, scales, scales};
  const int64_t lowBits = lifter.modifier("op_sel", 0), highBits = lifter.modifier("op_sel_hi", 3);
  for (unsigned side = 0; side < 2; ++side) {
    const isa::Operand& operand = lifter.operand(4 + side);
    const int64_t byte = (lowBits >> side & 1) + 2 * (highBits >> side & 1);
    const bool isConstant = operand.kind >= isa::Operand::Kind::InlineInteger;
    product.extras.push_back(lifter.read(operand) >> (isConstant ? F32::fractionBits : 8 * byte));
  }
}

void liftMfma(Lifter& lifter) {
  Product product(lifter);
  ProductForm& form = product.form;
  form.blocks = lifter.operand(0).dwords * 32 * 64 / (form.size * form.size * encodingOf(product.result).bits);
  if (product.mixed) {
    form.a.element = mixedElement(lifter.modifier("cbsz", 0));
    form.b.element = mixedElement(lifter.modifier("blgp", 0));
  }
  layOut(form, product.mixed);
  product.readFactors();
  product.c = product.readAddend(form.registersOfC());

  if (form.sparse) {
    const int64_t set = lifter.modifier("abid", 0) % product.indexSets();
    product.readIndices((lifter.modifier("cbsz", 0) & 3) == 0 ? set : 0);
  } else if (product.stretch != 0) {
    readScales(lifter, product);
  } else if (product.addend == Element::F64) {
    negateDoubles(lifter, product);
  } else if (!product.mixed) {
    broadcast(lifter, product);
  }
  product.write(product.multiply());
}

} // namespace

void addMfma(Table& table) {
  // Integers are exact, and wide floats are chains of fused multiply-adds in hardware too.
  for (const char* pattern : {
           "v_mfma_f32_{32x32x1,16x16x1,4x4x1,32x32x2,16x16x4}f32",
           "v_mfma_f32_{32x32x1_2b,16x16x1_4b,4x4x1_16b,32x32x2,16x16x4}_f32",
           "v_mfma_f64_{16x16x4,4x4x4,16x16x4_,4x4x4_4b_}f64",
           "v_mfma_i32_{32x32x4,16x16x4,4x4x4,32x32x8,16x16x16}i8",
           "v_mfma_i32_{32x32x4_2b,16x16x4_4b,4x4x4_16b,32x32x16,16x16x32,32x32x32,16x16x64}_i8",
           "v_smfmac_i32_{32x32x32,16x16x64,32x32x64,16x16x128}_i8",
       })
    addEach(table, pattern, liftMfma);
  for (const char* pattern : {
           "v_mfma_f32_{32x32x2,16x16x2,4x4x2,32x32x4,16x16x8}bf16",
           "v_mfma_f32_{32x32x4,16x16x4,4x4x4,32x32x8,16x16x16}{f16,bf16_1k}",
           "v_mfma_f32_{32x32x4_2b,16x16x4_4b,4x4x4_16b,32x32x8,16x16x16,32x32x16,16x16x32}_{f16,bf16}",
           "v_mfma_f32_{32x32x4,16x16x8}_xf32",
           "v_mfma_f32_{32x32x16,16x16x32}_{fp8,bf8}_{fp8,bf8}",
           "v_mfma_{,scale_}f32_{32x32x64,16x16x128}_f8f6f4",
           "v_smfmac_f32_{32x32x16,16x16x32,32x32x32,16x16x64}_{f16,bf16}",
           "v_smfmac_f32_{32x32x32,16x16x64,32x32x64,16x16x128}_{fp8,bf8}_{fp8,bf8}",
       })
    addEach(table, pattern, liftMfma, Fidelity::Approximate);
}

} // namespace drywave::lift

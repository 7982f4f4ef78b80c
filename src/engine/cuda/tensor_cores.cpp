// mma.sync multiplies 16 rows by 8 columns, so two of them make one 16x16 product. Counted in registers, all its
// formats lie alike. The low two bits of a thread's number pick a register's worth of k, or a pair of columns of C, and
// the other three pick a row, or a column of B. Each format has a *deep* shape, with a further bit of k in the slot.
//
// A thread that carries two lanes has twice the registers of a lane, so there the last bit of each slot moves to the
// top of the lane's number.
#include "engine/cuda/tensor_cores.h"

#include "engine/lane/matrices.h"
#include "numerics/matrix.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace drywave::engine::cuda {
namespace {

using lane::column, lane::depth, lane::row, numerics::Element;
namespace intrinsic = llvm::Intrinsic;

struct Instructions {
  Element a, b;
  intrinsic::ID shallow, deep;
};

constexpr auto instructions = std::to_array<Instructions>({
    {Element::F16, Element::F16, intrinsic::nvvm_mma_m16n8k8_row_col_f32_f32,
     intrinsic::nvvm_mma_m16n8k16_row_col_f32_f32},
    {Element::Bf16, Element::Bf16, intrinsic::nvvm_mma_m16n8k8_row_col_bf16, intrinsic::nvvm_mma_m16n8k16_row_col_bf16},
    {Element::Xf32, Element::Xf32, intrinsic::nvvm_mma_m16n8k4_row_col_tf32, intrinsic::nvvm_mma_m16n8k8_row_col_tf32},
    {Element::I8, Element::I8, intrinsic::nvvm_mma_m16n8k16_row_col_s8, intrinsic::nvvm_mma_m16n8k32_row_col_s8},
    {Element::I8, Element::U8, intrinsic::nvvm_mma_m16n8k16_row_col_s8_u8, intrinsic::nvvm_mma_m16n8k32_row_col_s8_u8},
    {Element::U8, Element::I8, intrinsic::nvvm_mma_m16n8k16_row_col_u8_s8, intrinsic::nvvm_mma_m16n8k32_row_col_u8_s8},
    {Element::U8, Element::U8, intrinsic::nvvm_mma_m16n8k16_row_col_u8, intrinsic::nvvm_mma_m16n8k32_row_col_u8},
});

unsigned shallowDepth(Element element) { return 128 / encodingOf(element).bits; }

lane::Tilings tilingsOf(bool deep, unsigned waveSize) {
  lane::Tilings tilings{.a = {{depth(1), depth(2), row(1), row(2), row(4)}, {row(8)}},
                        .b = {{depth(1), depth(2), column(1), column(2), column(4)}, {column(8)}},
                        .c = {{column(2), column(4), row(1), row(2), row(4)}, {column(1), row(8), column(8)}}};
  if (deep) {
    tilings.a.slots = {row(8), depth(4)};
    tilings.b.slots = {depth(4), column(8)};
  }
  if (waveSize == 64) {
    for (lane::Tiling* tiling : {&tilings.a, &tilings.b, &tilings.c}) {
      tiling->lanes.push_back(tiling->slots.back());
      tiling->slots.pop_back();
    }
  }
  return tilings;
}

lane::NativeProduct nativeProduct(const Instructions& kind, bool deep, unsigned waveSize) {
  const auto layout = numerics::Layout::dealt(1, waveSize / 16);
  return {{.waveSize = waveSize,
           .size = 16,
           .depth = shallowDepth(kind.a) * (deep ? 2 : 1),
           .a = {kind.a, layout},
           .b = {kind.b, layout},
           .c = {encodingOf(kind.a).isFloat() ? Element::F32 : Element::I32, layout}},
          tilingsOf(deep, waveSize)};
}

/// All that a thread has of a matrix: the registers of its first lane, then those of its second.
llvm::SmallVector<llvm::Value*, 8> dwordsOf(llvm::ArrayRef<lane::Lanes> registers) {
  llvm::SmallVector<llvm::Value*, 8> dwords;
  for (size_t half = 0; half < registers[0].size(); ++half)
    for (const lane::Lanes& lanes : registers)
      dwords.push_back(lanes[half]);
  return dwords;
}

} // namespace

ir::Region fitToTensorCores(ir::Region region) {
  std::vector<lane::NativeProduct> natives;
  for (const Instructions& kind : instructions)
    for (const bool deep : {false, true})
      natives.push_back(nativeProduct(kind, deep, region.waveSize));
  return lane::retileMatrices(std::move(region), natives);
}

llvm::SmallVector<lane::Lanes> multiplyOnTensorCores(lane::Builder& builder, const numerics::MatrixProduct& product,
                                                     llvm::ArrayRef<lane::Lanes> operands) {
  const numerics::ProductForm& form = product.form();
  const Instructions& kind = *llvm::find_if(
      instructions, [&](const Instructions& other) { return other.a == form.a.element && other.b == form.b.element; });
  llvm::Function* mma = intrinsic::getOrInsertDeclaration(
      builder.GetInsertBlock()->getModule(), form.depth == shallowDepth(kind.a) ? kind.shallow : kind.deep);
  const auto c = dwordsOf(operands.take_front(form.registersOfC()));
  const auto a = dwordsOf(operands.slice(form.registersOfC(), form.registersOfA()));
  const auto b = dwordsOf(operands.take_back(form.registersOfB()));

  llvm::SmallVector<lane::Lanes> results(product.results());
  for (unsigned side = 0; side < 2; ++side) {
    llvm::SmallVector<llvm::Value*, 10> arguments(a.begin(), a.end());
    for (const llvm::ArrayRef<llvm::Value*> dwords : {llvm::ArrayRef(b), llvm::ArrayRef(c)})
      llvm::append_range(arguments, dwords.slice(side * dwords.size() / 2, dwords.size() / 2));
    for (unsigned index = 0; index < arguments.size(); ++index)
      arguments[index] = builder.CreateBitCast(arguments[index], mma->getArg(index)->getType());
    llvm::Value* sums = builder.CreateCall(mma, arguments);
    for (unsigned index = 0; index < 4; ++index)
      results[(4 * side + index) % results.size()].push_back(
          builder.CreateBitCast(builder.CreateExtractValue(sums, index), builder.getInt32Ty()));
  }
  return results;
}

} // namespace drywave::engine::cuda

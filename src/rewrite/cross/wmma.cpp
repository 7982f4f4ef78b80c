#include "rewrite/cross/wmma.h"

#include "engine/lane/matrices.h"
#include "lift/matrix/wmma.h"
#include "numerics/matrix.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace drywave::rewrite {
namespace {

using engine::lane::Builder, engine::lane::Lanes, numerics::Element, target::MatrixUnit;
namespace intrinsic = llvm::Intrinsic;

struct Instruction {
  Element a, b;
  intrinsic::ID intrinsic;
  MatrixUnit since = MatrixUnit::Rdna3;
};

constexpr auto instructions = std::to_array<Instruction>({
    {Element::F16, Element::F16, intrinsic::amdgcn_wmma_f32_16x16x16_f16},
    {Element::Bf16, Element::Bf16, intrinsic::amdgcn_wmma_f32_16x16x16_bf16},
    {Element::I8, Element::I8, intrinsic::amdgcn_wmma_i32_16x16x16_iu8},
    {Element::I8, Element::U8, intrinsic::amdgcn_wmma_i32_16x16x16_iu8},
    {Element::U8, Element::I8, intrinsic::amdgcn_wmma_i32_16x16x16_iu8},
    {Element::U8, Element::U8, intrinsic::amdgcn_wmma_i32_16x16x16_iu8},
    {Element::Fp8, Element::Fp8, intrinsic::amdgcn_wmma_f32_16x16x16_fp8_fp8, MatrixUnit::Rdna4},
    {Element::Fp8, Element::Bf8, intrinsic::amdgcn_wmma_f32_16x16x16_fp8_bf8, MatrixUnit::Rdna4},
    {Element::Bf8, Element::Fp8, intrinsic::amdgcn_wmma_f32_16x16x16_bf8_fp8, MatrixUnit::Rdna4},
    {Element::Bf8, Element::Bf8, intrinsic::amdgcn_wmma_f32_16x16x16_bf8_bf8, MatrixUnit::Rdna4},
});

engine::lane::NativeProduct nativeProduct(const Instruction& instruction, MatrixUnit unit, unsigned waveSize) {
  numerics::ProductForm form{.waveSize = waveSize,
                             .size = 16,
                             .depth = 16,
                             .a = {instruction.a},
                             .b = {instruction.b},
                             .c = {encodingOf(instruction.a).isFloat() ? Element::F32 : Element::I32}};
  lift::layOutWmma(form, unit);
  const auto [a, b, c] = engine::lane::Tilings::of(form);
  return {form, {a.packed(instruction.a), b.packed(instruction.b), c}};
}

/// The registers of a matrix, in the type that the intrinsics have for it.
llvm::Value* vectorOf(Builder& builder, llvm::ArrayRef<Lanes> registers, Element element) {
  if (registers.size() == 1)
    return registers[0][0];
  llvm::Value* dwords = llvm::PoisonValue::get(llvm::FixedVectorType::get(builder.getInt32Ty(), registers.size()));
  for (size_t index = 0; index < registers.size(); ++index)
    dwords = builder.CreateInsertElement(dwords, registers[index][0], index);
  llvm::Type* type = element == Element::F32    ? builder.getFloatTy()
                     : element == Element::F16  ? builder.getHalfTy()
                     : element == Element::Bf16 ? builder.getInt16Ty()
                                                : builder.getInt32Ty();
  return builder.CreateBitCast(dwords,
                               llvm::FixedVectorType::get(type, 32 * registers.size() / type->getScalarSizeInBits()));
}

} // namespace

ir::Region fitToWmma(ir::Region region, const target::Target& destination) {
  const MatrixUnit unit = destination.matrixUnit;
  std::vector<engine::lane::NativeProduct> natives;
  for (const Instruction& instruction : instructions)
    if (unit == instruction.since || unit == MatrixUnit::Rdna4)
      natives.push_back(nativeProduct(instruction, unit, region.waveSize));
  return engine::lane::retileMatrices(std::move(region), natives);
}

llvm::SmallVector<Lanes> multiplyWithWmma(Builder& builder, const numerics::MatrixProduct& product,
                                          llvm::ArrayRef<Lanes> operands) {
  const numerics::ProductForm& form = product.form();
  const Instruction& instruction = *llvm::find_if(
      instructions, [&](const Instruction& other) { return other.a == form.a.element && other.b == form.b.element; });
  llvm::Value* c = vectorOf(builder, operands.take_front(form.registersOfC()), form.c.element);
  llvm::Value* a = vectorOf(builder, operands.slice(form.registersOfC(), form.registersOfA()), form.a.element);
  llvm::Value* b = vectorOf(builder, operands.take_back(form.registersOfB()), form.b.element);

  llvm::SmallVector<llvm::Value*, 6> arguments{a, b, c};
  if (form.c.element == Element::I32) {
    llvm::Value* clamps = builder.getFalse();
    const auto isSigned = [&](Element element) { return builder.getInt1(encodingOf(element).isSigned); };
    arguments = {isSigned(form.a.element), a, isSigned(form.b.element), b, c, clamps};
  }
  llvm::Value* sums = builder.CreateIntrinsic(c->getType(), instruction.intrinsic, arguments);
  llvm::SmallVector<Lanes> results;
  for (unsigned index = 0; index < product.results(); ++index)
    results.push_back({builder.CreateBitCast(builder.CreateExtractElement(sums, index), builder.getInt32Ty())});
  return results;
}

} // namespace drywave::rewrite

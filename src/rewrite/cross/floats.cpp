// A translated kernel rounds to nearest and keeps denormals, and each operation asks for anything else by itself.
//
// Roots, powers, logarithms and sines only ever come from the approximate instructions, so they become those again.
#include "rewrite/cross/floats.h"

#include "engine/arithmetic/arithmetic.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace drywave::rewrite {
namespace {

namespace intrinsic = llvm::Intrinsic;
using engine::lane::Builder;
using ir::Format, ir::Op;
using llvm::Value;
using Floats = llvm::SmallVector<Value*, 3>;

struct Approximation {
  Op op;
  intrinsic::ID instruction;
  bool flushes; ///< Whatever MODE says.
};

constexpr Approximation approximations[] = {
    {Op::FDiv, intrinsic::amdgcn_rcp, true},   {Op::FSqrt, intrinsic::amdgcn_sqrt, true},
    {Op::FRsqrt, intrinsic::amdgcn_rsq, true}, {Op::FExp2, intrinsic::amdgcn_exp2, true},
    {Op::FLog2, intrinsic::amdgcn_log, true},  {Op::FSin, intrinsic::amdgcn_sin, false},
    {Op::FCos, intrinsic::amdgcn_cos, false},
};

const Approximation* findApproximation(Op op) {
  const auto* found = std::ranges::find(approximations, op, &Approximation::op);
  return found == std::end(approximations) ? nullptr : found;
}

bool isBasic(Op op) { return op == Op::FAdd || op == Op::FMul || op == Op::FFma; }

/// What v_rcp_f32 and v_rcp_f16 become: a division of one that meets no denormal.
bool isReciprocal(const ir::Region& region, const ir::Node& node) {
  if (node.op != Op::FDiv || node.mode.format != Format::F32 ||
      !region.isConstant(node[0], std::bit_cast<uint32_t>(1.0F)))
    return false;
  const ir::Node& divisor = region[node[1]];
  return (node.mode.flushInputs && node.mode.flushResult) ||
         (divisor.op == Op::FConvert && divisor.inputMode().format == Format::F16);
}

/// LLVM would move arithmetic past a change of MODE, so the two stay together as assembly. Nor does it look for hazards
/// in there, hence the waits.
Value* roundAsTold(Builder& builder, const ir::Node& node, const Floats& floats) {
  const bool isFused = node.op == Op::FFma;
  const char* name = node.op == Op::FAdd ? "add" : "mul";
  const std::string text =
      fmt::format("s_waitcnt_depctr 0\ns_round_mode {}\nv_{}_f{} $0, $1, $2{}\ns_round_mode 0\ns_waitcnt_depctr 0",
                  std::to_underlying(node.mode.rounding) * 0b0101, isFused ? "fma" : name, ir::bitsOf(node.type),
                  isFused ? ", $3" : "");
  llvm::Type* type = floats[0]->getType();
  auto* signature = llvm::FunctionType::get(type, llvm::SmallVector<llvm::Type*>(floats.size(), type), false);
  return builder.CreateCall(llvm::InlineAsm::get(signature, text, isFused ? "=v,v,v,v" : "=v,v,v", false), floats);
}

Value* computeExactly(Builder& builder, const ir::Node& node, const Floats& floats, Value* lastOperand) {
  if (node.mode.rounding != ir::Rounding::NearestEven)
    return roundAsTold(builder, node, floats);
  switch (node.op) {
  case Op::FAdd:
    return builder.CreateFAdd(floats[0], floats[1]);
  case Op::FMul:
    return builder.CreateFMul(floats[0], floats[1]);
  case Op::FDiv:
    return builder.CreateFDiv(floats[0], floats[1]);
  case Op::FFma:
    return builder.CreateFMA(floats[0], floats[1], floats[2]);
  default:
    return builder.CreateLdexp(floats[0], lastOperand);
  }
}

} // namespace

bool isNativeFloat(const ir::Node& node) {
  const ir::FloatMode mode = node.mode;
  if (mode.format == Format::F16)
    return isBasic(node.op) && mode == ir::FloatMode{Format::F16};
  if (mode.rounding != ir::Rounding::NearestEven)
    return isBasic(node.op);
  return node.op == Op::FScale || findApproximation(node.op) != nullptr;
}

Value* computeNatively(Builder& builder, const ir::Region& region, const ir::Node& node,
                       llvm::ArrayRef<Value*> operands) {
  if (!ir::isFloat(node.op) || !isNativeFloat(node))
    return nullptr;
  const Format format = node.mode.format;
  const Approximation* approximation =
      node.op != Op::FDiv || isReciprocal(region, node) ? findApproximation(node.op) : nullptr;
  const auto flushIf = [&](bool wanted, Value* bits) {
    const bool isDone = approximation != nullptr && approximation->flushes && format == Format::F32;
    const ir::Node flush{.op = Op::FFlush, .type = node.type, .mode = {format}};
    return wanted && !isDone ? engine::emitArithmetic(builder, flush, {bits}) : bits;
  };

  llvm::Type* type =
      std::array{builder.getHalfTy(), builder.getFloatTy(), builder.getDoubleTy()}[std::to_underlying(format)];
  llvm::Type* bits = builder.getIntNTy(type->getScalarSizeInBits());
  Floats floats;
  for (Value* operand : node.op == Op::FScale ? operands.take_front() : operands)
    floats.push_back(builder.CreateBitCast(builder.CreateTrunc(flushIf(node.mode.flushInputs, operand), bits), type));
  Value* result = approximation != nullptr ? builder.CreateUnaryIntrinsic(approximation->instruction, floats.back())
                                           : computeExactly(builder, node, floats, operands.back());
  return flushIf(node.mode.flushResult,
                 builder.CreateZExt(builder.CreateBitCast(result, bits), operands[0]->getType()));
}

} // namespace drywave::rewrite

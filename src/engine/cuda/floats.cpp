#include "engine/cuda/floats.h"

#include "engine/arithmetic/arithmetic.h"
#include "engine/cuda/assembly.h"
#include "engine/lane/transfer.h"
#include "ir/evaluate.h"

#include <llvm/IR/PatternMatch.h>

namespace drywave::engine::cuda {
namespace {

using ir::Format, ir::Op;
using llvm::Value;
namespace pattern = llvm::PatternMatch;

/// The card's instruction for one of AMD's approximate ones, if they flush alike. Its logarithms and sines are left
/// alone: their error is absolute, and so is large beside a small result.
std::string_view approximationOf(const ir::Node& node) {
  if (node.mode.format != Format::F32)
    return {};
  const bool input = node.mode.flushInputs, result = node.mode.flushResult;
  return node.op == Op::FDiv && input && result ? "rcp"
         : node.op == Op::FSqrt && input        ? "sqrt"
         : node.op == Op::FRsqrt && input       ? "rsqrt"
         : node.op == Op::FExp2 && result       ? "ex2"
                                                : "";
}

bool isDirected(const ir::Node& node) {
  return isBetween(node.op, Op::FAdd, Op::FSqrt) && node.mode.format != Format::F16 &&
         node.mode.rounding != ir::Rounding::NearestEven;
}

class FloatOperation {
public:
  FloatOperation(lane::Builder& builder, const ir::Node& node)
      : builder_(builder), node_(node), width_(node.inputMode().format == Format::F64 ? 64 : 32),
        sign_(uint64_t{1} << (width_ - 1)), type_(width_ == 64 ? builder.getDoubleTy() : builder.getFloatTy()) {}

  Value* emit(lane::Values operands, bool approximates) {
    // The card's own negation does not keep a NaN's bits.
    if (node_.op == Op::FNeg || node_.op == Op::FAbs)
      return node_.op == Op::FNeg ? builder_.CreateXor(operands[0], sign_) : builder_.CreateAnd(operands[0], sign_ - 1);
    if (isBetween(node_.op, Op::FAdd, Op::FMax) || isBetween(node_.op, Op::FEq, Op::FLessEq))
      for (Value*& operand : operands)
        operand = withModifiers(operand);

    const bool divides = node_.op == Op::FDiv && !match(operands[0], pattern::m_SpecificInt(0x3f80'0000));
    if (const std::string_view name = approximationOf(node_); approximates && !name.empty() && !divides)
      return instruction(fmt::format("{}.approx.ftz", name), operands.back());
    if (!isPrimitive(node_))
      return inItsMode(operands);
    if (node_.op == Op::FMin || node_.op == Op::FMax)
      return instruction(node_.op == Op::FMin ? "min" : "max", operands);
    if ((node_.op == Op::FToS32 || node_.op == Op::FToU32) && width_ == 32)
      return assemble(builder_, node_.op == Op::FToS32 ? "cvt.rzi.s32.f32 $0, $1;" : "cvt.rzi.u32.f32 $0, $1;",
                      builder_.getInt32Ty(), asFloat(operands[0]));
    Value* result = emitArithmetic(builder_, node_, operands);
    if (node_.op == Op::FConvert && node_.mode.format == Format::F16) // The card's NaN is 0x7fff.
      return builder_.CreateSelect(builder_.CreateFCmpUNO(asFloat(operands[0]), asFloat(operands[0])),
                                   builder_.getInt32(0x7e00), result);
    return result;
  }

private:
  Value* asFloat(Value* bits) { return builder_.CreateBitCast(bits, type_); }
  Value* bitsOf(Value* number) { return builder_.CreateBitCast(number, builder_.getIntNTy(width_)); }

  /// Arithmetic treats all NaNs alike, so here an edit of the sign can be a modifier, which is free.
  Value* withModifiers(Value* bits) {
    Value* plain = nullptr;
    if (match(bits, m_Xor(pattern::m_Value(plain), pattern::m_SpecificInt(sign_))))
      return bitsOf(builder_.CreateFNeg(asFloat(withModifiers(plain))));
    if (match(bits, m_And(pattern::m_Value(plain), pattern::m_SpecificInt(sign_ - 1))))
      return bitsOf(builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, asFloat(plain)));
    return bits;
  }

  Value* instruction(std::string_view name, llvm::ArrayRef<Value*> operands) {
    std::string text = fmt::format("{}.f{} $0", name, width_);
    lane::Values numbers;
    for (Value* operand : operands) {
      numbers.push_back(asFloat(operand));
      text += fmt::format(", ${}", numbers.size());
    }
    return bitsOf(assemble(builder_, text + ';', type_, numbers));
  }

  Value* inItsMode(lane::Values operands) {
    constexpr std::array names{"add", "mul", "fma", "div", "sqrt"};
    constexpr std::array directions{"rn", "rp", "rm", "rz"};
    auto flushedIf = [&](bool flushes, Value* bits) {
      return flushes ? emitArithmetic(builder_, {.op = Op::FFlush, .mode = {node_.mode.format}}, bits) : bits;
    };
    for (Value*& operand : operands)
      operand = flushedIf(node_.mode.flushInputs, operand);
    const std::string name = fmt::format("{}.{}", names.at(std::to_underlying(node_.op) - std::to_underlying(Op::FAdd)),
                                         directions[std::to_underlying(node_.mode.rounding)]);
    return flushedIf(node_.mode.flushResult, instruction(name, operands));
  }

  lane::Builder& builder_;
  const ir::Node& node_;
  unsigned width_;
  uint64_t sign_;
  llvm::Type* type_;
};

} // namespace

bool isNativeFloat(const ir::Node& node, bool approximates) {
  return isDirected(node) || (approximates && !approximationOf(node).empty());
}

Value* emitFloat(lane::Builder& builder, const ir::Node& node, llvm::ArrayRef<Value*> operands, bool approximates) {
  return FloatOperation(builder, node).emit(lane::Values(operands), approximates);
}

} // namespace drywave::engine::cuda

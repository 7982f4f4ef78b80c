// The primitive operations in LLVM IR. Each must give the bits that its function in ir/evaluate.h gives.

#include "engine/arithmetic/arithmetic.h"

namespace drywave::engine {
namespace {

using ir::Format, ir::Op;
using llvm::Value;
using Builder = llvm::IRBuilder<>;
namespace intrinsic = llvm::Intrinsic;

class Arithmetic {
public:
  Arithmetic(Builder& builder, const ir::Node& node, llvm::ArrayRef<Value*> operands)
      : builder_(builder), node_(node), operands_(operands), shape_(operands[0]->getType()) {}

  Value* onIntegers() {
    Value *a = operands_[0], *b = operands_.size() > 1 ? operands_[1] : nullptr;
    const unsigned width = shape_->getScalarSizeInBits();
    auto binary = [&](intrinsic::ID id) { return builder_.CreateBinaryIntrinsic(id, a, b); };
    auto count = [&] { return builder_.CreateZExt(builder_.CreateAnd(b, width - 1), shape_); };
    auto countZeros = [&](intrinsic::ID id) {
      return resize(builder_.CreateBinaryIntrinsic(id, a, builder_.getFalse()), 32);
    };
    switch (node_.op) {
    case Op::Add:
      return builder_.CreateAdd(a, b);
    case Op::Sub:
      return builder_.CreateSub(a, b);
    case Op::Mul:
      return builder_.CreateMul(a, b);
    case Op::MulHighU:
    case Op::MulHighS: {
      auto wide = [&](Value* x) { return builder_.CreateIntCast(x, integers(2 * width), node_.op == Op::MulHighS); };
      return resize(builder_.CreateLShr(builder_.CreateMul(wide(a), wide(b)), width), width);
    }
    case Op::And:
      return builder_.CreateAnd(a, b);
    case Op::Or:
      return builder_.CreateOr(a, b);
    case Op::Xor:
      return builder_.CreateXor(a, b);
    case Op::Shl:
      return builder_.CreateShl(a, count());
    case Op::ShrU:
      return builder_.CreateLShr(a, count());
    case Op::ShrS:
      return builder_.CreateAShr(a, count());
    case Op::MinU:
      return binary(intrinsic::umin);
    case Op::MinS:
      return binary(intrinsic::smin);
    case Op::MaxU:
      return binary(intrinsic::umax);
    case Op::MaxS:
      return binary(intrinsic::smax);
    case Op::Eq:
      return builder_.CreateICmpEQ(a, b);
    case Op::LessU:
      return builder_.CreateICmpULT(a, b);
    case Op::LessS:
      return builder_.CreateICmpSLT(a, b);
    case Op::Select:
      return builder_.CreateSelect(a, b, operands_[2]);
    case Op::ExtendU:
      return resize(a, 64);
    case Op::ExtendS:
      return builder_.CreateSExt(a, integers(64));
    case Op::Low:
      return resize(a, 32);
    case Op::High:
      return resize(builder_.CreateLShr(a, 32), 32);
    case Op::Pack:
      return builder_.CreateOr(resize(a, 64), builder_.CreateShl(resize(b, 64), 32));
    case Op::PopCount:
      return resize(builder_.CreateUnaryIntrinsic(intrinsic::ctpop, a), 32);
    case Op::LeadingZeros:
      return countZeros(intrinsic::ctlz);
    case Op::TrailingZeros:
      return countZeros(intrinsic::cttz);
    case Op::ReverseBits:
      return builder_.CreateUnaryIntrinsic(intrinsic::bitreverse, a);
    default:
      return a;
    }
  }

  Value* onFloats() {
    llvm::Type* result = floats(node_.mode.format);
    if (node_.op == Op::FFromU32)
      return bitsOf(builder_.CreateUIToFP(operands_[0], result));
    if (node_.op == Op::FFromS32)
      return bitsOf(builder_.CreateSIToFP(operands_[0], result));
    Value *a = floatOperand(0), *b = operands_.size() > 1 ? floatOperand(1) : nullptr;
    auto unary = [&](intrinsic::ID id) { return bitsOf(builder_.CreateUnaryIntrinsic(id, a)); };
    switch (node_.op) {
    case Op::FNeg:
      return bitsOf(builder_.CreateFNeg(a));
    case Op::FAbs:
      return unary(intrinsic::fabs);
    case Op::FAdd:
      return bitsOf(builder_.CreateFAdd(a, b));
    case Op::FMul:
      return bitsOf(builder_.CreateFMul(a, b));
    case Op::FFma:
      return bitsOf(builder_.CreateFMA(a, b, floatOperand(2)));
    case Op::FDiv:
      return bitsOf(builder_.CreateFDiv(a, b));
    case Op::FSqrt:
      return unary(intrinsic::sqrt);
    case Op::FMin:
    case Op::FMax:
      return extreme(a, b, node_.op == Op::FMin);
    case Op::FFloor:
      return unary(intrinsic::floor);
    case Op::FCeil:
      return unary(intrinsic::ceil);
    case Op::FTrunc:
      return unary(intrinsic::trunc);
    case Op::FRoundEven:
      return unary(intrinsic::nearbyint);
    case Op::FConvert:
      return bitsOf(builder_.CreateFPCast(a, result));
    case Op::FToU32:
    case Op::FToS32:
      return saturated(a, node_.op == Op::FToS32);
    case Op::FEq:
      return builder_.CreateFCmpOEQ(a, b);
    case Op::FLess:
      return builder_.CreateFCmpOLT(a, b);
    case Op::FLessEq:
      return builder_.CreateFCmpOLE(a, b);
    case Op::FFlush: {
      Value* exponent = builder_.CreateAnd(operands_[0], bitsOf(llvm::ConstantFP::getInfinity(result)));
      Value* zero = builder_.CreateAnd(operands_[0], bitsOf(llvm::ConstantFP::getZero(result, true)));
      return builder_.CreateSelect(builder_.CreateIsNull(exponent), zero, operands_[0]);
    }
    default:
      return builder_.CreateSelect(builder_.CreateFCmpUNO(a, a), bitsOf(llvm::ConstantFP::getQNaN(result)),
                                   operands_[0]);
    }
  }

private:
  llvm::Type* integers(unsigned bits) const { return shape_->getWithNewBitWidth(bits); }
  llvm::Type* floats(Format format) const {
    return shape_->getWithNewType(format == Format::F16   ? builder_.getHalfTy()
                                  : format == Format::F32 ? builder_.getFloatTy()
                                                          : builder_.getDoubleTy());
  }
  Value* resize(Value* value, unsigned bits) { return builder_.CreateZExtOrTrunc(value, integers(bits)); }

  Value* floatOperand(unsigned index) {
    llvm::Type* type = floats(node_.inputMode().format);
    // Most operands were floats a moment ago.
    if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(operands_[index]); cast && cast->getSrcTy() == type)
      return cast->getOperand(0);
    return builder_.CreateBitCast(resize(operands_[index], type->getScalarSizeInBits()), type);
  }

  Value* bitsOf(Value* number) {
    const unsigned bits = number->getType()->getScalarSizeInBits();
    return resize(builder_.CreateBitCast(number, integers(bits)), std::max(bits, 32U));
  }

  Value* extreme(Value* a, Value* b, bool lower) {
    if (llvm::isa<llvm::Constant>(a))
      std::swap(a, b);
    // The host's instruction gives `b` when either is a NaN, and when they are equal.
    Value* host =
        bitsOf(builder_.CreateSelect(lower ? builder_.CreateFCmpOLT(a, b) : builder_.CreateFCmpOGT(a, b), a, b));
    Value* tie = lower ? builder_.CreateOr(bitsOf(a), bitsOf(b)) : builder_.CreateAnd(bitsOf(a), bitsOf(b));
    return builder_.CreateSelect(builder_.CreateFCmpUNO(b, b), bitsOf(a),
                                 builder_.CreateSelect(builder_.CreateFCmpOEQ(a, b), tie, host));
  }

  /// LLVM's own saturating conversions go lane by lane on x86.
  Value* saturated(Value* x, bool isSigned) {
    auto number = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };
    auto integer = [&](uint32_t value) { return llvm::ConstantInt::get(integers(32), value); };
    Value* lowest = number(isSigned ? -0x1p31 : 0);
    Value* clamped = builder_.CreateSelect(builder_.CreateFCmpOGT(x, lowest), x, lowest);
    Value* whole =
        isSigned ? builder_.CreateFPToSI(clamped, integers(32)) : builder_.CreateFPToUI(clamped, integers(32));
    whole = builder_.CreateSelect(builder_.CreateFCmpOGE(x, number(isSigned ? 0x1p31 : 0x1p32)),
                                  integer(isSigned ? 0x7fff'ffff : 0xffff'ffff), whole);
    return isSigned ? builder_.CreateSelect(builder_.CreateFCmpORD(x, x), whole, integer(0)) : whole;
  }

  Builder& builder_;
  const ir::Node& node_;
  llvm::ArrayRef<Value*> operands_;
  llvm::Type* shape_;
};

} // namespace

Value* emitArithmetic(Builder& builder, const ir::Node& node, llvm::ArrayRef<Value*> operands) {
  Arithmetic arithmetic(builder, node, operands);
  return isFloat(node.op) ? arithmetic.onFloats() : arithmetic.onIntegers();
}

} // namespace drywave::engine

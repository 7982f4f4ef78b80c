// The AMDGPU back end of per-lane lowering. A wave stays a wave of the same size, and each lane a thread.
//
// The original's EXEC is only a value here. So the kernel starts by waking the lanes that a partial wave lacks: code
// parks scalars in them, and reads them back whatever EXEC says.
#include "rewrite/cross/bitcode.h"

#include "engine/lane/prepare.h"
#include "engine/lane/transfer.h"
#include "rewrite/cross/floats.h"
#include "rewrite/cross/wmma.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace drywave::rewrite {
namespace {

namespace lane = engine::lane;
namespace intrinsic = llvm::Intrinsic;
namespace address_space = llvm::AMDGPUAS;
using ir::Input, ir::Op, ir::Space;
using llvm::Value;

/// Where a dispatch packet keeps the size of a workgroup, of the grid in work-items, and of LDS.
constexpr unsigned packetBlock = 4, packetGrid = 12, packetLdsBytes = 28;

constexpr std::array workitemIds{intrinsic::amdgcn_workitem_id_x, intrinsic::amdgcn_workitem_id_y,
                                 intrinsic::amdgcn_workitem_id_z};
constexpr std::array workgroupIds{intrinsic::amdgcn_workgroup_id_x, intrinsic::amdgcn_workgroup_id_y,
                                  intrinsic::amdgcn_workgroup_id_z};

class Amdgpu final : public lane::Backend {
public:
  Amdgpu(lane::Builder& builder, const ir::Region& region, const object::Kernel& kernel,
         const target::Target& destination)
      : Backend(builder, region.waveSize), region_(region), descriptor_(kernel.descriptor), destination_(destination),
        function_(*builder.GetInsertBlock()->getParent()), launched_(call(intrinsic::amdgcn_init_whole_wave)),
        scratch_(allocateScratch()) {}

  Value* thread() override {
    Value* low = call(intrinsic::amdgcn_mbcnt_lo, {builder.getInt32(~0U), builder.getInt32(0)});
    Value* number = warpSize == 32 ? low : call(intrinsic::amdgcn_mbcnt_hi, {builder.getInt32(~0U), low});
    return builder.CreateAnd(number, warpSize - 1);
  }

  Value* input(Input which) override {
    Value* value = inputOfAnyType(which);
    return value->getType()->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty())
                                           : builder.CreateZExt(value, builder.getInt64Ty());
  }

  Value* arithmetic(const ir::Node& node, llvm::ArrayRef<Value*> operands) override {
    if (node.op == Op::Spread)
      return builder.CreateIntrinsic(builder.getInt1Ty(), intrinsic::amdgcn_inverse_ballot, operands);
    return computeNatively(builder, region_, node, operands);
  }

  Value* ballot(Value* condition) override {
    return builder.CreateIntrinsic(builder.getIntNTy(warpSize), intrinsic::amdgcn_ballot, {condition});
  }

  Value* shuffle(Value* dword, Value* from) override {
    Value* address = builder.CreateShl(from, 2);
    Value* near = call(intrinsic::amdgcn_ds_bpermute, {address, dword});
    if (warpSize == 32 || destination_.generation != target::Generation::Gfx11)
      return near;
    // On gfx11 a lane reaches only its own half of the wave.
    Value* swapped = builder.CreateUnaryIntrinsic(intrinsic::amdgcn_permlane64, dword);
    Value* far = call(intrinsic::amdgcn_ds_bpermute, {address, swapped});
    return builder.CreateSelect(builder.CreateICmpULT(builder.CreateXor(from, thread()), builder.getInt32(32)), near,
                                far);
  }

  Value* broadcast(Value* dword, Value* from) override {
    return builder.CreateIntrinsic(dword->getType(), intrinsic::amdgcn_readlane, {dword, from});
  }

  llvm::SmallVector<lane::Lanes> multiply(const numerics::MatrixProduct& product,
                                          llvm::ArrayRef<lane::Lanes> operands) override {
    return multiplyWithWmma(builder, product, operands);
  }

  void transfer(llvm::MutableArrayRef<lane::Transfer> batch) override {
    for (lane::Transfer& each : batch) {
      lane::Transfer::Lane& only = each.lanes[0];
      const ir::Access access = each.access();
      // Only the scalar unit rounds addresses down, and only an atomic needs them aligned.
      const unsigned alignment = each.node->op == Op::Atomic             ? access.bytes
                                 : access.counter == ir::Counter::Scalar ? std::min<unsigned>(access.bytes, 4)
                                                                         : 1;
      only.results = lane::accessWithinRoom(builder, each, only, pointerFor(each), alignment);
    }
  }

  void keepLockstep() override {
    fence(ir::Scope::Wave);
    call(intrinsic::amdgcn_wave_barrier);
  }

  void fence(ir::Scope scope) override {
    builder.CreateFence(llvm::AtomicOrdering::AcquireRelease, lane::syncScopeOf(builder, scope));
  }

  void barrier() override {
    const llvm::SyncScope::ID workgroup = lane::syncScopeOf(builder, ir::Scope::Workgroup);
    builder.CreateFence(llvm::AtomicOrdering::Release, workgroup);
    call(intrinsic::amdgcn_s_barrier);
    builder.CreateFence(llvm::AtomicOrdering::Acquire, workgroup);
  }

  void sleep() override { call(intrinsic::amdgcn_s_sleep, {builder.getInt32(1)}); }
  Value* clock() override { return call(intrinsic::readsteadycounter); }

  void message(const ir::Node& node, Value* payload) override {
    fence(ir::Scope::System);
    call(intrinsic::amdgcn_s_sendmsg, {builder.getInt32(node.immediate), payload});
  }

  /// All stops share one trap, since LLVM miscompiles a kernel with several for gfx11.
  void stop(const ir::Node& /*node*/) override {
    if (trap_ == nullptr) {
      trap_ = llvm::BasicBlock::Create(builder.getContext(), "trap", &function_);
      lane::Builder inTrap(trap_);
      inTrap.CreateIntrinsic(intrinsic::trap, {});
      inTrap.CreateUnreachable();
    }
    builder.CreateBr(trap_);
  }

private:
  Value* call(intrinsic::ID id, llvm::ArrayRef<Value*> arguments = {}) {
    return builder.CreateIntrinsic(id, arguments);
  }

  /// A stack of unknown size must lie above all that LLVM allocates, which is where it puts a block of unknown size.
  Value* allocateScratch() {
    Value* bytes = builder.getInt32(descriptor_.scratchBytes);
    if (descriptor_.dynamicStack) {
      auto* type = llvm::FunctionType::get(builder.getInt32Ty(), {builder.getInt32Ty()}, false);
      bytes = builder.CreateCall(llvm::InlineAsm::get(type, "", "=s,0", false), {bytes});
    }
    llvm::AllocaInst* scratch = builder.CreateAlloca(builder.getInt8Ty(), address_space::PRIVATE_ADDRESS, bytes);
    scratch->setAlignment(llvm::Align(16));
    return scratch;
  }

  Value* fromPacket(unsigned offset, unsigned bits) {
    Value* field = builder.CreateConstGEP1_32(builder.getInt8Ty(), call(intrinsic::amdgcn_dispatch_ptr), offset);
    return builder.CreateZExt(builder.CreateLoad(builder.getIntNTy(bits), field), builder.getInt32Ty());
  }

  /// The last workgroup of a dimension may be smaller than the others.
  Value* blockSize(unsigned dimension) {
    Value* whole = fromPacket(packetBlock + (2 * dimension), 16);
    Value* before = builder.CreateMul(call(workgroupIds[dimension]), whole);
    return builder.CreateBinaryIntrinsic(intrinsic::umin, whole,
                                         builder.CreateSub(fromPacket(packetGrid + (4 * dimension), 32), before));
  }

  Value* waveIndex() {
    Value* position = builder.getInt32(0);
    for (const unsigned dimension : {2, 1, 0}) {
      Value* id = broadcast(call(workitemIds[dimension]), builder.getInt32(0));
      position = builder.CreateAdd(builder.CreateMul(position, blockSize(dimension)), id);
    }
    return builder.CreateUDiv(position, builder.getInt32(warpSize));
  }

  Value* waveCount() {
    Value* threads = builder.getInt32(1);
    for (const unsigned dimension : {0, 1, 2})
      threads = builder.CreateMul(threads, blockSize(dimension));
    return builder.CreateUDiv(builder.CreateAdd(threads, builder.getInt32(warpSize - 1)), builder.getInt32(warpSize));
  }

  Value* inputOfAnyType(Input which) {
    const auto dimensionFrom = [&](Input first) { return std::to_underlying(which) - std::to_underlying(first); };
    switch (which) {
    case Input::ImageAddress:
      return function_.getParent()->getNamedGlobal(imageSymbol);
    case Input::KernargAddress:
      return function_.getArg(0);
    case Input::PacketAddress:
      return call(intrinsic::amdgcn_dispatch_ptr);
    case Input::QueueAddress:
      return call(intrinsic::amdgcn_queue_ptr);
    case Input::DispatchId:
      return call(intrinsic::amdgcn_dispatch_id);
    case Input::WorkgroupX:
    case Input::WorkgroupY:
    case Input::WorkgroupZ:
      return call(workgroupIds[dimensionFrom(Input::WorkgroupX)]);
    case Input::WorkitemX:
    case Input::WorkitemY:
    case Input::WorkitemZ: {
      // A lane that was not launched has no id, whatever LLVM believes of its range.
      Value* id = call(workitemIds[dimensionFrom(Input::WorkitemX)]);
      return builder.CreateSelect(launched_, id, builder.getInt32(0));
    }
    case Input::WaveIndex:
      return waveIndex();
    case Input::WaveCount:
      return waveCount();
    case Input::LaunchedLanes:
      return ballot(launched_);
    case Input::ScratchBytes:
      return builder.getInt32(descriptor_.scratchBytes);
    case Input::LdsBytes:
      return fromPacket(packetLdsBytes, 32);
    case Input::ScratchAddress:
      break;
    }
    throw unsupported("scratch has no address");
  }

  /// Whether the address lies in the arguments or the packet, which nothing writes while the kernel runs.
  bool isInConstants(ir::Value address, unsigned depth = 4) const {
    const ir::Node& node = region_[address];
    if (node.op == Op::Input)
      return node.immediate == std::to_underlying(Input::KernargAddress) ||
             node.immediate == std::to_underlying(Input::PacketAddress);
    return depth != 0 && (node.op == Op::Add || node.op == Op::And) &&
           (isInConstants(node[0], depth - 1) || isInConstants(node[1], depth - 1));
  }

  Value* pointerFor(const lane::Transfer& transfer) {
    Value* address = transfer.lanes[0].address;
    if (transfer.space == Space::Scratch)
      return builder.CreatePtrAdd(scratch_, address);
    const ir::Node& node = *transfer.node;
    const bool isConstant =
        node.op == Op::Load && (isInConstants(node[ir::AccessBase]) || isInConstants(node[ir::AccessIndex]));
    return builder.CreateIntToPtr(address, builder.getPtrTy(transfer.space == Space::Lds ? address_space::LOCAL_ADDRESS
                                                            : isConstant ? address_space::CONSTANT_ADDRESS
                                                                         : address_space::GLOBAL_ADDRESS));
  }

  const ir::Region& region_;
  const object::KernelDescriptor& descriptor_;
  const target::Target& destination_;
  llvm::Function& function_;
  Value* launched_;
  Value* scratch_;
  llvm::BasicBlock* trap_ = nullptr;
};

llvm::Function& declareKernel(llvm::Module& module, const object::Kernel& kernel) {
  llvm::LLVMContext& context = module.getContext();
  const auto bytes = [&](uint64_t count) { return llvm::ArrayType::get(llvm::Type::getInt8Ty(context), count); };
  auto* image =
      new llvm::GlobalVariable(module, bytes(0), false, llvm::GlobalValue::ExternalLinkage, nullptr, imageSymbol,
                               nullptr, llvm::GlobalValue::NotThreadLocal, address_space::GLOBAL_ADDRESS);
  image->setVisibility(llvm::GlobalValue::HiddenVisibility);

  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context),
                                       {llvm::PointerType::get(context, address_space::CONSTANT_ADDRESS)}, false);
  llvm::Function& function = *llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, "kernel", module);
  function.setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  function.addParamAttr(0, llvm::Attribute::getWithByRefType(context, bytes(std::max(kernel.kernargBytes, 4U))));
  function.addParamAttr(0, llvm::Attribute::getWithAlignment(context, llvm::Align(16)));
  // Every lane runs, however few were launched.
  const unsigned threads = std::clamp(kernel.maxBlockThreads, kernel.descriptor.waveSize, 1024U);
  function.addFnAttr("amdgpu-flat-work-group-size", fmt::format("1,{}", threads));
  function.addFnAttr("no-jump-tables", "true");
  function.addFnAttr("no-builtins");
  function.addFnAttr(llvm::Attribute::NoImplicitFloat);
  function.setConvergent();
  function.setDoesNotThrow();
  return function;
}

} // namespace

ir::Region prepareForAmdgpu(ir::Region region, const target::Target& destination) {
  const auto matrices = [&](ir::Region whole) { return fitToWmma(std::move(whole), destination); };
  return lane::prepare(std::move(region), {.isNative = isNativeFloat, .matrices = matrices});
}

std::string bitcodeOf(const ir::Region& region, const object::Kernel& kernel, const target::Target& destination) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("translation", context);
  module.setTargetTriple(llvm::Triple("amdgcn-amd-amdhsa"));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  lane::Builder builder(llvm::BasicBlock::Create(context, "", &declareKernel(module, kernel)));
  Amdgpu backend(builder, region, kernel, destination);
  lane::lower(region, backend);

  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return bitcode;
}

} // namespace drywave::rewrite

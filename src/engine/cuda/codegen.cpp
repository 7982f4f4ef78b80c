// From a prepared region to PTX.

#include "engine/cuda/assembly.h"
#include "engine/cuda/backend.h"
#include "engine/cuda/routines.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace drywave::engine::cuda {
namespace {

std::unique_ptr<llvm::TargetMachine> machineFor(unsigned sm) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  const llvm::Triple triple("nvptx64-nvidia-cuda");
  std::string problem;
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  // The driver compiles PTX for any later card, and nothing newer than these is used.
  const char* cpu = sm >= 90 ? "sm_90" : sm >= 80 ? "sm_80" : "sm_70";
  return std::unique_ptr<llvm::TargetMachine>(llvm::TargetRegistry::lookupTarget(triple, problem)
                                                  ->createTargetMachine(triple, cpu, "+ptx78", options, std::nullopt,
                                                                        std::nullopt, llvm::CodeGenOptLevel::Less));
}

llvm::Function& declareKernel(llvm::Module& module, const Settings& settings) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* parameters = llvm::ArrayType::get(llvm::Type::getInt64Ty(context), sizeof(Parameters) / sizeof(uint64_t));
  llvm::Function* kernel =
      llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false),
                             llvm::Function::ExternalLinkage, "kernel", module);
  kernel->setCallingConv(llvm::CallingConv::PTX_Kernel);
  kernel->setConvergent();
  kernel->addFnAttr("nvvm.maxntid", std::to_string(settings.waves * warpSize));
  kernel->addFnAttr(llvm::Attribute::NoImplicitFloat); // An edit of a sign bit must stay one.
  return *kernel;
}

/// Local memory has no atomics, and needs none.
void lowerAtomicsOnScratch(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel)))
    if (auto* modify = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
        modify && modify->getPointerAddressSpace() == 0)
      llvm::lowerAtomicRMWInst(modify);
    else if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
             swap && swap->getPointerAddressSpace() == 0)
      llvm::lowerAtomicCmpXchgInst(swap);
}

std::vector<llvm::CallInst*> findUses(llvm::Function& kernel, llvm::StringRef assembly) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(kernel))
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      if (auto* text = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
          text && text->getAsmString() == assembly)
        calls.push_back(call);
  return calls;
}

/// An address that was aligned in every thread is aligned in the one that borrows it. Returns whether there was any.
bool keepAlignmentThroughShuffles(llvm::Function& kernel) {
  bool found = false;
  for (llvm::CallInst* call : findUses(kernel, indexedShuffle)) {
    const llvm::KnownBits known = computeKnownBits(call->getArgOperand(0), kernel.getDataLayout());
    if (known.countMinTrailingZeros() == 0)
      continue;
    auto* masked = llvm::BinaryOperator::CreateAnd(call, llvm::ConstantInt::get(call->getType(), ~known.Zero), "",
                                                   std::next(call->getIterator()));
    call->replaceUsesWithIf(masked, [&](const llvm::Use& use) { return use.getUser() != masked; });
    found = true;
  }
  return found;
}

void foldVotes(llvm::Function& kernel) {
  for (llvm::CallInst* call : findUses(kernel, anyVote))
    if (llvm::isa<llvm::Constant>(call->getArgOperand(0)))
      call->replaceAllUsesWith(call->getArgOperand(0));
}

/// LLVM stores the low bits of a wider register with no truncation between. If a float instruction wrote that register,
/// NVIDIA's assembler converts its value to an integer instead. A move prevents that, and costs nothing.
void moveBeforeNarrowStores(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr || llvm::isa<llvm::Constant>(store->getValueOperand()))
      continue;
    llvm::Type* type = store->getValueOperand()->getType();
    if (!type->isIntegerTy() || type->getIntegerBitWidth() > 32)
      continue;
    lane::Builder builder(store);
    llvm::Value* dword = builder.CreateZExt(store->getValueOperand(), builder.getInt32Ty());
    store->setOperand(0, builder.CreateTrunc(assemble(builder, "mov.b32 $0, $1;", dword->getType(), dword), type));
  }
}

void runPasses(llvm::Module& module, llvm::TargetMachine& machine, llvm::StringRef pipeline) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager calls;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(calls);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

} // namespace

GeneratedKernel generateKernel(const ir::Region& prepared, const Settings& settings) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(settings.sm);
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(routines, diagnostic, context);
  if (!module)
    throw std::logic_error("the routines do not parse: " + diagnostic.getMessage().str());
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  context.setDiscardValueNames(true);

  llvm::Function& kernel = declareKernel(*module, settings);
  lane::Builder builder(llvm::BasicBlock::Create(context, "", &kernel));
  Backend backend(builder, prepared, settings);
  lower(prepared, backend);
  std::string problem;
  if (llvm::raw_string_ostream stream(problem); llvm::verifyModule(*module, &stream))
    throw std::logic_error("the code generator wrote invalid LLVM IR: " + problem);

  // The guest's compiler has shaped the loops and the card's will again. What is left is to decide checks.
  lowerAtomicsOnScratch(kernel);
  constexpr const char* simplify =
      "function(sroa,adce,early-cse,instcombine<no-verify-fixpoint>,correlated-propagation,instsimplify)";
  runPasses(*module, *machine, simplify);
  if (keepAlignmentThroughShuffles(kernel))
    runPasses(*module, *machine, simplify);
  foldVotes(kernel);
  runPasses(*module, *machine,
            "function(instsimplify,simplifycfg,sroa,adce,instcombine<no-verify-fixpoint>),globaldce");

  moveBeforeNarrowStores(kernel);

  llvm::SmallString<0> ptx;
  llvm::raw_svector_ostream stream(ptx);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
  passes.run(*module);
  return {std::move(backend.guesses), std::string(ptx)};
}

} // namespace drywave::engine::cuda

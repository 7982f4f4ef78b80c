#include "engine/codegen/codegen.h"

#include "engine/codegen/emitter.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>

namespace drywave::engine::codegen {
namespace {

void initialiseLlvm() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  // The wave IR or the processor does the work of these passes, and they are among the slowest on long functions.
  const std::array options = {"drywave",
                              "-disable-lsr",
                              "-enable-misched=false",
                              "-enable-post-misched=false",
                              "-disable-cgp",
                              "-disable-machine-sink",
                              "-disable-early-ifcvt",
                              "-disable-branch-fold",
                              "-disable-tail-duplicate",
                              "-disable-early-taildup",
                              "-disable-constant-hoisting",
                              "-enable-shrink-wrap=false",
                              "-x86-cmov-converter=false"};
  llvm::cl::ParseCommandLineOptions(options.size(), options.data(), "", nullptr, nullptr, "DRYWAVE_LLVM_OPTIONS");
}

std::unique_ptr<llvm::TargetMachine> machineFor(const Cpu& cpu) {
  static std::once_flag once;
  std::call_once(once, initialiseLlvm);
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr)
    throw unsupported("LLVM cannot generate code for this machine: {}", problem);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, cpu.name, cpu.features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small, llvm::CodeGenOptLevel::Less));
}

} // namespace

Bytes generateObject(const Plan& plan, const Cpu& cpu) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(cpu);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("region", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());

  llvm::Type* pointer = llvm::PointerType::get(context, 0);
  auto* type = llvm::FunctionType::get(llvm::Type::getInt32Ty(context), {pointer, pointer}, false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, entrySymbol, module);
  function->setDoesNotThrow();
  emitRegion(plan, *function);

  std::string problem;
  if (llvm::raw_string_ostream stream(problem); llvm::verifyFunction(*function, &stream))
    throw std::logic_error("the code generator wrote invalid LLVM IR: " + problem);

  llvm::SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  return {object.begin(), object.end()};
}

} // namespace drywave::engine::codegen

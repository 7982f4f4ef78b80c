// The new code follows the original's image, which stays where it was. So every address that the original computes,
// of a variable or of a function, means what it did. That of a function now only tells a call where to go.
#include "rewrite/cross/across.h"

#include "isa/decoder.h"
#include "lift/lifter.h"
#include "lift/program.h"
#include "rewrite/base/elf_editor.h"
#include "rewrite/cross/bitcode.h"
#include "rewrite/cross/machine_code.h"
#include "support/bits.h"
#include "support/parallel.h"

namespace drywave::rewrite {
namespace {

using target::Generation;

constexpr uint64_t entryAlignment = 256;

void checkTargets(const target::Target& from, const target::Target& to) {
  if (to.generation != Generation::Gfx11 && to.generation != Generation::Gfx12)
    throw unsupported("code for {} cannot become code for {}: a change of family must lead to gfx11 or gfx12",
                      from.name, to.name);
  if (from.generation == Generation::Gfx1250)
    throw unsupported("code for {} cannot be translated to another family", from.name);
}

/// The emulator minds an instruction only when a wave reaches it. A translation must not hold such a surprise.
void refuseWhatCannotRun(const ir::Region& region, const object::CodeObject& code, const lift::Machine& machine) {
  isa::Decoder decoder(*machine.target, region.waveSize);
  for (const ir::Node& node : region.nodes) {
    if (node.op == ir::Op::StopIf && region.isConstant(node[0]) &&
        region.errors[node.immediate].kind() != ErrorKind::KernelFault)
      throw unsupported("{}", region.errors[node.immediate].what());
    if (node.op != ir::Op::Apply && node.op != ir::Op::Atomic)
      continue;
    // The emulator keeps the global wave sync unit in memory that real hardware lacks.
    const isa::Instruction instruction = decoder.decode(code.codeAt(node.address), node.address);
    if (node.op == ir::Op::Apply || instruction.mnemonic.starts_with("ds_gws"))
      throw lift::at(instruction, unsupported("{} cannot be translated to another family", instruction.mnemonic));
  }
}

/// The lowering knows an instruction only by its address.
Error withInstruction(const Error& error, const object::CodeObject& code, const lift::Machine& machine) {
  const std::string_view message = error.what();
  const size_t place = message.find(" at 0x");
  if (place == std::string_view::npos)
    return error;
  const uint64_t address = std::strtoull(error.what() + place + 4, nullptr, 16);
  const auto instruction =
      isa::Decoder(*machine.target, machine.descriptor.waveSize).tryDecode(code.codeAt(address), address);
  return instruction ? Error(error.kind(), fmt::format("{}: `{}`", message, instruction->text)) : error;
}

CompiledKernel compileKernel(const object::CodeObject& code, const object::Kernel& kernel, const target::Target& to) {
  const lift::Machine machine{.target = &code.target()->hardware(),
                              .descriptor = kernel.descriptor,
                              .eccOff = code.target().sramEcc == target::Setting::Off};
  const ir::Region region = prepareForAmdgpu(lift::liftProgram(code, machine, std::nullopt), to);
  refuseWhatCannotRun(region, code, machine);
  try {
    return {bitcodeOf(region, kernel, to), to, region.waveSize};
  } catch (const Error& error) {
    throw withInstruction(error, code, machine);
  }
}

/// What the original promises a launch, with what the new code needs.
object::Kernel described(object::Kernel kernel, const object::Kernel& needs, uint64_t entry) {
  const object::KernelDescriptor old = std::exchange(kernel.descriptor, needs.descriptor);
  kernel.descriptor.entry = entry;
  kernel.descriptor.ldsBytes = old.ldsBytes;
  kernel.descriptor.kernargBytes = old.kernargBytes;
  kernel.descriptor.dynamicStack = old.dynamicStack;
  kernel.descriptor.scratchBytes += old.dynamicStack ? old.scratchBytes : 0;
  for (const auto count : {&object::Kernel::sgprsUsed, &object::Kernel::vgprsUsed, &object::Kernel::accVgprsUsed,
                           &object::Kernel::sgprSpills, &object::Kernel::vgprSpills})
    kernel.*count = needs.*count;
  return kernel;
}

} // namespace

Bytes translateAcross(const object::CodeObject& code, const target::TargetId& to, uint32_t dynamicLdsBytes) {
  checkTargets(*code.target().target, *to.target);
  ElfEditor editor(code, to);
  std::vector<object::Kernel> kernels(code.kernels().begin(), code.kernels().end());
  for (object::Kernel& kernel : kernels) {
    const uint64_t ldsBytes = uint64_t{kernel.descriptor.ldsBytes} + dynamicLdsBytes;
    if (ldsBytes > to->maxLdsBytes)
      throw unsupported("kernel {} needs {} bytes of LDS, and {} has {}", object::demangle(kernel.name), ldsBytes,
                        to->name, to->maxLdsBytes);
    kernel.descriptor.ldsBytes = ldsBytes;
  }

  std::vector<std::optional<CompiledKernel>> compiled(kernels.size());
  forEachInParallel(kernels.size(), 0, [&](size_t index) {
    try {
      compiled[index] = compileKernel(code, kernels[index], *to.target);
    } catch (const Error& error) {
      throw error.within("kernel " + object::demangle(kernels[index].name));
    }
  });

  Bytes text;
  ElfEditor::Moves moves;
  for (size_t index = 0; index < kernels.size(); ++index) {
    object::Kernel& kernel = kernels[index];
    text.resize(roundUp(text.size(), entryAlignment));
    const uint64_t entry = editor.nextAddress() + text.size();
    std::ranges::copy(compiled[index]->codeAt(entry), std::back_inserter(text));
    moves.try_emplace(kernel.descriptor.entry, entry, compiled[index]->codeBytes(), kernel.name);
    std::ranges::copy(compiled[index]->descriptor(), editor.descriptorOf(kernel).begin());
    kernel = described(kernel, compiled[index]->needs(), entry);
  }
  editor.replaceCode(std::move(text), moves);
  return std::move(editor).finish(kernels);
}

} // namespace drywave::rewrite

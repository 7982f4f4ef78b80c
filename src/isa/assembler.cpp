#include "isa/assembler.h"

#include "isa/machine_code.h"
#include "support/error.h"

#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/SourceMgr.h>

namespace drywave::isa {
namespace {

/// Keeps the first error; the later ones mostly follow from it.
void record(const llvm::SMDiagnostic& diagnostic, std::string& error) {
  if (diagnostic.getKind() == llvm::SourceMgr::DK_Error && error.empty())
    error = fmt::format("line {}: {} in '{}'", diagnostic.getLineNo(), diagnostic.getMessage().str(),
                        diagnostic.getLineContents().trim().str());
}

llvm::SmallString<0> assembleObject(std::string_view text, const MachineCode& code) {
  std::string error;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
  sources.setDiagHandler(
      [](const llvm::SMDiagnostic& diagnostic, void* first) { record(diagnostic, *static_cast<std::string*>(first)); },
      &error);

  const llvm::MCTargetOptions options;
  const llvm::Triple& triple = code.subtarget.getTargetTriple();
  llvm::MCContext context(triple, &code.syntax, &code.registers, &code.subtarget, &sources, &options);
  context.setDiagnosticHandler([&](const llvm::SMDiagnostic& diagnostic, auto&&...) { record(diagnostic, error); });
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(code.backEnd.createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(sections.get());

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream output(object);
  std::unique_ptr<llvm::MCAsmBackend> layout(code.backEnd.createMCAsmBackend(code.subtarget, code.registers, options));
  std::unique_ptr<llvm::MCObjectWriter> writer = layout->createObjectWriter(output);
  std::unique_ptr<llvm::MCCodeEmitter> emitter(code.backEnd.createMCCodeEmitter(code.instructions, context));
  const std::unique_ptr<llvm::MCStreamer> streamer(code.backEnd.createMCObjectStreamer(
      triple, context, std::move(layout), std::move(writer), std::move(emitter), code.subtarget));

  const std::unique_ptr<llvm::MCAsmParser> parser(llvm::createMCAsmParser(sources, context, *streamer, code.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> targetParser(
      code.backEnd.createMCAsmParser(code.subtarget, *parser, code.instructions, options));
  parser->setTargetParser(*targetParser);
  if (parser->Run(false) || context.hadError())
    throw invalidInput("cannot assemble for {}: {}", code.subtarget.getCPU().str(), error);
  return object;
}

} // namespace

Bytes assemble(std::string_view text, const target::Target& target, unsigned waveSize) {
  const llvm::SmallString<0> bytes = assembleObject(text, MachineCode::of(target, waveSize));
  const auto object = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({bytes.str(), "assembly"}));
  Bytes code;
  for (const llvm::object::SectionRef& section : object->sections()) {
    const llvm::StringRef name = llvm::cantFail(section.getName());
    if (name == ".text") {
      const llvm::StringRef contents = llvm::cantFail(section.getContents());
      code.assign(contents.bytes_begin(), contents.bytes_end());
    } else if (name == ".rela.text" || name == ".rel.text") {
      throw invalidInput("cannot assemble for {}: offset {:#x} uses a symbol that only a linker could resolve",
                         target.name, section.relocation_begin()->getOffset());
    }
  }
  return code;
}

} // namespace drywave::isa

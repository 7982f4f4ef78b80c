// The LLVM back end, which prints text: any toolchain's clang can read that, and no LLVM header is needed.
#include "ptx/library.h"
#include "ptx/llvm_module.h"
#include "ptx/translate.h"
#include "support/text.h"

#include <cctype>

namespace drywave::ptx {
namespace {

using Words = std::vector<std::string>;

std::string quoted(std::string_view bytes) {
  std::string text = "\"";
  for (const unsigned char letter : bytes) {
    if (std::isprint(letter) && letter != '"' && letter != '\\')
      text += static_cast<char>(letter);
    else
      text += fmt::format("\\{:02X}", letter);
  }
  return text + '"';
}

unsigned addressSpaceOf(Space space) { return space == Space::Shared ? 3 : space == Space::Constant ? 4 : 1; }

/// A struct of bytes, pointers and zeros, as a type and a value.
std::string initialValueOf(const LlvmModulePrinter& module, const Global& global) {
  Words types, values;
  uint64_t offset = 0;
  const auto add = [&](std::string type, std::string_view value) {
    values.push_back(fmt::format("{} {}", type, value));
    types.push_back(std::move(type));
  };
  const auto addBytesUpTo = [&](uint64_t end) {
    if (end > offset)
      add(fmt::format("[{} x i8]", end - offset), 'c' + quoted(asText(global.contents).substr(offset, end - offset)));
  };
  for (const Global::Pointer& pointer : global.pointers) {
    addBytesUpTo(pointer.offset);
    const std::string target = module.pointerTo(pointer.target);
    add(target.substr(0, target.find(" @")), fmt::format("getelementptr (i8, {}, i64 {})", target, pointer.addend));
    offset = pointer.offset + 8;
  }
  addBytesUpTo(global.contents.size());
  if (global.size > global.contents.size())
    add(fmt::format("[{} x i8]", global.size - global.contents.size()), "zeroinitializer");
  return fmt::format("<{{ {} }}> <{{ {} }}>", join(types), join(values));
}

} // namespace

std::string_view llvmLinkage(Linkage linkage) {
  return linkage == Linkage::Internal ? "internal" : linkage == Linkage::Weak ? "weak protected" : "protected";
}

LlvmModulePrinter::LlvmModulePrinter(const Program& program, bool lineTables) : program_(program) {
  // Variables of different functions may share a name, and no private name may be taken for one of the C library's.
  size_t count = 0;
  const auto symbol = [&](const std::string& name, bool isPrivate) {
    return '@' + quoted(isPrivate ? fmt::format("{}.{}", name, count++) : name);
  };
  for (const Global& global : program.globals)
    globals_.push_back(symbol(global.name, global.linkage == Linkage::Internal || global.space == Space::Shared));
  for (const Routine& routine : program.routines)
    routines_.push_back(symbol(routine.name, routine.linkage == Linkage::Internal));
  if (!lineTables)
    return;
  file_ = addMetadata(fmt::format("!DIFile(filename: {}, directory: \".\")", quoted(program.fileName)));
  unit_ = addMetadata(
      fmt::format("distinct !DICompileUnit(language: DW_LANG_C, file: {}, emissionKind: LineTablesOnly)", file_));
  routineType_ = addMetadata("!DISubroutineType(types: !{})");
  versionFlag_ = addMetadata("!{i32 2, !\"Debug Info Version\", i32 3}");
}

std::string LlvmModulePrinter::pointerTo(const Value& address) const {
  if (address.kind == Value::Kind::FunctionAddress)
    return "ptr " + routines_[address.index];
  return fmt::format("ptr addrspace({}) {}", addressSpaceOf(program_.globals[address.index].space),
                     globals_[address.index]);
}

std::string LlvmModulePrinter::operationFor(const Statement& statement) {
  const std::vector<Value>& results = statement.results;
  std::string key = statement.expression;
  for (const auto* values : {&statement.inputs, &results}) {
    key += ';';
    for (const Value& value : *values)
      key += hipName(value.type);
  }
  const auto [place, isNew] = operationNumbers_.try_emplace(std::move(key), operationNumbers_.size());
  const std::string name = fmt::format("__ptx_operation{}", place->second);
  if (!isNew)
    return '@' + name;

  Words parameters, types, parts;
  for (const Value& input : statement.inputs) {
    parameters.push_back(fmt::format("{} in{}", hipName(input.type), parameters.size()));
    types.emplace_back(llvmName(input.type));
  }
  std::string body = substituteInputs(statement.expression, [](size_t i) { return fmt::format("in{}", i); });
  if (results.size() > 1) {
    std::string stores;
    for (size_t i = 0; i < results.size(); ++i) {
      parameters.push_back(fmt::format("Pointer<Local>::To<{}>* out{}", hipName(results[i].type), i));
      types.emplace_back("ptr addrspace(5)");
      parts.push_back(fmt::format("part{}", i));
      stores += fmt::format("; *out{0} = part{0}", i);
    }
    body = fmt::format("auto [{}] = {}{}", join(parts), body, stores);
  }
  const bool returns = results.size() == 1;
  operations_ +=
      fmt::format("extern \"C\" __device__ __attribute__((always_inline, nodebug)) {} {}({}) {{ {}{}; }}\n",
                  returns ? hipName(results[0].type) : "void", name, join(parameters), returns ? "return " : "", body);
  operationDeclarations_ +=
      fmt::format("declare {} @{}({})\n", returns ? llvmName(results[0].type) : "void", name, join(types));
  return '@' + name;
}

std::string LlvmModulePrinter::addMetadata(std::string_view node) {
  metadata_ += fmt::format("!{} = {}\n", metadataCount_, node);
  return fmt::format("!{}", metadataCount_++);
}

std::string LlvmModulePrinter::describe(const Routine& routine) {
  if (unit_.empty())
    return {};
  return addMetadata(fmt::format("distinct !DISubprogram(name: {}, file: {}, line: {}, type: {}, unit: {}, "
                                 "spFlags: DISPFlagDefinition)",
                                 quoted(routine.name), file_, routine.line, routineType_, unit_));
}

std::string LlvmModulePrinter::printGlobal(size_t index) const {
  const Global& global = program_.globals[index];
  const std::string bytes = fmt::format("[{} x i8]", global.size);
  const bool isExternal = global.linkage == Linkage::External, isShared = global.space == Space::Shared;
  return fmt::format("{} = {} addrspace({}) {}global {}, align {}\n", globals_[index],
                     isExternal ? "external protected" : llvmLinkage(global.linkage), addressSpaceOf(global.space),
                     isShared || global.linkage == Linkage::Internal ? "" : "externally_initialized ",
                     isExternal ? bytes
                     : isShared ? bytes + " undef"
                                : initialValueOf(*this, global),
                     global.alignment);
}

std::string LlvmModulePrinter::declarations() const {
  std::string text = "source_filename = \"ptx\"\ntarget triple = \"amdgcn-amd-amdhsa\"\n\n";
  for (size_t i = 0; i < globals_.size(); ++i)
    text += printGlobal(i);
  text += operationDeclarations_ + "declare void @llvm.amdgcn.sched.barrier(i32)\n";
  text += fmt::format("attributes #0 = {{ convergent nounwind \"uniform-work-group-size\"=\"true\" {} }}\n",
                      program_.mayFlushDenormals ? R"("denormal-fp-math-f32"="preserve-sign,preserve-sign")" : "");
  if (!unit_.empty())
    text += fmt::format("!llvm.dbg.cu = !{{{}}}\n!llvm.module.flags = !{{{}}}\n", unit_, versionFlag_);
  return text + metadata_;
}

LlvmModule printLlvm(const Program& program, bool lineTables) {
  LlvmModulePrinter printer(program, lineTables);
  std::string routines;
  for (const Routine& routine : program.routines)
    routines += printLlvmRoutine(printer, routine);

  std::set<std::string> definitions = program.definitions;
  if (program.mayFlushDenormals)
    definitions.insert("PTX_FLUSHED");
  LlvmModule module{printer.declarations() + routines, withLibrary(printer.operations(), definitions)};
  module.needsDeviceLibraries = module.operations.contains("__ockl_") || module.operations.contains("__ocml_");
  return module;
}

} // namespace drywave::ptx

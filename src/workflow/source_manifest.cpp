#include "workflow/source_manifest.h"

#include "object/module_choice.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/text.h"
#include "toolchain/source.h"

#include <filesystem>

namespace drywave::workflow {
namespace {

constexpr std::string_view heading = "# drywave source manifest, version 1: KERNEL FNV-1a-64 of its PTX module\n";

/// A row for each kernel that both the module and the code have.
void addRows(const object::ModuleWithKernel& ptx, const object::CodeObject& code, ManifestRows& rows) {
  const std::string hash = fnv1aOf(ptx.contents);
  for (const std::string& symbol : ptx.symbols)
    if (code.findKernel(symbol) != nullptr)
      rows.insert(fmt::format("{} {}", symbol, hash));
}

ManifestRows rowsOfOriginal(const std::string& path, const std::string& kernel, std::optional<unsigned> number,
                            const object::CodeObject& code) {
  const MappedFile file(path);
  const std::vector<object::NvidiaModule> modules = object::findNvidiaModules(file.bytes());
  ManifestRows rows;
  for (const object::ModuleWithKernel& each : object::modulesDefining(object::narrowTo(modules, number), kernel))
    if (each.module.kind == object::NvidiaModule::Kind::Ptx)
      addRows(each, code, rows);
  return rows;
}

} // namespace

ManifestRows manifestRowsOf(const Module& module, const std::string& folder, const object::CodeObject& code) {
  const auto pathOf = [&](const std::string& name) { return (std::filesystem::path(folder) / name).string(); };
  const bool sourceIsPtx = toolchain::isPtxSource(pathOf(module.source));
  ManifestRows rows;
  if (sourceIsPtx)
    addRows(object::choosePtx(pathOf(module.source), module.kernel, module.ptxModule), code, rows);
  for (const std::string& original : module.originals) {
    const bool isNumbered = !sourceIsPtx && &original == module.originals.data();
    ManifestRows more =
        rowsOfOriginal(pathOf(original), module.kernel, isNumbered ? module.ptxModule : std::nullopt, code);
    if (more.empty())
      throw module.table.require("original")
          .error("no PTX in {} defines a kernel with the same symbol as {} of {}", original,
                 module.kernel.empty() ? "any" : module.kernel, module.source);
    rows.merge(more);
  }
  return rows;
}

std::string withRows(const std::string& manifest, ManifestRows rows) {
  for (const std::string& line : split(manifest, '\n'))
    if (!line.empty() && !line.starts_with('#'))
      rows.insert(line);
  std::string text(heading);
  for (const std::string& row : rows)
    text += row + '\n';
  return text;
}

} // namespace drywave::workflow

#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "support/file.h"
#include "support/text.h"

#include <filesystem>

namespace drywave::cli {
namespace {

using toolchain::Emit;

const std::map<std::string, Emit> emitKinds{{"code-object", Emit::CodeObject},
                                            {"bundle", Emit::Bundle},
                                            {"object", Emit::Object},
                                            {"exe", Emit::Executable},
                                            {"asm", Emit::Assembly}};

class Compile : public Subcommand {
public:
  void declare(Options& options) override {
    toolchain::CompileRequest& request = compiler_.request;
    options.positional("SOURCE", "HIP, OpenCL C, AMDGPU assembly or LLVM IR", appendTo(request.sources))
        .required()
        .repeatable();
    options.value("--arch", "TARGET[,...]", "The targets (default: gfx942)", [this](auto& list) { addTargets(list); })
        .repeatable()
        .defaultFrom("DRYWAVE_ARCH");
    options.choice("--emit", {"code-object", "bundle", "object", "exe", "asm", "hip"},
                   "What to make (default: code-object for one target, bundle for several)", storeIn(emit_));
    options.value("-o,--output", "FILE", "Where to write it", storeIn(output_)).required();
    compiler_.declare(options);
    options.flag("-g", "Add line tables, so that a fault names its source line", request.lineTables);
    options.trailing("FLAGS", "Passed to the compiler", request.flags);
  }

  int run() override {
    toolchain::CompileRequest& request = compiler_.request;
    if (request.targets.empty())
      addTargets("gfx942");
    request.emit = emitKind();
    checkOutput();

    const toolchain::Compiled compiled = toolchain::compile(compiler_.findToolchain(), request);
    fmt::print(stderr, "{}", compiled.warnings);
    writeFile(output_, compiled.contents, request.emit == Emit::Executable ? FileMode::Executable : FileMode::Data);
    return Success;
  }

private:
  void addTargets(const std::string& list) {
    for (const std::string& name : split(list, ','))
      compiler_.request.targets.push_back(target::TargetId::parse(name));
  }

  Emit emitKind() const {
    if (emit_ == "hip")
      throw unsupported("--emit hip, which turns PTX into HIP source, is not implemented");
    if (emit_.empty())
      return compiler_.request.targets.size() == 1 ? Emit::CodeObject : Emit::Bundle;
    return emitKinds.at(emit_);
  }

  /// Finds out before a long build what would spoil its end.
  void checkOutput() const {
    if (isFolder(output_))
      throw invalidInput("the output {} is a folder", output_);
    if (const std::string folder = std::filesystem::path(output_).parent_path(); !folder.empty() && !isFolder(folder))
      throw invalidInput("cannot write {}: there is no folder {}", output_, folder);
    std::error_code ignored;
    for (const std::string& source : compiler_.request.sources)
      if (std::filesystem::equivalent(source, output_, ignored))
        throw invalidInput("the output {} would overwrite a source", output_);
  }

  CompileOptions compiler_;
  std::string emit_;
  std::string output_;
};

const Registration<Compile> registration({
    .name = "compile",
    .summary = "Compile sources to a code object, a bundle, a host object, a program or assembly",
    .example = "drywave compile kernel.hip --arch gfx942 -o kernel.hsaco\n"
               "drywave compile blur.cl --arch gfx90a,gfx1100 -o blur.bundle -- -cl-std=CL2.0\n"
               "drywave compile main.cpp kernels.hip --arch gfx1100 --emit exe -o app",
});

} // namespace
} // namespace drywave::cli

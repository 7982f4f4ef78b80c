#include "cli/outputs.h"
#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "support/file.h"

namespace drywave::cli {
namespace {

using toolchain::Emit;

const std::map<std::string, Emit> emitKinds{{"code-object", Emit::CodeObject}, {"bundle", Emit::Bundle},
                                            {"object", Emit::Object},          {"exe", Emit::Executable},
                                            {"asm", Emit::Assembly},           {"hip", Emit::Hip}};

std::string escapedForMake(std::string_view path) {
  std::string word;
  for (const char letter : path) {
    if (letter == ' ' || letter == '#' || letter == '$')
      word += letter == '$' ? '$' : '\\';
    word += letter;
  }
  return word;
}

std::string makeRule(std::string_view output, std::span<const std::string> inputs) {
  std::string rule = escapedForMake(output) + ':';
  for (const std::string& input : inputs)
    rule += " \\\n  " + escapedForMake(input);
  return rule + '\n';
}

class Compile : public Subcommand {
public:
  void declare(Options& options) override {
    toolchain::CompileRequest& request = compiler_.request;
    options
        .positional("SOURCE", "HIP, SYCL, OpenCL C, AMDGPU assembly, LLVM IR, PTX, or a library with PTX in it",
                    appendTo(request.sources))
        .required()
        .repeatable();
    options
        .value("--arch", "TARGET[,...]", "The targets (default: gfx942)",
               forEachItem([&request](auto& name) { request.targets.push_back(target::TargetId::parse(name)); }))
        .repeatable()
        .defaultFrom("DRYWAVE_ARCH");
    options.choice("--emit", {"code-object", "bundle", "object", "exe", "asm", "hip"},
                   "What to make (default: code-object for one target, bundle for several)", storeIn(emit_));
    options.value("-o,--output", "FILE", "Where to write it", storeIn(output_)).required();
    options.value("--depfile", "FILE", "Write a make rule that lists what the output was made from", storeIn(depfile_));
    options.value("--kernel", "NAME", "Of PTX, only this kernel, by its mangled or plain name",
                  storeIn(request.ptx.kernel));
    compiler_.declarePtxModule(options);
    compiler_.declare(options);
    options.flag("-g", "Add line tables, so that a fault names its source line", request.lineTables);
    options.trailing("FLAGS", "Passed to the compiler", request.flags);
  }

  int run() override {
    toolchain::CompileRequest& request = compiler_.request;
    if (request.targets.empty() && emit_ != "hip")
      request.targets = {defaultTarget()};
    request.emit = emitKind();
    checkOutput(output_, request.sources);
    if (!depfile_.empty())
      checkOutput(depfile_, request.sources);
    if (!depfile_.empty() && isSameFile(depfile_, output_))
      throw invalidInput("the depfile and the output are both {}", output_);

    const toolchain::Compiled compiled = toolchain::compile(compiler_.findToolchain(), request);
    fmt::print(stderr, "{}", compiled.warnings);
    writeFile(output_, compiled.contents, request.emit == Emit::Executable ? FileMode::Executable : FileMode::Data);
    if (!depfile_.empty())
      writeFile(depfile_, makeRule(output_, compiled.filesRead));
    return Success;
  }

private:
  Emit emitKind() const {
    if (emit_.empty())
      return compiler_.request.targets.size() == 1 ? Emit::CodeObject : Emit::Bundle;
    return emitKinds.at(emit_);
  }

  CompileOptions compiler_;
  std::string emit_;
  std::string output_, depfile_;
};

const Registration<Compile> compileCommand({
    .name = "compile",
    .summary = "Compile sources to a code object, a bundle, a host object, a program, assembly or HIP",
    .example = "drywave compile kernel.hip --arch gfx942 -o kernel.hsaco\n"
               "drywave compile blur.cl --arch gfx90a,gfx1100 -o blur.bundle -- -cl-std=CL2.0\n"
               "drywave compile --sycl main.cpp --arch gfx942,gfx1100 --emit exe -o app\n"
               "drywave compile kernel.ptx --emit hip -o kernel.hip\n"
               "drywave compile vendor.dll --kernel upscale --arch gfx1201 -o upscale.hsaco\n"
               "drywave compile main.cpp kernels.hip --arch gfx1100 --emit exe -o app",
});

} // namespace
} // namespace drywave::cli

// Stands in for ROCm's programs. Which of them it is depends on the name that it is called by.
#include "stand_in/compiler.h"
#include "stand_in/queries.h"
#include "stand_in/response_files.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

using namespace drywave;
using namespace drywave::stand_in;

namespace {

void execute(const Arguments& arguments) {
  std::vector<char*> pointers;
  for (const std::string& argument : arguments)
    pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  execv(pointers.front(), pointers.data());
}

/// Taking the compiler's place leaves its output, its status and any signal to it.
[[noreturn]] void become(const Command& command) {
  for (const auto& [name, value] : command.environment)
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  std::fflush(stdout);
  execute(command.arguments);
  if (errno == E2BIG) {
    const std::string text = asResponseFile({command.arguments.begin() + 1, command.arguments.end()});
    if (const int file = memfd_create("arguments", 0); write(file, text.data(), text.size()) == std::ssize(text))
      execute({command.arguments.front(), fmt::format("@/proc/self/fd/{}", file)});
  }
  throw invalidInput("cannot run {}: {}", command.arguments.front(), std::generic_category().message(errno));
}

void compile(Persona persona, const Arguments& arguments) {
  const toolchain::Toolchain toolchain = toolchain::Toolchain::find();
  const auto isGiven = [&](const char* option) {
    return persona == Persona::Hipcc && std::ranges::count(arguments, option);
  };
  if (isGiven("--short-version")) {
    fmt::print("{}\n", hipconfig(toolchain, {"--version"}));
    return;
  }
  if (isGiven("--version"))
    fmt::print("HIP version: {}\n", hipconfig(toolchain, {"--version"}));
  const Command command = compilerCommand(toolchain, persona, arguments);
  if (environmentVariable("HIPCC_VERBOSE").value_or("0") != "0")
    fmt::print(stderr, "hipcc-cmd: {}\n", command.toString());
  become(command);
}

void answerTo(const std::string& name, const Arguments& arguments) {
  if (name == "hipconfig")
    fmt::print("{}", hipconfig(toolchain::Toolchain::find(), arguments));
  else if (name == "amdgpu-arch" || name == "offload-arch" || name == "rocm_agent_enumerator")
    fmt::print("{}\n", emulatedTarget()->name);
  else if (name == "hipcc_cmake_linker_helper" && !arguments.empty()) // It is first told where clang is.
    compile(Persona::Hipcc, {arguments.begin() + 1, arguments.end()});
  else
    compile(name.ends_with("clang")     ? Persona::Clang
            : name.ends_with("clang++") ? Persona::ClangCxx
                                        : Persona::Hipcc,
            arguments);
}

} // namespace

int main(int argc, char** argv) {
  const std::string name = std::filesystem::path(argv[0]).filename();
  try {
    answerTo(name, {argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
    return 1;
  }
}

#include "stand_in/queries.h"

#include "support/error.h"
#include "support/process.h"
#include "toolchain/hip_support.h"

#include <algorithm>
#include <array>

namespace drywave::stand_in {
namespace {

using toolchain::Toolchain;

struct Question {
  std::string_view letter, option;
  std::string (*answer)(const Toolchain&);
};

constexpr auto questions = std::to_array<Question>({
    {"-v", "--version", [](const Toolchain& toolchain) { return hipVersionOf(toolchain) + "-0"; }},
    {"-p", "--path", [](const Toolchain&) { return toolchain::standInFolder(); }},
    {"-R", "--rocmpath", [](const Toolchain&) { return toolchain::standInFolder(); }},
    {"-l", "--hipclangpath", [](const Toolchain&) { return toolchain::standInFolder() + "/llvm/bin"; }},
    {"-c", "--compiler", [](const Toolchain&) { return std::string("clang"); }},
    {"-P", "--platform", [](const Toolchain&) { return std::string("amd"); }},
    {"-r", "--runtime", [](const Toolchain&) { return std::string("rocclr"); }},
    {"-C", "--cpp_config",
     [](const Toolchain& toolchain) { return " -D__HIP_PLATFORM_AMD__= -I" + includeFolder(toolchain); }},
    // ROCm's has none of these. The CMake packages ask them.
    {"", "--include-folder", includeFolder},
    {"", "--runtime-library", toolchain::hipRuntimeOf},
    {"", "--real-compiler", [](const Toolchain& toolchain) { return toolchain.compiler; }},
});

std::string allAnswers(const Toolchain& toolchain) {
  std::string text = "drywave's stand-in for hipconfig\n";
  for (const Question& question : questions)
    text += fmt::format("{:<18} {}\n", question.option, question.answer(toolchain));
  return text;
}

} // namespace

target::TargetId emulatedTarget() {
  return target::TargetId::parse(environmentVariable("DRYWAVE_ARCH").value_or("gfx942"));
}

std::string includeFolder(const Toolchain& toolchain) { return hipRootOf(toolchain) + "/include"; }

std::string hipconfig(const Toolchain& toolchain, const std::vector<std::string>& options) {
  std::string text, ending;
  for (const std::string& option : options) {
    const auto* question = std::ranges::find_if(
        questions, [&](const Question& each) { return option == each.option || option == each.letter; });
    if (question != questions.end())
      text += question->answer(toolchain);
    else if (option == "-n" || option == "--newline")
      ending = "\n";
    else if (option == "-f" || option == "--full" || option == "--check" || option == "-h" || option == "--help")
      text += allAnswers(toolchain);
    else
      throw invalidInput("unknown option '{}'", option);
  }
  return text.empty() ? allAnswers(toolchain) : text + ending;
}

} // namespace drywave::stand_in

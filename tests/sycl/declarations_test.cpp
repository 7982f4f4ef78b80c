// The adapter declares HIP's and the Unified Runtime's interfaces for itself. These tests write a program that compares
// each declaration with the real header, and have the host's compiler judge it.
#include "harness/workspace.h"
#include "support/text.h"
#include "support/text_file.h"
#include "sycl/tables.h"
#include "toolchain/hip_support.h"
#include "toolchain/sycl.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cctype>

namespace drywave::sycl {
namespace {

using Strings = std::vector<std::string>;

Strings identifiersIn(std::string_view text) {
  Strings words(1);
  for (const char letter : text) {
    if (std::isalnum(letter) != 0 || letter == '_')
      words.back() += letter;
    else if (!words.back().empty())
      words.emplace_back();
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || std::isdigit(word.front()) != 0; });
  return words;
}

/// The same for UR_MEM_FLAG_READ_ONLY as for UR_MEM_FLAG_ReadOnly.
std::string spelling(std::string name) {
  std::erase(name, '_');
  return lowerCase(name);
}

struct Declaration {
  Strings counterparts; ///< From the comment above it.
  std::string name, body;
};

std::vector<Declaration> declarationsIn(const std::string& header, const std::string& keyword) {
  const std::string text = readTextFile(harness::projectFile(header));
  std::vector<Declaration> declarations;
  for (size_t start = 0; (start = text.find('\n' + keyword, start + 1)) != std::string::npos;) {
    const size_t comment = text.rfind('\n', start - 1), open = text.find('{', start);
    declarations.push_back({identifiersIn(text.substr(comment, start - comment)),
                            identifiersIn(text.substr(start + keyword.size() + 1, 80)).front(),
                            text.substr(open, text.find("};", open) - open)});
  }
  return declarations;
}

std::string compareEnumerations(const std::string& ourHeader, const std::string& theirText) {
  std::map<std::string, std::string> theirNames;
  for (const std::string& name : identifiersIn(theirText))
    theirNames.try_emplace(spelling(name), name);
  std::string checks;
  for (const auto& [prefixes, type, body] : declarationsIn(ourHeader, "enum class")) {
    for (const std::string& name : identifiersIn(body)) {
      std::string theirs = "noCounterpart";
      for (const std::string& prefix : prefixes)
        if (theirs == "noCounterpart" && theirNames.contains(spelling(prefix + name)))
          theirs = theirNames.at(spelling(prefix + name));
      checks += fmt::format("static_assert(int(ours::{}::{}) == int({}));\n", type, name, theirs);
    }
  }
  EXPECT_THAT(checks, testing::HasSubstr("::Success) == int("));
  return checks;
}

/// Member by member, in order, since the names differ.
std::string compareStructures() {
  std::string checks;
  for (const auto& [counterparts, type, body] : declarationsIn("src/sycl/abi.h", "struct")) {
    Strings ours, theirs;
    std::string places;
    for (const std::string& line : split(body, '\n')) {
      const std::string members = line.substr(0, line.find(';') + 1), named = members.substr(members.rfind('>') + 1);
      for (size_t left = named.empty() ? 0 : std::ranges::count(named, ',') + 1; left != 0; --left) {
        places += fmt::format(" && placeOf(a, a{0}) == placeOf(b, b{0})", ours.size());
        theirs.push_back(fmt::format("b{}", ours.size()));
        ours.push_back(fmt::format("a{}", ours.size()));
      }
    }
    for (const std::string& other : counterparts)
      checks += fmt::format("{{ ours::{0} a; {1} b; auto& [{2}] = a; auto& [{3}] = b;\n"
                            "  expect(sizeof a == sizeof b{4}, \"{0}\"); }}\n",
                            type, other, join(ours), join(theirs), places);
  }
  return checks;
}

std::string compareFunctions() {
  std::string checks;
  for (const auto& [name, entryPoint] : implementedCalls().entryPoints()) {
    checks += fmt::format("expect(sizesOf({}) == std::vector<size_t>{{", name);
    for (const size_t size : entryPoint.parameterSizes)
      checks += fmt::format("{},", size);
    checks += fmt::format("}}, \"{}\");\n", name);
  }
  for (size_t slot = 1; slot < layout().functions.size(); ++slot)
    if (const std::string& name = layout().functions[slot]; !name.contains("Unpublished"))
      checks += fmt::format("expect(slotOf((void*){0}) == {1}, \"the slot of {0}\");\n", name, slot);
  return checks;
}

/// The header says each answer's type, as in "/// [size_t] ..." above the query, and whether there has to be one.
std::string compareDeviceAnswers(const std::string& header) {
  std::string checks, comment;
  for (const std::string& line : split(header, '\n')) {
    if (line.starts_with("  /// ["))
      comment = line.substr(line.find('[') + 1);
    const std::string type = comment.substr(0, comment.find(']'));
    if (line.starts_with("  UR_DEVICE_INFO_") && !line.contains("FORCE_UINT32") && !type.contains('['))
      checks += fmt::format("expectAnswer<{}>({}, {}, \"{}\");\n", type, identifiersIn(line).front(),
                            comment.contains("optional-query"), identifiersIn(line).front());
  }
  EXPECT_THAT(checks, testing::HasSubstr("expectAnswer<size_t>(UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE, false"));
  return checks;
}

harness::Outcome compile(const harness::Workspace& workspace, const std::string& source, Strings arguments) {
  arguments.insert(arguments.begin(), {DRYWAVE_HOST_COMPILER, "-std=c++23", "-w", "-I" + harness::projectFile("src"),
                                       workspace.write("check.cpp", source)});
  return workspace.run(arguments);
}

TEST(SyclDeclarations, MatchThoseOfHip) {
  const harness::Workspace workspace;
  const std::string include = toolchain::hipRootOf(toolchain::Toolchain::find()) + "/include";
  const std::string header =
      readTextFile(include + "/hip/hip_runtime_api.h") + readTextFile(include + "/hip/driver_types.h");
  const std::string source = R"(#include "sycl/hip.h"
#include <hip/hip_runtime_api.h>
namespace ours = drywave::sycl::hip;
static_assert(ours::memcpyDefault == hipMemcpyDefault && ours::cpuDeviceId == hipCpuDeviceId);
static_assert(ours::streamNonBlocking == hipStreamNonBlocking && ours::eventDisableTiming == hipEventDisableTiming);
static_assert(ours::memAttachGlobal == hipMemAttachGlobal && ours::hostMallocPortable == hipHostMallocPortable);
)" + compareEnumerations("src/sycl/hip.h", header);
  const harness::Outcome outcome =
      compile(workspace, source, {"-fsyntax-only", "-D__HIP_PLATFORM_AMD__", "-idirafter", include});
  EXPECT_EQ(outcome.status, 0) << outcome;

  // Cooperative launches of a module's function came with HIP 5.5.
  for (const std::string& name : identifiersIn(readTextFile(harness::projectFile("src/sycl/hip.h"))))
    if (name.starts_with("hip") && name.size() > 3 && name != "hipModuleLaunchCooperativeKernel")
      EXPECT_TRUE(header.contains(name)) << name;
}

TEST(SyclDeclarations, MatchThoseOfAnInstalledCompiler) {
  const std::optional<std::string> named = environmentVariable("DRYWAVE_TEST_SYCL");
  std::vector<toolchain::SyclCompiler> compilers = toolchain::SyclCompiler::installed();
  if (named)
    compilers = {toolchain::SyclCompiler::in(*named).value()};
  else // Any other release is expected to differ.
    std::erase_if(compilers,
                  [](auto& each) { return !runProcess({{each.driver, "--version"}}).output.contains(" 2025.3."); });
  if (compilers.empty())
    GTEST_SKIP() << "DPC++ 2025.3 is not installed; './dev test --sycl' installs it";
  const toolchain::SyclCompiler& compiler = compilers.front();

  Strings listed = identifiersIn(readTextFile(compiler.root + "/include/ur_api_funcs.def")), ours = layout().functions;
  std::erase_if(listed, [](const std::string& word) {
    return !word.starts_with("ur") || word.size() < 3 || std::isupper(word[2]) == 0 || word.starts_with("urLoader");
  });
  std::erase(ours, "urEnqueueUnpublishedExp");
  EXPECT_EQ(ours, listed);

  const std::string header = readTextFile(compiler.root + "/include/ur_api.h");
  const std::string source =
      fmt::format("#include \"{}\"\n{}\nvoid compare() {{\n{}{}{}}}\n",
                  harness::projectFile("tests/sycl/against_loader.inc"), compareEnumerations("src/sycl/abi.h", header),
                  compareStructures(), compareFunctions(), compareDeviceAnswers(header));
  harness::Workspace workspace;
  const harness::Outcome built = compile(workspace, source,
                                         {"-idirafter", compiler.root + "/include", "-fuse-ld=lld", "-fPIE", "-pie",
                                          compiler.libraryFolder() + "/libur_loader.so", "-Wl,--allow-shlib-undefined",
                                          "-Wl,--rpath=" + compiler.libraryFolder(), "-o", "check"});
  ASSERT_EQ(built.status, 0) << built;
  workspace.setVariable("ONEAPI_DEVICE_SELECTOR", "hip:*");
  workspace.setVariable("UR_ENABLE_LOADER_INTERCEPT", "1");
  const harness::Outcome outcome = workspace.drywave({"run", "--", "./check"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.output, testing::EndsWith(" checks, 0 failed\n"));
}

} // namespace
} // namespace drywave::sycl

#include "specimens.h"

#include "check/code/tools.h"
#include "support/test_device.h"
#include "support/text.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

using Marks = std::set<std::pair<unsigned, std::string>>; ///< Lines and rules.

struct Exhibit {
  std::string kernel;
  Marks expected;
};

class Source {
public:
  Source(const SpecimenLanguage& language, const target::Target& target) : language_(language), target_(target) {}

  void add(const Specimen& specimen, bool faulty) {
    Exhibit exhibit{std::string(specimen.name) + (faulty ? "" : "_twin")};
    addLines(language_.opening(exhibit.kernel, target_));
    for (std::string line : split(specimen.body, '\n')) {
      line.erase(0, line.find_first_not_of(' '));
      if (line.starts_with(faulty ? "+ " : "- "))
        continue;
      addLines(line.starts_with(faulty ? "- " : "+ ") ? line.substr(2) : line);
      if (const size_t comment = line.find("// ");
          faulty && comment != line.npos && line.find('/', comment + 2) != line.npos)
        exhibit.expected.emplace(lines.size(), line.substr(comment + 3));
    }
    addLines(language_.closing(exhibit.kernel, target_));
    EXPECT_EQ(exhibit.expected.empty(), !faulty) << exhibit.kernel << " names no finding";
    exhibits.push_back(std::move(exhibit));
  }

  std::vector<std::string> lines;
  std::vector<Exhibit> exhibits;

private:
  void addLines(std::string_view text) { std::ranges::move(split(text, '\n'), std::back_inserter(lines)); }

  const SpecimenLanguage& language_;
  const target::Target& target_;
};

std::string descriptorOf(const std::string& kernel, const target::Target& target) {
  return fmt::format(".size {0}, . - {0}\n.rodata\n.p2align 6\n.amdhsa_kernel {0}\n.amdhsa_next_free_sgpr 32\n"
                     ".amdhsa_next_free_vgpr 256\n{1}{2}.end_amdhsa_kernel",
                     kernel, target.has(target::Feature::UnifiedVgprFile) ? ".amdhsa_accum_offset 128\n" : "",
                     target.has(target::Feature::Wave32) ? ".amdhsa_wavefront_size32 1\n" : "");
}

std::vector<check::Finding> findingsIn(const object::CodeObject& code, const std::string& kernel) {
  const std::vector<object::Function> functions = object::functionsOf(code);
  return check::checkFunction(code, *std::ranges::find(functions, kernel, &object::Function::name), check::codeTools)
      .findings;
}

} // namespace

SpecimenLanguage assemblySpecimens() {
  return {"specimens.s",
          [](const std::string& kernel, const target::Target&) {
            return fmt::format(".text\n.globl {0}\n.p2align 8\n.type {0}, @function\n{0}:", kernel);
          },
          [](const std::string& kernel, const target::Target& target) {
            return "s_endpgm\n" + descriptorOf(kernel, target);
          }};
}

SpecimenLanguage hipSpecimens(const std::string& parameters) {
  return {"specimens.hip",
          [=](const std::string& kernel, const target::Target&) {
            return fmt::format("extern \"C\" __attribute__((global)) void {}({}) {{", kernel, parameters);
          },
          [](const std::string&, const target::Target&) { return "}"; },
          {"-nogpuinc", "-nogpulib"}};
}

void expectMarkedFindings(std::span<const Specimen> specimens, const SpecimenLanguage& language) {
  std::map<std::string, Source> sources;
  for (const Specimen& specimen : specimens)
    for (const std::string& target : split(specimen.targets, ' '))
      for (const bool faulty : {true, false})
        sources.try_emplace(target, language, *target::TargetId::parse(target).target)
            .first->second.add(specimen, faulty);

  for (const auto& [target, source] : sources) {
    TestDevice gpu(target);
    gpu.compile(language.fileName, join(source.lines, "\n") + '\n', language.flags);
    for (const auto& [kernel, expected] : source.exhibits) {
      Marks found;
      std::string reports;
      for (const check::Finding& finding : findingsIn(gpu.module->code(), kernel)) {
        found.emplace(finding.line() != nullptr ? finding.line()->line : 0,
                      (finding.possible ? "possible " : "") + finding.rule());
        reports += '\n' + finding.text();
      }
      EXPECT_EQ(found, expected) << kernel << " for " << target << reports;
    }
  }
}

} // namespace drywave::test

// The compiler's own remark is the witness. Kernels claim registers by naming them as clobbered.
#include "object/occupancy.h"
#include "samples.h"
#include "support/text.h"

#include <gtest/gtest.h>

#include <map>

namespace drywave::object {
namespace {

using Limit = Occupancy::Limit;
using target::Feature;

struct Demand {
  unsigned vgprs = 1, accVgprs = 0, sgprs = 1, lds = 0, threads = 256;
  bool exactBlock = false;
};

std::string sourceOf(const Demand& demand, size_t number) {
  const std::string block = demand.exactBlock ? fmt::format("reqd_work_group_size({}, 1, 1)", demand.threads)
                                              : fmt::format("amdgpu_flat_work_group_size(1, {})", demand.threads);
  return fmt::format(
      R"(kernel __attribute__(({})) void k{}() {{ {} __asm volatile("" ::: "v{}", "s{}"{}); }})"
      "\n",
      block, number, demand.lds != 0 ? fmt::format("local volatile char lds[{}]; lds[0] = 1;", demand.lds) : "",
      demand.vgprs - 1, demand.sgprs - 1, demand.accVgprs != 0 ? fmt::format(R"(, "a{}")", demand.accVgprs - 1) : "");
}

std::vector<Demand> demandsFor(const target::Target& target) {
  std::vector<Demand> demands{{}};
  for (const unsigned vgprs :
       {24, 25, 32, 33, 48, 49, 64, 65, 72, 73, 84, 85, 96, 97, 120, 121, 128, 129, 169, 193, 256})
    demands.push_back({.vgprs = vgprs, .threads = 64});
  for (const unsigned sgprs : {74, 75, 76, 82, 83, 84, 94, 95, 96})
    demands.push_back({.sgprs = sgprs});
  if (target.has(Feature::AccVgprs))
    for (const unsigned accVgprs : {4, 28, 29, 92, 93, 200, 256})
      demands.push_back({.vgprs = 33, .accVgprs = accVgprs});
  for (const bool exact : {false, true}) {
    for (const unsigned threads : {32, 64, 96, 128, 320, 704, 1024}) {
      for (const unsigned lds : {0U, 2000U, 4096U, 4100U, 13000U, 22000U, 40000U, target.maxLdsBytes})
        demands.push_back({.lds = lds, .threads = threads, .exactBlock = exact});
      demands.push_back({.vgprs = 70, .lds = 9000, .threads = threads, .exactBlock = exact});
    }
  }
  return demands;
}

/// By kernel name.
std::map<std::string, unsigned> remarkedOccupancies(const std::string& remarks) {
  std::map<std::string, unsigned> occupancies;
  std::string kernel;
  for (const std::string& line : split(remarks, '\n')) {
    const auto wordAfter = [&](std::string_view label) {
      return split(line.substr(line.find(label) + label.size()), ' ').front();
    };
    if (line.contains("Function Name: "))
      kernel = wordAfter("Function Name: ");
    else if (line.contains("Occupancy [waves/SIMD]: "))
      occupancies[kernel] = std::stoul(wordAfter("Occupancy [waves/SIMD]: "));
  }
  return occupancies;
}

struct Build {
  Build(std::string_view targetName, const std::vector<Demand>& demands, std::vector<std::string> flags) {
    std::string source;
    for (size_t number = 0; number < demands.size(); ++number)
      source += sourceOf(demands[number], number);
    const TemporaryFolder folder;
    writeFile(folder / "demands.cl", source);
    flags.insert(flags.end(), {"-nogpulib", "-Rpass-analysis=kernel-resource-usage", "-fno-caret-diagnostics"});
    compiled = toolchain::compile(
        toolchain::Toolchain::find(),
        {.sources = {folder / "demands.cl"}, .targets = {target::TargetId::parse(targetName)}, .flags = flags});
    code.emplace(compiled.contents, nullptr);
  }

  Occupancy occupancy(size_t number) const { return occupancyOf(*code, *code->findKernel(fmt::format("k{}", number))); }

  toolchain::Compiled compiled;
  std::optional<CodeObject> code;
};

/// A target, then flags.
class Occupancies : public testing::TestWithParam<std::string> {};

TEST_P(Occupancies, AgreeWithTheCompiler) {
  const std::vector<std::string> words = split(GetParam(), ' ');
  const std::vector<Demand> demands = demandsFor(*target::findTarget(words[0]));
  const Build build(words[0], demands, {words.begin() + 1, words.end()});
  const auto remarked = remarkedOccupancies(build.compiled.warnings);
  for (size_t number = 0; number < demands.size(); ++number)
    EXPECT_EQ(build.occupancy(number).wavesPerSimd, remarked.at(fmt::format("k{}", number)))
        << sourceOf(demands[number], number);
}

std::vector<std::string> configurations() {
  std::vector<std::string> all{"gfx908",  "gfx90a",  "gfx942",  "gfx950",         "gfx1250",       "gfx1036",
                               "gfx1150", "gfx1151", "gfx1200", "gfx9-4-generic", "gfx11-generic", "gfx12-generic"};
  for (const std::string target : {"gfx1030", "gfx1100", "gfx1102", "gfx1201"})
    for (const char* flags : {"", " -mcumode", " -mwavefrontsize64", " -mcumode -mwavefrontsize64"})
      all.push_back(target + flags);
  return all;
}

INSTANTIATE_TEST_SUITE_P(Families, Occupancies, testing::ValuesIn(configurations()));

TEST(Occupancy, NamesItsLimit) {
  const std::vector<Demand> demands{{},
                                    {.vgprs = 200},
                                    {.vgprs = 8, .accVgprs = 200},
                                    {.sgprs = 96},
                                    {.lds = 30000},
                                    {.threads = 704, .exactBlock = true}};
  const std::vector limits{Limit::WaveSlots, Limit::Vgprs, Limit::AccVgprs, Limit::Sgprs, Limit::Lds, Limit::BlockSize};
  for (const char* target : {"gfx908", "gfx942"}) {
    const Build build(target, demands, {});
    for (size_t number = 0; number < demands.size(); ++number)
      EXPECT_EQ(nameOf(build.occupancy(number).limit), nameOf(limits[number])) << target;
  }
}

} // namespace
} // namespace drywave::object

#include "project.h"

#include "support/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <filesystem>
#include <set>

namespace drywave::harness {

Build::Build() {
  write("kernels/value.h", "#ifndef VALUE\n#define VALUE 7\n#endif\n");
  write("kernels/fill.hip", "#include \"value.h\"\n"
                            "extern \"C\" __attribute__((global)) void fill(int* p) { *p = VALUE; }\n");
}

void Build::writeRecipe(std::string_view rest, std::string_view targets) const {
  write("drywave.toml",
        fmt::format("[build]\nsources = ['kernels/*.hip']\ntargets = [{}]\nheader-free = true\n{}\n", targets, rest));
}

void Build::writeToolchain(const std::string& folder, std::string_view commands) const {
  const std::string script = fmt::format("#!/bin/sh\n{}\nexec '{}' \"$@\"\n", commands, DRYWAVE_CLANG);
  createFolder(path(folder + "/bin"));
  writeFile(path(folder + "/bin/clang"), asBytes(script), FileMode::Executable);
}

Outcome Build::build(const std::string& arguments) const {
  return drywave(split(arguments.empty() ? "build -o out" : "build -o out " + arguments, ' '));
}

Strings Build::candidates(const std::string& arguments) const {
  const Outcome outcome = build(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome;
  Strings lines = split(outcome.output, '\n');
  lines.pop_back();
  return lines;
}

std::string Build::onlyCandidate(const std::string& arguments) const {
  const Strings folders = candidates(arguments);
  EXPECT_EQ(folders.size(), 1U);
  return folders.at(0);
}

std::string Build::labels(const std::string& arguments) const {
  Strings names = candidates(arguments);
  for (std::string& name : names)
    name = name.substr(0, name.rfind('-')).substr(name.find('/') + 1);
  return join(names, " ");
}

void Build::expectFailure(const std::string& arguments, int status, std::string_view message) const {
  const Outcome outcome = build(arguments);
  EXPECT_EQ(outcome.status, status) << message << '\n' << outcome;
  EXPECT_TRUE(outcome.errors.contains(message)) << message << '\n' << outcome;
}

std::string Build::jsonAt(const std::string& file, const std::string& pointer) const {
  using Json = nlohmann::ordered_json;
  std::string text = Json::parse(read(file)).at(Json::json_pointer(pointer)).dump();
  std::ranges::replace(text, '"', '\'');
  return text;
}

std::string Build::info(const std::string& candidate, const std::string& pointer) const {
  return jsonAt(candidate + "/build-info.json", pointer);
}

std::string Build::list(const std::string& folder) const {
  std::set<std::string> names;
  for (const std::filesystem::path& entry : std::filesystem::directory_iterator(path(folder)))
    names.insert(entry.filename());
  return join(Strings(names.begin(), names.end()), " ");
}

int Build::storedBy(const std::string& candidate, const std::string& module) const {
  const Outcome outcome = drywave({"launch", fmt::format("{}/{}.hsaco", candidate, module), "--grid", "1", "--block",
                                   "1", "--engine", "interp", "--arg", "out:stored:4"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  int stored = 0;
  std::memcpy(&stored, read("stored").data(), sizeof stored);
  return stored;
}

} // namespace drywave::harness

#include "project.h"

#include "support/installation.h"
#include "support/text.h"
#include "workflow/validation.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace drywave::harness {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::string labelOf(const fs::path& folder) {
  const std::string name = folder.filename();
  return name.substr(0, name.rfind('-'));
}

} // namespace

Project::Project(const std::string& name) {
  fs::copy(installation::root() + "/tests/verify/" + name, path(""), fs::copy_options::recursive);
  recipe_ = read("drywave.toml");
  setVariable("DRYWAVE_ENGINE", "interp");
}

void Project::keepOnly(const std::string& labels) const {
  Json latest = Json::parse(read("out/latest-build.json"));
  latest["candidates"] = Json::array();
  for (const std::string& label : split(labels, ' '))
    latest["candidates"].push_back(fs::path(folderOf(label)).filename());
  write("out/latest-build.json", latest.dump());
  for (const std::string& folder : workflow::candidateFoldersIn(path("out")))
    if (std::ranges::count(split(labels, ' '), labelOf(folder)) == 0)
      fs::remove_all(folder);
}

unsigned Project::firstLine() const { return std::ranges::count(recipe_, '\n') + 1; }

Outcome Project::call(const std::string& arguments) const { return drywave(split(arguments, ' ')); }

std::string Project::verify(int status, const std::string& arguments) const {
  const Outcome outcome = call("verify " + arguments);
  EXPECT_EQ(outcome.status, status) << "verify " << arguments << '\n' << outcome;
  return outcome.errors + outcome.output;
}

std::string Project::folderOf(const std::string& label) const {
  for (const fs::path folder : workflow::candidateFoldersIn(path("out")))
    if (labelOf(folder) == label)
      return "out" / folder.filename();
  throw std::logic_error("there is no candidate " + label);
}

std::string Project::validations() const {
  Strings words;
  for (const std::string& folder : workflow::candidateFoldersIn(path("out")))
    words.push_back(labelOf(folder) + ':' + workflow::BuildInfo::read(folder).validation);
  return join(words, " ");
}

std::string Project::standing(const std::string& label) const {
  const workflow::Standing found = workflow::standingOf(workflow::BuiltCandidate::read(path(folderOf(label))));
  return fmt::format("{}{}{}", nameOf(found.state), found.reason.empty() ? "" : ": ", found.reason);
}

std::string Project::jsonAt(const std::string& text, const std::string& pointer) {
  std::string value = Json::parse(text).at(Json::json_pointer(pointer)).dump();
  std::ranges::replace(value, '"', '\'');
  return value;
}

std::string Project::recordAt(const std::string& label, const std::string& pointer) const {
  return jsonAt(read(folderOf(label) + "/validation.json"), pointer);
}

std::string Project::throughHip() {
  return "--engine hip --hip-library " + installation::libraryFile("libamdhip64.so.6");
}

std::string Variants::blendCase(std::string_view rest, int count) {
  return fmt::format(R"([[case]]
name = "small"
kernel = "blend"
grid = [2]
block = [32]
args = [{{ in = {{ fill = 1 }}, type = "f32", shape = [64] }},
        {{ in = {{ ramp = [0, 1] }}, type = "i32", shape = [64] }},
        {{ out = "result", type = "f32", shape = [8, 8] }},
        {{ i32 = {} }}]
{}
)",
                     count, rest);
}

void Variants::writeExpected(const std::string& name) const {
  std::vector<float> expected(64);
  for (size_t i = 0; i < expected.size(); ++i)
    expected[i] = static_cast<float>(i + 1) / 2;
  write(name, bytesOf(expected));
}

} // namespace drywave::harness

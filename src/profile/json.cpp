#include "profile/profile.h"
#include "support/error.h"

#include <nlohmann/json.hpp>

namespace drywave::profile {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::pair<const char*, uint64_t Counts::*> countKeys[] = {
    {"executions", &Counts::executions},   {"threads", &Counts::threads},
    {"vectorLanes", &Counts::vectorLanes}, {"activeVectorLanes", &Counts::activeVectorLanes},
    {"segments", &Counts::segments},       {"usefulBytes", &Counts::usefulBytes},
    {"ldsPasses", &Counts::ldsPasses},     {"ldsConflicts", &Counts::ldsConflicts}};

Json with(Json object, const Counts& counts) {
  for (const auto& [key, member] : countKeys)
    object[key] = counts.*member;
  return object;
}

Json with(Json object, const Line& line) {
  object["file"] = line.file;
  object["line"] = line.number;
  return object;
}

Line lineOf(const Json& object) { return {object.at("file"), object.at("line")}; }

Json toJson(const Kernel& kernel) {
  Json mix = Json::object(), lines = Json::array(), instructions = Json::array();
  for (const auto& [unit, counts] : kernel.byUnit())
    mix[unit] = counts.executions;
  for (const auto& [line, counts] : kernel.byLine())
    lines.push_back(with(with(Json::object(), line), counts));
  for (const auto& [address, each] : kernel.instructions)
    instructions.push_back(
        with(with({{"address", address}, {"text", each.text}, {"unit", each.unit}}, each.line), each.counts));
  return {{"name", kernel.name},         {"target", kernel.target},   {"code", kernel.code},
          {"launches", kernel.launches}, {"waves", kernel.waves},     {"total", with(Json::object(), kernel.total())},
          {"mix", std::move(mix)},       {"lines", std::move(lines)}, {"instructions", std::move(instructions)}};
}

Kernel kernelOf(const Json& object) {
  Kernel kernel{object.at("name"), object.at("target"), object.at("code"), object.at("launches"), object.at("waves")};
  for (const Json& each : object.at("instructions")) {
    Instruction instruction{each.at("text"), each.at("unit"), lineOf(each)};
    for (const auto& [key, member] : countKeys)
      instruction.counts.*member = each.at(key);
    kernel.instructions.emplace(each.at("address"), std::move(instruction));
  }
  return kernel;
}

} // namespace

std::string Profile::json() const {
  Json allKernels = Json::array(), allLines = Json::array();
  for (const Kernel& kernel : kernels)
    allKernels.push_back(toJson(kernel));
  for (const auto& [line, threads] : coverage)
    allLines.push_back(with({{"threads", threads}}, line));
  const Json whole{{"version", 1}, {"kernels", std::move(allKernels)}, {"coverage", std::move(allLines)}};
  return whole.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Profile Profile::fromJson(std::string_view text) try {
  const Json whole = Json::parse(text);
  Profile profile;
  for (const Json& kernel : whole.at("kernels"))
    profile.kernels.push_back(kernelOf(kernel));
  for (const Json& line : whole.at("coverage"))
    profile.coverage.emplace(lineOf(line), line.at("threads"));
  return profile;
} catch (const Json::exception& error) {
  throw invalidInput("this is no profile: {}", error.what());
}

} // namespace drywave::profile

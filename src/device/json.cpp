// The reports of the device as JSON, in one file because the library is slow to compile.
#include "device/json.h"

#include "device/fault.h"
#include "device/launch.h"

#include <nlohmann/json.hpp>

namespace drywave::device {
namespace {

constexpr std::array causeNames{"access", "jump", "instruction", "timeout", "interrupt"};
constexpr std::array kindNames{"invalid-input", "unsupported", "kernel-fault"};
constexpr std::array spaceNames{"global", "lds", "scratch", "flat"};

Json describe(const BadAccess& access) {
  return {{"space", spaceNames.at(std::to_underlying(access.space))},
          {"write", access.write},
          {"misaligned", access.misaligned},
          {"address", hex(access.address)},
          {"bytes", access.bytes},
          {"nearest", access.nearest ? toJson(*access.nearest) : Json()},
          {"hint", access.hint}};
}

} // namespace

std::string hex(uint64_t address) { return fmt::format("{:#x}", address); }

Json toJson(Dim3 position) { return {position.x, position.y, position.z}; }

Json toJson(const object::SourceLine& line) {
  return {{"file", line.file}, {"line", line.line}, {"column", line.column}, {"function", line.function}};
}

Json toJson(const Allocation& allocation) {
  return {{"address", hex(allocation.address)},
          {"size", allocation.size},
          {"kind", nameOf(allocation.kind)},
          {"name", allocation.name},
          {"freed", allocation.freed}};
}

std::string textOf(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string Statistics::json() const {
  const Json report{{"launches", launches},
                    {"workgroups", workgroups},
                    {"waves", waves},
                    {"interpretedRuns", interpretedRuns},
                    {"compiledRuns", compiledRuns},
                    {"regionsLifted", regionsLifted},
                    {"regionsCompiled", regionsCompiled},
                    {"regionsFromCache", regionsFromCache},
                    {"seconds", seconds},
                    {"cudaLaunches", cudaLaunches}};
  return report.dump();
}

std::string Fault::json() const {
  Json inlining = Json::array();
  for (const object::SourceLine& line : source)
    inlining.push_back(toJson(line));
  const Json report{{"cause", causeNames.at(std::to_underlying(cause))},
                    {"kind", kindNames.at(std::to_underlying(kind))},
                    {"summary", summary},
                    {"kernel", kernel},
                    {"offset", address},
                    {"instruction", instruction},
                    {"source", userLine() != nullptr ? toJson(*userLine()) : Json()},
                    {"inlining", inlining},
                    {"block", toJson(block)},
                    {"wave", wave},
                    {"thread", thread ? toJson(*thread) : Json()},
                    {"access", access ? describe(*access) : Json()}};
  return textOf(report);
}

} // namespace drywave::device

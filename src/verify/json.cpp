// All of this folder's JSON, in one file because the library is slow to compile.
#include "verify/report.h"
#include "verify/run.h"

#include <nlohmann/json.hpp>

namespace drywave::verify {
namespace {

using Json = nlohmann::ordered_json;

const Strings endNames{"completed", "refused", "faulted", "unsupported"};

std::string textOf(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }
/// JSON has no infinity, so that comes out as null too.
Json orNull(std::optional<double> number) { return number ? Json(*number) : Json(); }

Json toJson(const Mismatch& mismatch) {
  return {{"output", mismatch.output},
          {"reference", orNull(mismatch.reference)},
          {"gate", mismatch.gate},
          {"type", mismatch.type},
          {"frame", mismatch.frame},
          {"element", mismatch.element},
          {"expected", mismatch.expected},
          {"actual", mismatch.actual},
          {"count", mismatch.count},
          {"elements", mismatch.elements},
          {"framesWrong", mismatch.framesWrong},
          {"worstError", orNull(mismatch.worstError)},
          {"worstFrame", mismatch.worstFrame},
          {"worstSteps", mismatch.worstError && mismatch.worstSteps != UINT64_MAX ? Json(mismatch.worstSteps) : Json()},
          {"worstPsnr", orNull(mismatch.worstPsnr)},
          {"picture", orNull(mismatch.picturePath)}};
}

Json toJson(const CaseReport& report) {
  Json json{{"name", report.name},
            {"result", nameOf(report.result)},
            {"problems", report.problems},
            {"mismatches", Json::array()},
            {"evidence", report.evidence},
            {"reused", report.isReused},
            {"seconds", orNull(report.seconds)}};
  for (const Mismatch& mismatch : report.mismatches)
    json["mismatches"].push_back(toJson(mismatch));
  return json;
}

Json toJson(const CandidateReport& report) {
  Json json{{"name", report.name},
            {"folder", report.folder},
            {"architecture", report.target},
            {"variant", Json::object()},
            {"control", report.isControl},
            {"result", nameOf(report.result)},
            {"validation", nameOf(report.verdict)},
            {"recorded", report.isRecorded},
            {"engine", report.method.engine},
            {"numerics", report.method.numerics},
            {"hardware", report.method.hardware},
            {"checked", report.method.checked},
            {"runtime", orNull(report.method.runtime)},
            {"device", orNull(report.method.device)},
            {"problems", report.problems},
            {"notes", report.notes},
            {"cases", Json::array()}};
  for (const auto& [axis, value] : report.variant)
    json["variant"][axis] = value;
  for (const CaseReport& each : report.cases)
    json["cases"].push_back(toJson(each));
  return json;
}

} // namespace

std::string Report::json() const {
  Json json{{"formatVersion", formatVersion},
            {"runs", runs},
            {"reused", reused},
            {"warnings", warnings},
            {"candidates", Json::array()}};
  for (const CandidateReport& candidate : candidates)
    json["candidates"].push_back(toJson(candidate));
  return textOf(json);
}

std::string Run::json() const {
  Json json{{"formatVersion", formatVersion},
            {"end", endNames[std::to_underlying(end)]},
            {"message", message},
            {"sampled", isSampled},
            {"seconds", seconds},
            {"program", program},
            {"outputs", Json::object()}};
  for (const auto& [name, output] : outputs)
    json["outputs"][name] = {{"frames", output.frames}, {"marks", output.marks}, {"touched", output.isTouched}};
  return textOf(json);
}

std::optional<Run> Run::parse(const std::string& text) try {
  const Json json = Json::parse(text);
  const auto end = std::ranges::find(endNames, json.at("end").get<std::string>());
  if (json.at("formatVersion") != formatVersion || end == endNames.end())
    return std::nullopt;
  Run run{static_cast<End>(end - endNames.begin()),
          json.at("message"),
          json.at("sampled"),
          json.at("seconds"),
          {},
          json.at("program")};
  for (const auto& [name, output] : json.at("outputs").items())
    run.outputs[name] = {output.at("frames"), output.at("marks"), output.at("touched")};
  return run;
} catch (const Json::exception&) {
  return std::nullopt;
}

} // namespace drywave::verify

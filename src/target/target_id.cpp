#include "support/error.h"
#include "support/text.h"
#include "target/target.h"

#include <cctype>
#include <expected>
#include <vector>

namespace drywave::target {
namespace {

std::vector<std::string> targetNames() {
  std::vector<std::string> names;
  for (const Target& target : allTargets())
    names.emplace_back(target.name);
  return names;
}

/// Takes the text up to the next colon out of `rest`.
std::string_view takePart(std::string_view& rest) {
  const std::string_view part = rest.substr(0, rest.find(':'));
  rest.remove_prefix(part.size());
  return part;
}

std::expected<TargetId, std::string> parseId(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  std::string_view rest = lower;

  const std::string_view name = takePart(rest);
  TargetId id{findTarget(name)};
  if (id.target == nullptr)
    return std::unexpected(fmt::format("unknown target '{}'{}", text, didYouMean(name, targetNames())));

  while (!rest.empty()) {
    rest.remove_prefix(1);
    const std::string_view suffix = takePart(rest);
    const std::string_view feature = suffix.substr(0, suffix.size() - 1);
    const bool xnack = feature == "xnack";
    if ((!xnack && feature != "sramecc") || (suffix.back() != '+' && suffix.back() != '-'))
      return std::unexpected(
          fmt::format("target '{}': ':{}' is none of :xnack+, :xnack-, :sramecc+ and :sramecc-", text, suffix));
    if (!id->has(xnack ? Feature::Xnack : Feature::SramEcc))
      return std::unexpected(fmt::format("target '{}': {} has no {} setting", text, name, feature));
    Setting& setting = xnack ? id.xnack : id.sramEcc;
    if (setting != Setting::Any)
      return std::unexpected(fmt::format("target '{}': {} is set twice", text, feature));
    setting = suffix.back() == '+' ? Setting::On : Setting::Off;
  }
  return id;
}

std::string suffixOf(std::string_view feature, Setting setting) {
  return setting == Setting::Any ? "" : fmt::format(":{}{}", feature, setting == Setting::On ? '+' : '-');
}

bool agree(Setting first, Setting second) { return first == Setting::Any || second == Setting::Any || first == second; }

} // namespace

TargetId TargetId::parse(std::string_view text) {
  const auto id = parseId(text);
  if (!id)
    throw invalidInput("{}", id.error());
  return *id;
}

std::optional<TargetId> TargetId::tryParse(std::string_view text) {
  const auto id = parseId(text);
  return id ? std::optional(*id) : std::nullopt;
}

std::string TargetId::str() const {
  return fmt::format("{}{}{}", target->name, suffixOf("sramecc", sramEcc), suffixOf("xnack", xnack));
}

TargetId TargetId::asDevice() const {
  TargetId device{&target->hardware(), sramEcc, xnack};
  if (sramEcc == Setting::Any && target->has(Feature::SramEcc))
    device.sramEcc = Setting::On;
  if (xnack == Setting::Any && target->has(Feature::Xnack))
    device.xnack = Setting::Off;
  return device;
}

bool TargetId::canRun(const TargetId& code) const {
  const Target& hardware = target->hardware();
  return (code->name == hardware.name || code->name == hardware.generic) && agree(sramEcc, code.sramEcc) &&
         agree(xnack, code.xnack);
}

} // namespace drywave::target

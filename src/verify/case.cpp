#include "verify/case.h"

#include "support/hash.h"
#include "verify/expectation_reader.h"
#include "workflow/names.h"

#include <algorithm>
#include <set>

namespace drywave::verify {
namespace {

using workflow::Recipe;

constexpr unsigned mostFrames = 100'000, largestSample = 1 << 20;

const Strings caseKeys{"name", "targets", "when", "frames", "feedback", "expect"};
const Strings stepKeys{"kernel", "module", "grid", "block", "shared", "stack", "cooperative", "sample", "args"};

void allowKeys(const Node& table, Strings keys, const Strings& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  table.allowKeys(keys);
}

unsigned readDimensions(const Node& node, Dim3& size) {
  const std::span<const Node> sizes = workflow::oneOrMore(node);
  const std::array axes{&size.x, &size.y, &size.z};
  if (sizes.empty() || sizes.size() > axes.size())
    throw node.error("expected one to three sizes");
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    *axes.at(axis) = wholeNumber(sizes[axis], 1, UINT32_MAX);
  return sizes.size();
}

/// Mistakes gather at the edges, so the grid's corners come first, from the last one.
std::set<uint64_t> drawSample(Dim3 grid, uint64_t count) {
  std::set<uint64_t> sample;
  for (const unsigned corner : {7, 0, 1, 6, 2, 5, 3, 4}) {
    const auto along = [&](unsigned axis, uint32_t size) { return uint64_t{corner >> axis & 1} * (size - 1); };
    if (sample.size() < count)
      sample.insert((along(2, grid.z) * grid.y + along(1, grid.y)) * grid.x + along(0, grid.x));
  }
  for (uint64_t draw = 0; sample.size() < count; ++draw)
    sample.insert(randomBits(0, draw) % grid.volume());
  return sample;
}

std::vector<uint64_t> readSample(const Node& node, const device::Launch& launch) {
  const Dim3 grid = launch.workgroups();
  if (launch.cooperative)
    throw node.error("the blocks of a cooperative launch wait for one another, so they cannot be sampled");
  if (uint64_t{grid.x} * grid.y > UINT64_MAX / grid.z)
    throw node.error("the grid is too large");
  std::set<uint64_t> sample;
  if (node.kind != Node::Kind::List)
    sample = drawSample(grid, std::min(wholeNumber(node, 1, largestSample), grid.volume()));
  for (const Node& number : node.children)
    sample.insert(wholeNumber(number, 0, grid.volume() - 1));
  if (sample.empty())
    throw node.error("the list is empty");
  return sample.size() == grid.volume() ? std::vector<uint64_t>() : std::vector(sample.begin(), sample.end());
}

device::Launch launchOf(const capture::Capture& capture) {
  device::Launch launch{.grid = capture.workItems.value_or(capture.grid),
                        .block = capture.block,
                        .gridInWorkItems = capture.workItems.has_value(),
                        .dynamicLdsBytes = capture.sharedBytes,
                        .cooperative = capture.cooperative};
  launch.stackBytes = capture.stackBytes.value_or(launch.stackBytes);
  return launch;
}

class CaseReader {
public:
  CaseReader(const Node& table, const Recipe& recipe, DataFiles& files)
      : table_(table), recipe_(recipe), files_(files), case_{.origin = &table}, values_(case_, files) {}

  Case read() && {
    if (table_.find("capture") != nullptr)
      allowKeys(table_, caseKeys, {"capture", "kernel", "module", "sample"});
    else
      allowLaunchKeys();
    case_.name = table_.require("name").string();
    if (case_.name.empty())
      throw table_.require("name").error("the name is empty");
    case_.condition = readCondition(table_, recipe_);
    if (const Node* frames = table_.find("frames"))
      case_.frames = wholeNumber(*frames, 1, mostFrames);
    if (const Node* folder = table_.find("capture"))
      readCapture(*folder);
    else
      readLaunches();
    for (const Node& entry : table_.entriesOf("feedback"))
      readFeedback(entry);
    readExpectations(case_, recipe_, files_);
    case_.inputHash = hashInputs();
    return std::move(case_);
  }

private:
  void allowLaunchKeys() const {
    Strings keys{"step", "buffers", "globals", "capture"};
    if (table_.find("step") == nullptr)
      keys.insert(keys.end(), stepKeys.begin(), stepKeys.end());
    allowKeys(table_, caseKeys, keys);
  }

  void readLaunches() {
    for (const Node& buffer : table_.itemsOf("buffers"))
      values_.declare(buffer);
    for (const Node& entry : table_.entriesOf("globals"))
      values_.readGlobal(entry);
    const Node* steps = table_.find("step");
    if (steps == nullptr)
      return readStep(table_);
    if (steps->items().empty())
      throw steps->error("the list is empty");
    for (const Node& step : steps->items()) {
      step.allowKeys(stepKeys);
      readStep(step);
    }
  }

  void readStep(const Node& table) {
    Step step{.origin = &table, .kernel = table.require("kernel").string()};
    device::Launch& launch = step.launch;
    launch.dimensions = readDimensions(table.require("grid"), launch.grid);
    launch.dimensions = std::max(launch.dimensions, readDimensions(table.require("block"), launch.block));
    if (const Node* bytes = table.find("shared"))
      launch.dynamicLdsBytes = wholeNumber(*bytes, 0, UINT32_MAX);
    if (const Node* bytes = table.find("stack"))
      launch.stackBytes = wholeNumber(*bytes, 0, device::maxScratchBytes);
    launch.cooperative = isSet(table, "cooperative");
    for (const Node& argument : table.itemsOf("args"))
      step.arguments.push_back(values_.read(argument));
    findViews(step);
    add(std::move(step));
  }

  void findViews(Step& step) const {
    std::multiset<size_t> uses;
    std::map<size_t, const Node*> surfaces;
    const auto note = [&](const Value& value) {
      for (const Value::Gap& gap : value.gaps) {
        const View* view = gap.kind == Value::Gap::Kind::Handle ? &case_.views[gap.index] : nullptr;
        if (gap.kind != Value::Gap::Kind::Frame)
          uses.insert(view != nullptr ? view->buffer : gap.index);
        if (view != nullptr)
          step.views.push_back(gap.index);
        if (view != nullptr && view->isSurface)
          surfaces[view->buffer] = value.origin;
      }
    };
    std::ranges::for_each(step.arguments, note);
    for (const auto& [name, value] : case_.globals)
      note(value);
    // A surface is a copy of its buffer while a kernel runs, so writes by two routes would not meet.
    for (const auto& [buffer, origin] : surfaces)
      if (uses.count(buffer) > 1)
        throw origin->error("a kernel that has {} as a surface cannot have it a second time",
                            case_.buffers[buffer].label());
  }

  void add(Step step) {
    if (const Node* module = step.origin->find("module")) {
      Strings names;
      for (const workflow::Module& each : recipe_.modules)
        names.push_back(each.name);
      step.module = names[choice(*module, names)];
    }
    if (const Node* sample = step.origin->find("sample"))
      step.launch.sample = readSample(*sample, step.launch);
    case_.steps.push_back(std::move(step));
  }

  void readCapture(const Node& folder) {
    const std::string path = files_.openFolder(folder);
    const capture::Capture& capture =
        case_.capture.emplace(workflow::blame(folder, [&] { return capture::Capture::read(path); }));
    for (const capture::Allocation& allocation : capture.allocations)
      case_.buffers.push_back({.origin = &folder,
                               .name = allocation.name(),
                               .role = Buffer::Role::InOut,
                               .layout = {allocation.before.size()},
                               .variable = allocation.variable});
    const Node* kernel = table_.find("kernel");
    add({.origin = &table_,
         .kernel = kernel != nullptr ? kernel->string() : capture.kernel,
         .launch = launchOf(capture)});
  }

  void readFeedback(const Node& entry) {
    if (case_.frames == 1)
      throw entry.error("there is no next frame to feed; give 'frames'");
    const Case::Feedback feedback{values_.find(entry.string(), entry), values_.find(entry.key, entry)};
    const Buffer &from = case_.buffers[feedback.from], &to = case_.buffers[feedback.to];
    if (to.role == Buffer::Role::Out || to.contents.changesEachFrame())
      throw entry.error("{} starts each frame anew; the form is INPUT = \"OUTPUT\"", to.label());
    if (from.layout.bytes != to.layout.bytes)
      throw entry.error("{} has {} bytes, but {} has {}", from.label(), from.layout.bytes, to.label(), to.layout.bytes);
    case_.feedback.push_back(feedback);
  }

  std::string hashInputs() const {
    Hasher hash;
    for (const Node& entry : table_.entries())
      if (entry.key != "expect")
        hash.add(entry.hash());
    for (const Buffer& buffer : case_.buffers) {
      hash.add(std::to_underlying(buffer.role)).add(buffer.isTraced);
      for (const DataFile& file : buffer.contents.files())
        hash.add(file.sha256);
    }
    return hash.add(case_.capture ? case_.capture->hash() : "").digest();
  }

  const Node& table_;
  const Recipe& recipe_;
  DataFiles& files_;
  Case case_;
  ValueReader values_;
};

} // namespace

bool Condition::holdsFor(const target::TargetId& target, const Variant& variant) const {
  return (targets == nullptr || workflow::fitsAny(targets->items(), target)) &&
         std::ranges::all_of(values, [&](const auto& axis) {
           return variant.contains(axis.first) && std::ranges::count(axis.second, variant.at(axis.first)) != 0;
         });
}

std::string Buffer::label() const {
  return name.empty() ? fmt::format("the input at {}", origin->place) : fmt::format("'{}'", name);
}

bool Case::isSampled() const {
  return std::ranges::any_of(steps, [](const Step& step) { return !step.launch.sample.empty(); });
}

Suite Suite::read(const Recipe& recipe, DataFiles& files) {
  Suite suite;
  if (const Node* table = recipe.root.find("verify")) {
    table->allowKeys({"check", "distinct-code", "numerics", "timeout", "suppressions"});
    suite.needsCheck = isSet(*table, "check");
    suite.needsDistinctCode = isSet(*table, "distinct-code");
    if (const Node* numerics = table->find("numerics"))
      suite.needsExactNumerics = choice(*numerics, {"fast", "exact"}) == 1;
    if (const Node* seconds = table->find("timeout"))
      suite.timeoutSeconds = std::min(magnitude(*seconds), 1e9);
    if (const Node* name = table->find("suppressions"))
      suite.suppressions.add(asText(files.open(*name, 1).front().elements.bytes), name->text);
  }
  std::set<std::string> names;
  for (const Node& table : recipe.cases()) {
    Case testCase = CaseReader(table, recipe, files).read();
    if (!names.insert(testCase.name).second)
      throw table.require("name").error("there is a case '{}' already", testCase.name);
    suite.cases.push_back(std::move(testCase));
  }
  suite.data = files.hashes();
  return suite;
}

} // namespace drywave::verify

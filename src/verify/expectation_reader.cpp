#include "verify/expectation_reader.h"

#include "workflow/names.h"

#include <cstring>

namespace drywave::verify {
namespace {

using workflow::blame;
using workflow::Recipe;

std::string axisValue(const Node& axis, const Node& value, const Recipe& recipe) {
  const std::string& name = value.string();
  return blame(value, [&] { return recipe.axisValue(axis.key, name).key; });
}

Gate readGate(const Node& table) {
  Gate gate{.noNan = isSet(table, "no-nan"), .allWritten = isSet(table, "all-written")};
  if (const Node* steps = oneOf(table, {"ulps", "steps"}))
    gate.steps = wholeNumber(*steps, 0, INT64_MAX);
  if (const Node* format = table.find("of")) {
    gate.stepsOf = &numberType(*format);
    if (!gate.steps || !gate.stepsOf->isFloat())
      throw format->error("this names the float format in which 'steps' are counted");
  }
  for (const auto& [key, field] : {std::pair{"absolute", &gate.absolute}, std::pair{"relative", &gate.relative},
                                   std::pair{"psnr", &gate.psnr}, std::pair{"peak", &gate.peak}})
    if (const Node* number = table.find(key))
      *field = magnitude(*number);
  if (gate.peak && !(gate.psnr && *gate.peak > 0))
    throw table.require("peak").error("this is the positive number that 'psnr' measures against");
  if (const Node* count = table.find("written"))
    gate.written = wholeNumber(*count, 1, INT64_MAX);
  return gate;
}

/// Lets a reference that was computed in doubles stand as it is.
Blob rounded(const DataFile& file, const NumberType& type) {
  const NumberType& wide = *file.layout.type;
  Bytes bytes(file.layout.count() * type.bytes);
  for (uint64_t index = 0; index < file.layout.count(); ++index) {
    const uint64_t bits = type.bitsOf(wide.valueOf(wide.bitsAt(file.elements.bytes, index)));
    std::memcpy(&bytes[index * type.bytes], &bits, type.bytes);
  }
  return Blob::holding(std::move(bytes));
}

Blob asElementsOf(const Layout& layout, const DataFile& file, const Node& name) {
  const NumberType *stored = file.layout.type, *wanted = layout.type;
  const bool isOtherType = stored != nullptr && stored->numpyName() != wanted->numpyName();
  if (isOtherType && !(stored->isFloat() && wanted->isFloat() && stored->bytes > wanted->bytes))
    throw name.error("the file holds {}, but the output holds {}", stored->name, wanted->name);
  Blob elements = isOtherType ? rounded(file, *wanted) : file.elements;
  if (elements.bytes.size() != layout.bytes)
    throw name.error("the file holds {} elements of {}, but the output has {}",
                     elements.bytes.size() / layout.element().bytes, layout.element().name, layout.count());
  return elements;
}

class ExpectationReader {
public:
  ExpectationReader(Case& testCase, const Recipe& recipe, DataFiles& files)
      : case_(testCase), recipe_(recipe), files_(files) {}

  void read(const Node& entry) {
    const size_t index = ValueReader(case_, files_).find(entry.key, entry);
    Buffer& buffer = case_.buffers[index];
    if (!buffer.isOutput())
      throw entry.error("only 'out' and 'inout' buffers are compared");
    if (case_.capture && entry.kind == Node::Kind::Table && isSet(entry, "ignore")) {
      entry.allowKeys({"ignore"});
      buffer.role = Buffer::Role::Scratch;
      return;
    }
    for (const Node& table : workflow::oneOrMore(entry)) {
      const Expectation& expectation = case_.expectations.emplace_back(readOne(table, index));
      checkGate(table, expectation);
      buffer.isTraced |= expectation.gate.allWritten || expectation.gate.written;
    }
  }

  /// A capture that has results speaks for a launch that is replayed as it was recorded.
  Expectation defaultFor(size_t index) const {
    Expectation expectation{.buffer = index, .layout = case_.buffers[index].layout};
    if (case_.capture && case_.capture->hasResults && case_.frames == 1 && !case_.isSampled()) {
      const ByteView result = case_.capture->allocations[index].result();
      expectation.files[0] = Blob::holding({result.begin(), result.end()});
      expectation.fileName = "the captured result";
    }
    return expectation;
  }

private:
  Expectation readOne(const Node& table, size_t index) {
    table.allowKeys({"file", "control", "variant", "target", "targets", "when", "type", "shape", "ulps", "steps", "of",
                     "absolute", "relative", "psnr", "peak", "no-nan", "all-written", "written"});
    oneOf(table, {"file", "control", "target"});
    const bool namesReference =
        oneOf(table, {"file", "control", "variant"}) != nullptr || table.find("target") != nullptr;
    Expectation expectation = namesReference ? Expectation{.buffer = index} : defaultFor(index);
    expectation.origin = &table;
    expectation.condition = readCondition(table, recipe_);
    expectation.layout = readLayout(table, case_.buffers[index].layout);
    expectation.gate = readGate(table);
    if (const Node* name = table.find("file"))
      readFiles(*name, expectation);
    if (const Node* control = table.find("control"); control != nullptr && !control->boolean())
      throw control->error("it can only be true");
    for (const Node& axis : table.entriesOf("variant"))
      expectation.variant[axis.key] = axisValue(axis, axis, recipe_);
    if (const Node* name = table.find("target"))
      expectation.target = readTarget(*name);
    return expectation;
  }

  void readFiles(const Node& name, Expectation& expectation) {
    const std::vector<DataFile> files = files_.open(name, case_.frames);
    Layout& layout = expectation.layout;
    const Layout& stored = files.front().layout;
    if (layout.type == nullptr)
      layout.type = stored.type;
    for (unsigned index = 0; index < files.size(); ++index)
      expectation.files[namesEachFrame(name) ? index : case_.frames - 1] = asElementsOf(layout, files[index], name);
    if (layout.shape.empty())
      layout.shape = stored.shape;
    expectation.fileName = name.text;
  }

  target::TargetId readTarget(const Node& name) const {
    Strings names;
    for (const target::TargetId& target : recipe_.targets) {
      if (target::TargetId::tryParse(name.string()) == target)
        return target;
      names.push_back(target.str());
    }
    throw name.error("'{}' is not one of the recipe's targets{}", name.text, workflow::suggestFrom(name.text, names));
  }

  void checkGate(const Node& table, const Expectation& expectation) const {
    const Gate& gate = expectation.gate;
    const NumberType* type = expectation.layout.type;
    if (type == nullptr && (!gate.isExact() || gate.noNan))
      throw table.error("this gate reads numbers, so the output needs a 'type'");
    if ((gate.noNan || gate.stepsOf != nullptr) && !type->isFloat())
      throw table.error("this gate is for floats, but the output holds {}", type->name);
    if (gate.allWritten && case_.buffers[expectation.buffer].role != Buffer::Role::Out)
      throw table.error("'all-written' is for 'out' buffers, since any other may rightly keep its values");
    if (gate.allWritten && case_.isSampled())
      throw table.error("a sample of the workgroups writes only a part; say how many elements with 'written'");
    if (case_.isSampled() && !expectation.files.empty() && !gate.written)
      throw table.error("only the elements that the sample writes are compared with the file, so say how many those "
                        "are with 'written'");
  }

  Case& case_;
  const Recipe& recipe_;
  DataFiles& files_;
};

} // namespace

Condition readCondition(const Node& table, const Recipe& recipe) {
  Condition condition{table.find("targets")};
  for (const Node& pattern : table.itemsOf("targets"))
    workflow::checkPattern(pattern.string(), pattern);
  for (const Node& axis : table.entriesOf("when")) {
    for (const Node& value : workflow::oneOrMore(axis))
      condition.values[axis.key].push_back(axisValue(axis, value, recipe));
    if (!condition.values.contains(axis.key))
      throw axis.error("the list is empty");
  }
  return condition;
}

void readExpectations(Case& testCase, const Recipe& recipe, DataFiles& files) {
  ExpectationReader reader(testCase, recipe, files);
  for (const Node& entry : testCase.origin->entriesOf("expect"))
    reader.read(entry);
  for (size_t index = 0; index < testCase.buffers.size(); ++index)
    if (testCase.buffers[index].isOutput())
      testCase.defaults.push_back(reader.defaultFor(index));
}

} // namespace drywave::verify

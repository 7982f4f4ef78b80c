#include "verify/value_reader.h"

#include "support/bits.h"
#include "support/number.h"

#include <algorithm>
#include <bit>

namespace drywave::verify {
namespace {

using Gap = Value::Gap;
using Kind = Value::Kind;
using Role = Buffer::Role;

constexpr uint64_t pointerBytes = 8, largestValue = 1 << 20, mostBuffers = 4096;

/// In the order of Buffer::Role.
const Strings roleNames{"in", "out", "inout", "scratch"};
const Strings viewNames{"texture", "surface"};

Strings operator+(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The key that says what the table is.
const Node& kindOf(const Node& table) {
  Strings kinds = roleNames + Strings{"buffer", "struct", "null", "local", "frame"};
  for (const NumberType& type : NumberType::all())
    kinds.emplace_back(type.name);
  if (const Node* kind = oneOf(table, kinds))
    return *kind;
  table.allowKeys(kinds + Strings{"bytes", "at", "align"}); // Elsewhere, `bytes` is a buffer's size.
  if (const Node* bytes = table.find("bytes"))
    return *bytes;
  throw table.error("say what this is, as in {{ in = \"FILE\" }} or {{ i32 = 1 }}");
}

Value readNumbers(const Node& numbers, const NumberType& type) {
  Value value{{.kind = numbers.kind == Node::Kind::List ? Kind::Raw : Kind::Number, .type = &type}};
  value.alignment = type.bytes;
  for (const Node& number : workflow::oneOrMore(numbers))
    std::ranges::copy(numberOfType(number, type), std::back_inserter(value.value));
  return value;
}

Value readPlain(const Node& kind) {
  if (const NumberType* type = NumberType::find(kind.key))
    return readNumbers(kind, *type);
  if (kind.key == "local")
    return {{.kind = Kind::Local, .bytes = wholeNumber(kind, 1, INT32_MAX)}};
  if (kind.key == "bytes") {
    const std::string& digits = kind.string();
    return {{.value = workflow::blame(kind, [&] { return parseHex(digits); })}};
  }
  if (kind.key == "null") {
    if (!kind.boolean())
      throw kind.error("it can only be true");
    return {{.kind = Kind::Null, .value = Bytes(pointerBytes)}, nullptr, pointerBytes};
  }
  const NumberType& type = numberType(kind);
  return {{.kind = Kind::Number, .value = Bytes(type.bytes), .type = &type},
          nullptr,
          type.bytes,
          {{.kind = Gap::Kind::Frame, .type = &type}}};
}

} // namespace

size_t ValueReader::find(const std::string& name, const Node& owner) const {
  const auto found = std::ranges::find(case_.buffers, name, &Buffer::name);
  if (found != case_.buffers.end() && !name.empty())
    return found - case_.buffers.begin();
  Strings names;
  for (const Buffer& buffer : case_.buffers)
    if (!buffer.name.empty())
      names.push_back(buffer.name);
  throw owner.error("'{}' is not one of the buffers that are declared before this{}", name,
                    workflow::suggestFrom(name, names));
}

size_t ValueReader::addBuffer(const Node& table, const Node& kind, Strings keys) {
  if (case_.buffers.size() == mostBuffers)
    throw table.error("a case may have {} buffers at most", mostBuffers);
  Buffer buffer{.origin = &table,
                .role = static_cast<Role>(std::ranges::find(roleNames, kind.key) - roleNames.begin())};
  keys = keys + Strings{kind.key, "type", "shape", "bytes"};
  if (buffer.role != Role::Out)
    keys.emplace_back(buffer.role == Role::In ? "name" : "from");
  table.allowKeys(keys);

  if (const Node* name = buffer.role == Role::In ? table.find("name") : &kind) {
    buffer.name = name->string();
    if (buffer.name.empty())
      throw name->error("the name is empty");
    if (std::ranges::count(case_.buffers, buffer.name, &Buffer::name) != 0)
      throw name->error("'{0}' is declared already; use it again with {{ buffer = \"{0}\" }}", buffer.name);
  }
  if (const Node* source = buffer.role == Role::In ? &kind : table.find("from")) {
    buffer.contents = Contents(*source, files_, case_.frames, case_.buffers.size() + 1);
    if (buffer.contents.changesEachFrame() && buffer.role != Role::In)
      throw source->error("only an 'in' buffer can take new contents in each frame");
  }
  buffer.layout = readLayout(table, buffer.contents.layout());
  buffer.contents.settle(buffer.layout);
  if (buffer.layout.bytes == 0)
    throw table.error("the buffer needs a size: give 'bytes', or 'type' and 'shape'");
  case_.buffers.push_back(std::move(buffer));
  return case_.buffers.size() - 1;
}

size_t ValueReader::declare(const Node& table) {
  const Node* kind = oneOf(table, roleNames);
  if (kind == nullptr)
    throw table.error("a buffer has one of the keys in, out, inout and scratch");
  return addBuffer(table, *kind, {});
}

Value ValueReader::readReference(const Node& table, const Node& kind, Strings keys) {
  keys = keys + viewNames + Strings{"offset"};
  if (kind.key == "buffer")
    table.allowKeys(keys + Strings{kind.key});
  Gap gap{.index = kind.key == "buffer" ? find(kind.string(), kind) : addBuffer(table, kind, keys)};
  const Layout& layout = case_.buffers[gap.index].layout;

  const Node* use = oneOf(table, viewNames + Strings{"offset"});
  if (use != nullptr && use->key == "offset") {
    gap.delta = wholeNumber(*use, 0, layout.bytes);
  } else if (use != nullptr) {
    case_.views.emplace_back(readView(*use, layout)).buffer = gap.index;
    gap = {.kind = Gap::Kind::Handle, .index = case_.views.size() - 1};
  }
  return {{.kind = gap.kind == Gap::Kind::Pointer ? Kind::Buffer : Kind::Raw, .value = Bytes(pointerBytes)},
          nullptr,
          pointerBytes,
          {gap}};
}

/// Lays the fields out as C does.
Value ValueReader::readStruct(const Node& fields) {
  Value whole;
  for (const Node& table : fields.items()) {
    Value field = readField(table, {"at", "align"});
    if (field.kind == Kind::Local)
      throw table.error("'local' can only be an argument by itself");
    if (const Node* align = table.find("align")) {
      field.alignment = wholeNumber(*align, 1, 4096);
      if (!std::has_single_bit(field.alignment))
        throw align->error("it must be a power of two");
    }
    const Node* at = table.find("at");
    const uint64_t end = whole.value.size();
    const uint64_t offset = at != nullptr ? wholeNumber(*at, end, largestValue) : roundUp(end, field.alignment);
    whole.value.resize(offset);
    std::ranges::copy(field.value, std::back_inserter(whole.value));
    whole.alignment = std::max(whole.alignment, field.alignment);
    for (const Gap& gap : field.gaps)
      whole.gaps.emplace_back(gap).offset += offset;
  }
  whole.value.resize(roundUp(whole.value.size(), whole.alignment));
  return whole;
}

Value ValueReader::readField(const Node& table, const Strings& keys) {
  const Node& kind = kindOf(table);
  const bool isReference = kind.key == "buffer" || std::ranges::count(roleNames, kind.key) != 0;
  if (!isReference)
    table.allowKeys(keys + Strings{kind.key});
  Value value = isReference            ? readReference(table, kind, keys)
                : kind.key == "struct" ? readStruct(kind)
                                       : readPlain(kind);
  if (value.value.empty() && value.kind != Kind::Local)
    throw kind.error("it is empty");
  value.origin = &table;
  value.text = value.kind == Kind::Raw ? fmt::format("{} bytes", value.value.size()) : kind.key;
  return value;
}

Value ValueReader::read(const Node& table) { return readField(table, {}); }

void ValueReader::readGlobal(const Node& entry) {
  if (oneOf(entry, roleNames) != nullptr && oneOf(entry, viewNames) == nullptr) {
    const size_t index = declare(entry);
    case_.buffers[index].variable = entry.key;
    return;
  }
  if (case_.globals.emplace_back(entry.key, read(entry)).second.kind == Kind::Local)
    throw entry.error("'local' can only be an argument");
}

} // namespace drywave::verify

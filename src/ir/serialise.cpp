#include "ir/serialise.h"

#include "numerics/matrix.h"
#include "numerics/product_form.h"

#include <cstring>
#include <mutex>
#include <set>

namespace drywave::ir {
namespace {

// One list of fields serves both directions, so they cannot disagree.

struct Writer {
  Bytes bytes;

  template <typename T>
  void field(const T& value) {
    const auto* first = reinterpret_cast<const uint8_t*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof value);
  }
  void list(auto& items, auto transferItem) {
    field(static_cast<uint32_t>(items.size()));
    for (auto& item : items)
      transferItem(item);
  }
};

struct Reader {
  ByteView rest;

  template <typename T>
  void field(T& value) {
    if (rest.size() < sizeof value)
      throw invalidInput("the serialised region is cut short");
    std::memcpy(&value, rest.data(), sizeof value);
    rest = rest.subspan(sizeof value);
  }
  template <typename List>
  void list(List& items, auto transferItem) {
    uint32_t count = 0;
    for (field(count); count != 0; --count) {
      typename List::value_type item{};
      transferItem(item);
      items.push_back(std::move(item));
    }
  }
};

void transfer(auto& stream, auto& region) {
  auto field = [&](auto& value) { stream.field(value); };
  field(region.waveSize);
  stream.list(region.nodes, [&](auto& node) {
    field(node.op), field(node.type), field(node.mode), field(node.block), field(node.address), field(node.immediate);
    stream.list(node.operands, field);
  });
  stream.list(region.blocks, [&](auto& block) {
    field(block.address);
    stream.list(block.successors, field);
    stream.list(block.predecessors, field);
  });
}

/// Lane functions are told apart by their distance from this one.
uintptr_t anchor() { return reinterpret_cast<uintptr_t>(&anchor); }

void transferStorage(auto& stream, auto& storage) {
  stream.field(storage.element);
  stream.list(storage.layout.groupBits, [&](auto& bit) { stream.field(bit); });
}

void transferForm(auto& stream, numerics::ProductForm& form) {
  // Binding every member makes a new one an error here.
  auto& [waveSize, size, depth, blocks, a, b, c, sparse, copied, flushFactors, scaling, summation, step] = form;
  bool scaled = scaling.has_value();
  const auto fields = [&](auto&... values) { (stream.field(values), ...); };
  fields(waveSize, size, depth, blocks, sparse, copied, flushFactors, scaled, summation, step);
  for (numerics::Storage* storage : {&a, &b, &c})
    transferStorage(stream, *storage);
  if (!scaled)
    return;
  auto& [stretch, ofA, ofB] = scaling ? *scaling : scaling.emplace();
  stream.field(stretch);
  transferStorage(stream, ofA);
  transferStorage(stream, ofB);
}

/// What a region's immediates refer to, as plain data.
struct Tables {
  std::vector<std::pair<ErrorKind, std::string>> errors;
  std::vector<std::pair<uintptr_t, std::string>> functions;
  std::vector<numerics::ProductForm> matrices;

  void transfer(auto& stream) {
    const auto named = [&](auto& entry) {
      stream.field(entry.first);
      stream.list(entry.second, [&](auto& letter) { stream.field(letter); });
    };
    stream.list(errors, named);
    stream.list(functions, named);
    stream.list(matrices, [&](auto& form) { transferForm(stream, form); });
  }
};

std::string_view lasting(const std::string& name) {
  static auto& names = *new std::set<std::string>; // Threads may still be lifting when the process exits.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return *names.insert(name).first;
}

} // namespace

Bytes serialise(const Region& region) {
  Writer writer;
  transfer(writer, region);
  return std::move(writer.bytes);
}

Region deserialise(ByteView bytes) {
  Region region;
  Reader reader{bytes};
  transfer(reader, region);
  return region;
}

Bytes serialiseWhole(const Region& region) {
  Tables tables;
  for (const Error& error : region.errors)
    tables.errors.emplace_back(error.kind(), error.what());
  for (const auto& [name, evaluate] : region.functions)
    tables.functions.emplace_back(reinterpret_cast<uintptr_t>(evaluate) - anchor(), name);
  for (const auto& matrix : region.matrices)
    tables.matrices.push_back(matrix->form());

  Writer writer;
  transfer(writer, region);
  writer.field(region.startsZeroed);
  tables.transfer(writer);
  return std::move(writer.bytes);
}

Region deserialiseWhole(ByteView bytes) {
  Region region;
  Tables tables;
  Reader reader{bytes};
  transfer(reader, region);
  reader.field(region.startsZeroed);
  tables.transfer(reader);

  for (const auto& [kind, message] : tables.errors)
    region.errors.emplace_back(kind, message);
  for (const auto& [distance, name] : tables.functions)
    region.functions.push_back(
        {lasting(name), reinterpret_cast<decltype(LaneFunction::evaluate)>(anchor() + distance)});
  for (const numerics::ProductForm& form : tables.matrices)
    region.matrices.push_back(numerics::MatrixProduct::shared(form));
  return region;
}

} // namespace drywave::ir

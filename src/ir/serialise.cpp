#include "ir/serialise.h"

#include <cstring>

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
  void list(const auto& items, auto transferItem) {
    field(static_cast<uint32_t>(items.size()));
    for (const auto& item : items)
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

} // namespace drywave::ir

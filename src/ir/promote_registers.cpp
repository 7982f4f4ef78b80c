// SSA construction, after Braun and others: a read looks for the last write in its block, and otherwise asks the
// block's predecessors through a phi. The pass relies on the lifter's first block having no predecessors.

#include "ir/passes.h"
#include "ir/phis.h"

#include <map>
#include <unordered_map>

namespace drywave::ir {
namespace {

class Promotion {
public:
  explicit Promotion(Region& region) : region_(region), known_(region.blocks.size()) {
    for (const Node& node : region.nodes)
      if (isIndexed(node))
        indexed_[static_cast<unsigned>(node.as<Register>().file)] = true;
  }

  void run() {
    std::vector<Value> openReads, exits;
    for (Value value = 0; value < region_.size(); ++value) {
      const Node& node = region_[value];
      if (node.op == Op::Exit)
        exits.push_back(value);
      else if (node.op == Op::SetRegister && isPromoted(node.as<Register>()))
        write(value);
      else if (node.op == Op::GetRegister && isPromoted(node.as<Register>()) && !readLocally(value))
        openReads.push_back(value);
    }
    for (Value read : openReads)
      region_.replace(read, atStart(region_[read].immediate, region_[read].type, region_[read].block));
    std::vector<Node> stores;
    for (Value exit : exits)
      storeRegisters(region_[exit], stores);
    fillPhis();
    removeTrivialPhis(region_);
    for (Node& store : stores)
      if (!isUnchanged(store))
        region_.append(std::move(store));
  }

private:
  using Key = uint64_t; ///< A Register.

  struct Known {
    std::unordered_map<Key, Value> atStart, atEnd;
  };

  static bool isIndexed(const Node& node) {
    return (node.op == Op::GetRegister || node.op == Op::SetRegister) && node.as<Register>().reach != 0;
  }

  /// A file that is indexed at run time stays in memory.
  bool isPromoted(Register place) const {
    return !indexed_[static_cast<unsigned>(place.file)] ||
           (place.file == Register::File::Scalar && place.number >= Register::M0);
  }

  void write(Value set) {
    const Node& node = region_[set];
    known_[node.block].atEnd[node.immediate] = node[0];
    written_[node.immediate] = region_[node[0]].type;
    region_.replace(set, node[0]);
  }

  bool readLocally(Value get) {
    const auto& written = known_[region_[get].block].atEnd;
    const auto found = written.find(region_[get].immediate);
    if (found != written.end())
      region_.replace(get, found->second);
    return found != written.end();
  }

  Value atEnd(Key key, Type type, BlockId block) {
    const auto found = known_[block].atEnd.find(key);
    return found != known_[block].atEnd.end() ? found->second : atStart(key, type, block);
  }

  Value atStart(Key key, Type type, BlockId block) {
    while (region_.blocks[block].predecessors.size() == 1) {
      block = region_.blocks[block].predecessors[0];
      if (auto found = known_[block].atEnd.find(key); found != known_[block].atEnd.end())
        return found->second;
    }
    auto [entry, isNew] = known_[block].atStart.try_emplace(key, none);
    if (isNew && block == 0 && region_.startsZeroed) {
      entry->second = region_.append({.op = Op::Constant, .type = type});
    } else if (isNew) {
      entry->second = region_.append({.op = block == 0 ? Op::GetRegister : Op::Phi,
                                      .type = type,
                                      .block = block,
                                      .address = region_.blocks[block].address,
                                      .immediate = key});
      if (block != 0)
        unfilled_.push_back(entry->second);
    }
    return entry->second;
  }

  void fillPhis() {
    while (!unfilled_.empty()) {
      Node& phi = region_.nodes[unfilled_.back()];
      unfilled_.pop_back();
      const Key key = std::exchange(phi.immediate, 0);
      for (BlockId predecessor : region_.blocks[phi.block].predecessors)
        phi.operands.push_back(atEnd(key, phi.type, predecessor));
    }
  }

  void storeRegisters(const Node& exit, std::vector<Node>& stores) {
    for (auto [key, type] : written_)
      stores.push_back({.op = Op::SetRegister,
                        .block = exit.block,
                        .address = exit.address,
                        .immediate = key,
                        .operands = {atEnd(key, type, exit.block)}});
  }

  bool isUnchanged(const Node& store) const {
    const Value value = region_.original(store[0]);
    if (region_.startsZeroed)
      return region_.isConstant(value, 0);
    return region_[value].op == Op::GetRegister && region_[value].immediate == store.immediate;
  }

  Region& region_;
  std::vector<Known> known_;
  std::map<Key, Type> written_;
  std::vector<Value> unfilled_;
  std::array<bool, 2> indexed_{};
};

} // namespace

Region promoteRegisters(Region region) {
  Promotion(region).run();
  return rebuild(region);
}

} // namespace drywave::ir

// Which NaN a CPU computes depends on the order of the operands, which code generation is free to change. The IR
// promises one NaN, but making every result canonical would triple the work. Float operations treat all NaNs alike, so
// it is enough to do so where a computed float's *bits* are seen: by a store, or by integer arithmetic.

#include "ir/analysis.h"
#include "ir/evaluate.h"
#include "ir/passes.h"

namespace drywave::ir {
namespace {

bool computesFloat(const Node& node) {
  const bool elementary = isBetween(node.op, Op::FScale, Op::FCos); // Left only for a GPU.
  return (isBetween(node.op, Op::FAdd, Op::FConvert) || elementary) && node.mode.format != Format::F16;
}

bool ignoresWhichNan(const Node& node) {
  return (isBetween(node.op, Op::FAdd, Op::FConvert) && node.inputMode().format != Format::F16) ||
         isBetween(node.op, Op::FToU32, Op::FLessEq) || isBetween(node.op, Op::FCanonical, Op::FCos);
}

bool editsFloat(Op op) { return op == Op::FNeg || op == Op::FAbs || op == Op::FFlush; }
bool chooses(Op op) { return op == Op::Phi || op == Op::Select || op == Op::Merge; }
unsigned firstChoice(const Node& node) { return node.op == Op::Phi ? 0 : 1; }

class Canonicalisation {
public:
  explicit Canonicalisation(Region& region)
      : region_(region), live_(liveNodes(region)), computed_(region.size()), exact_(region.size(), none) {}

  void run() {
    findComputed();
    for (Value user : live_) {
      const Node& node = region_[user];
      if (chooses(node.op) || editsFloat(node.op) || ignoresWhichNan(node))
        continue;
      makeOperandsExact(user, 0);
    }
    while (!seenChoices_.empty()) {
      const Value choice = seenChoices_.back();
      seenChoices_.pop_back();
      makeOperandsExact(choice, firstChoice(region_[choice]));
    }
  }

private:
  bool isNumber(const Node& node) const {
    return node.op == Op::Constant && (node.type == Type::B64 ? !std::isnan(fromBits<double>(node.immediate))
                                                              : !std::isnan(fromBits<float>(node.immediate)));
  }

  /// Marks computed floats, and choices among nothing but those and numbers. A sum that is carried round a loop is
  /// thus made canonical once, after the loop.
  void findComputed() {
    auto sweep = [&](std::vector<bool>& marks, bool mark, auto applies) {
      for (bool changed = true; changed;) {
        changed = false;
        for (Value value : live_) {
          const Node& node = region_[value];
          if (chooses(node.op) && marks[value] != mark &&
              std::any_of(node.operands.begin() + firstChoice(node), node.operands.end(), applies)) {
            marks[value] = mark;
            changed = true;
          }
        }
      }
    };
    for (Value value : live_)
      computed_[value] = computesFloat(region_[value]);
    sweep(computed_, true, [&](Value choice) { return computed_[choice]; });
    sweep(computed_, false, [&](Value choice) { return !computed_[choice] && !isNumber(region_[choice]); });
  }

  void makeOperandsExact(Value user, unsigned first) {
    for (unsigned i = first; i < region_[user].operands.size(); ++i)
      region_.nodes[user].operands[i] = exact(region_[user][i]);
  }

  /// A value with the bits that the IR promises for `value`.
  Value exact(Value value) {
    if (exact_[value] != none)
      return exact_[value];
    const Node& node = region_[value];
    Value result = value;
    if (computed_[value]) {
      const FloatMode mode{node.type == Type::B64 ? Format::F64 : Format::F32};
      result = region_.append(
          {.op = Op::FCanonical, .type = node.type, .mode = mode, .address = node.address, .operands = {value}});
    } else if (editsFloat(node.op)) {
      Node edit = node;
      edit.operands[0] = exact(node[0]);
      result = region_.append(std::move(edit));
    } else if (chooses(node.op)) {
      seenChoices_.push_back(value);
    }
    return exact_[value] = result;
  }

  Region& region_;
  std::vector<Value> live_;
  std::vector<bool> computed_;
  std::vector<Value> exact_, seenChoices_;
};

} // namespace

Region canonicaliseNans(Region region) {
  const Value before = region.size();
  Canonicalisation(region).run();
  if (region.size() == before)
    return region;
  return rebuild(region);
}

} // namespace drywave::ir

// A matrix unit does not care which row it is given as its first, nor in which order k runs, as long as A, B and C
// agree. So each bit of a native product is *matched* with a bit of the guest's, if possible the one that is in the
// same place already. The guest's remaining bits number the native products that make up its own.
//
// A and B are then permuted for each product. C is much larger, and would cost more than the product itself. But the
// result of one product is mostly the C of the next, so it stays as the unit left it: along chains, through phis, and
// through the arithmetic with which attention rescales it. Whoever else reads it gets a permutation, which is pure and
// so sinks out of the loop.
#include "engine/lane/matrices.h"
#include "ir/analysis.h"
#include "ir/elements.h"
#include "ir/passes.h"
#include "numerics/matrix.h"

#include <map>

namespace drywave::engine::lane {
namespace {

using ir::Node, ir::Op, ir::U32;
using numerics::Element, numerics::encodingOf, numerics::ProductForm, numerics::Summation;

/// The format that holds every number of a small one, and that all matrix units have.
Element widened(Element element) {
  const numerics::Encoding& encoding = encodingOf(element);
  if (encoding.isFloat())
    return encoding.bits < 16 ? Element::F16 : element;
  return encoding.isSigned ? Element::I8 : Element::U8;
}

/// The deepest native product for these factors that needs no padding, else the shallowest.
const NativeProduct* findNative(std::span<const NativeProduct> natives, Element a, Element b, unsigned depth) {
  const auto waste = [&](const NativeProduct& native) {
    return native.form.depth > depth ? native.form.depth : depth - native.form.depth;
  };
  const NativeProduct* best = nullptr;
  for (const NativeProduct& native : natives)
    if (native.form.a.element == a && native.form.b.element == b && (best == nullptr || waste(native) < waste(*best)))
      best = &native;
  return best;
}

/// How many products are added up before the sum is scaled, if it is.
unsigned stretchOf(const ProductForm& form) { return form.scaling ? form.scaling->stretch : form.depth; }

const NativeProduct* nativeFor(std::span<const NativeProduct> natives, const ProductForm& form) {
  if (form.size < 16 || form.sparse || form.summation != Summation::InOrder)
    return nullptr;
  if (const NativeProduct* native = findNative(natives, form.a.element, form.b.element, stretchOf(form)))
    return native;
  return findNative(natives, widened(form.a.element), widened(form.b.element), stretchOf(form));
}

Place axisOf(Bit bit) {
  for (const Place axis : {anyRow, anyColumn, anyDepth})
    if ((bit & axis) != 0)
      return axis;
  return 0;
}

/// The native tilings in the guest's bits. A k that the guest's `stretch` lacks becomes padding.
Tilings matched(Tilings native, const Tiling& guestA, const Tiling& guestB, unsigned stretch) {
  std::map<Bit, Bit> matches{{copied, copied}};
  Place unmatched = (guestA.extent() | guestB.extent()) & (anyRow | anyColumn | depth(stretch - 1));
  const auto match = [&](Bit bit, Place candidates) {
    candidates &= unmatched & axisOf(bit);
    if (candidates != 0 && matches.emplace(bit, candidates & -candidates).second)
      unmatched &= ~matches[bit];
  };
  for (unsigned position = 0; position < guestA.lanes.size(); ++position) {
    match(native.a.lanes[position], guestA.lanes[position]);
    match(native.b.lanes[position], guestB.lanes[position]);
  }
  // Lanes come first, since padding is free in a slot.
  for (const auto part : {&Tiling::lanes, &Tiling::slots}) {
    for (Tiling* tiling : {&native.a, &native.b, &native.c}) {
      for (Bit& bit : tiling->*part) {
        match(bit, unmatched);
        bit = matches.emplace(bit, padding).first->second;
      }
    }
  }
  return native;
}

/// The registers of a factor, with `wanted` elements in them.
Fragment factorOf(const Tiling& tiling, const std::vector<U32>& registers, Element element, Element wanted,
                  bool flushed) {
  if (element == wanted && !flushed && element != Element::Xf32)
    return {tiling.packed(wanted), registers};
  const ir::PlainArithmetic plain(*registers[0].builder);
  const unsigned width = encodingOf(wanted).bits;
  std::vector<U32> elements = unpack(tiling, registers, element, flushed).values;
  for (U32& bits : elements) {
    if (element != wanted)
      bits =
          wanted == Element::F16 ? convert<ir::F16>(decodeFloat(element, bits)).bits() : decodeInteger(element, bits);
    bits = field(bits, 0, width);
  }
  return {tiling.packed(wanted), ir::packElements(elements, width)};
}

/// Every combination of some of the `bits`.
std::vector<Place> placesWithin(Place bits) {
  std::vector<Place> places{0};
  while (places.back() != bits)
    places.push_back((places.back() - bits) & bits);
  return places;
}

/// One of the guest's products as a number of native ones.
class TiledProduct {
public:
  /// `index` is that of the native product in the region.
  TiledProduct(const ProductForm& form, const ProductOperands& operands, const NativeProduct& native, uint64_t index)
      : builder_(*operands.c[0].builder), index_(index) {
    const Tilings guest = Tilings::of(form);
    const Fragment a = factorOf(guest.a, operands.a, form.a.element, native.form.a.element, form.flushFactors);
    const Fragment b = factorOf(guest.b, operands.b, form.b.element, native.form.b.element, form.flushFactors);
    tilings_ = matched(native.tilings, a.tiling, b.tiling, stretchOf(form));
    a_ = a.spreadOver(tilings_.a.lanes);
    b_ = b.spreadOver(tilings_.b.lanes);
    const Place rest = (a_.tiling.extent() | b_.tiling.extent()) & ~(tilings_.a.extent() | tilings_.b.extent());
    steps_ = rest & depth(stretchOf(form) - 1);
    tiles_ = rest & ~steps_;
    if (form.scaling)
      scales_.emplace(form, operands);
  }

  const std::vector<Bit>& lanesOfC() const { return tilings_.c.lanes; }

  Fragment addTo(Fragment c) const {
    for (const Place tile : placesWithin(tiles_)) {
      std::vector<U32> sums = registersOf(c, tilings_.c, scales_ ? padding : tile);
      for (const Place step : placesWithin(steps_))
        sums = multiply(sums, tile | step);
      for (unsigned slot = 0; slot < sums.size(); ++slot) {
        const Place place = tile | tilings_.c.placeOf(slot);
        U32& sum = c.values[c.tiling.slotOf(place)];
        sum = scales_ ? scales_->add(sum, sums[slot], lanesOfC(), place) : sums[slot];
      }
    }
    return c;
  }

private:
  static std::vector<U32> registersOf(const Fragment& matrix, const Tiling& native, Place corner) {
    std::vector<U32> registers(native.slotCount());
    for (unsigned slot = 0; slot < registers.size(); ++slot)
      registers[slot] = matrix.at(corner | native.placeOf(slot));
    return registers;
  }

  std::vector<U32> multiply(std::vector<U32> sums, Place corner) const {
    ir::Operands operands;
    for (const auto& registers : {sums, registersOf(a_, tilings_.a, corner), registersOf(b_, tilings_.b, corner)})
      for (const U32 dword : registers)
        operands.push_back(dword.value);
    const ir::Value node = builder_.add(Op::Matrix, ir::Type::None, std::move(operands), index_);
    for (unsigned slot = 0; slot < sums.size(); ++slot)
      sums[slot] = make<U32>(&builder_, Op::Part, {node}, slot);
    return sums;
  }

  ir::Builder& builder_;
  uint64_t index_;
  Tilings tilings_;
  Fragment a_, b_;
  std::optional<Scales> scales_;
  Place tiles_ = 0; ///< The bits that number the tiles of C, and the stretches.
  Place steps_ = 0; ///< Those that number the native products of one tile and stretch.
};

/// The guest's registers for a C, and how a native product wants them.
struct Accumulator {
  std::vector<ir::Value> values;
  Tiling tiling;
  std::vector<Bit> nativeLanes;

  /// Another that lies in the same way.
  template <typename Function>
  Accumulator mapped(Function function) const {
    Accumulator other = *this;
    std::transform(values.begin(), values.end(), other.values.begin(), function);
    return other;
  }
  bool isOneValue() const { return std::count(values.begin(), values.end(), values[0]) == std::ssize(values); }
  auto operator<=>(const Accumulator&) const = default;
};

class Retiling {
public:
  Retiling(ir::Region& region, std::span<const NativeProduct> natives)
      : region_(region), natives_(natives), varying_(findVarying(region)), builder_(region),
        firstNative_(region.matrices.size()) {
    for (const NativeProduct& native : natives)
      region.matrices.push_back(numerics::MatrixProduct::shared(native.form));
  }

  void run() {
    for (const ir::Value value : liveNodes(region_)) {
      const Node& node = region_[value];
      if (node.op == Op::Matrix)
        replaceProduct(value);
      for (unsigned edge = 0; node.op == Op::Phi && edge < node.operands.size(); ++edge)
        phisTaking_[node[edge]].emplace(Edge{node.block, edge}, value);
    }
    // Only now are the products known that reach a phi round a loop. Filling in one phi may call for others.
    while (!superseded_.empty()) {
      const Accumulator accumulator = std::move(superseded_.back());
      superseded_.pop_back();
      if (region_[accumulator.values[0]].op == Op::Phi)
        fillPhis(accumulator);
      followIntoPhis(accumulator);
    }
    for (const auto [old, replacement] : replacements_)
      region_.replace(old, replacement);
  }

private:
  /// A block, and the number of one of its predecessors.
  using Edge = std::pair<ir::BlockId, unsigned>;

  /// How many lane-wise operations an accumulator is followed through.
  static constexpr unsigned usualReach = 4;

  void replaceProduct(ir::Value value) {
    const Node& node = region_[value];
    const numerics::MatrixProduct& product = *region_.matrices[node.immediate];
    const ProductForm& form = product.form();
    if (form.summation != Summation::InOrder && form.summation != Summation::Saturating)
      throw unsupported("a matrix product cannot round exactly on another GPU; use --numerics fast");

    builder_.address = node.address;
    const ProductOperands operands(builder_, node, form);
    std::vector<ir::Value> results(product.results());
    for (unsigned part = 0; part < results.size(); ++part)
      results[part] = builder_.add(Op::Part, ir::Type::B32, {value}, part);
    if (const NativeProduct* native = nativeFor(natives_, form))
      return retile(form, *native, operands, results);
    const std::vector<U32> expanded = expandProduct(form, operands);
    for (unsigned part = 0; part < results.size(); ++part)
      replacements_.emplace(results[part], expanded[part].value);
  }

  void retile(const ProductForm& form, const NativeProduct& native, const ProductOperands& operands,
              const std::vector<ir::Value>& results) {
    const TiledProduct product(form, operands, native, firstNative_ + (&native - natives_.data()));
    Accumulator accumulator{.tiling = Tilings::of(form).c, .nativeLanes = product.lanesOfC()};
    for (const U32 dword : operands.c)
      accumulator.values.push_back(dword.value);
    const Fragment sums = product.addTo(nativeOf(accumulator, usualReach));
    accumulator.values = results;
    supersede(accumulator, sums);
  }

  /// From now on `native` is the accumulator, and the guest's registers are made from it.
  void supersede(const Accumulator& accumulator, const Fragment& native) {
    converted_.emplace(accumulator, native);
    superseded_.push_back(accumulator);
    const Fragment guest = native.spreadOver(accumulator.tiling.lanes);
    for (unsigned slot = 0; slot < accumulator.values.size(); ++slot)
      if (const ir::Value old = accumulator.values[slot]; old >= varying_.size() || varying_[old])
        replacements_.emplace(old, guest.at(accumulator.tiling.placeOf(slot)).value);
  }

  Fragment permuted(const Accumulator& accumulator) {
    Fragment guest{accumulator.tiling};
    for (const ir::Value value : accumulator.values)
      guest.values.push_back({{&builder_, value}});
    return guest.spreadOver(accumulator.nativeLanes);
  }

  Fragment nativeOf(const Accumulator& accumulator, unsigned reach) {
    if (const auto known = converted_.find(accumulator); known != converted_.end())
      return known->second;
    Fragment native = permuted(accumulator);
    const Node& first = region_[accumulator.values[0]];
    if (first.op == Op::Phi && areAlike(accumulator)) {
      builder_.block = first.block;
      for (U32& dword : native.values)
        dword = make<U32>(&builder_, Op::Phi, {});
      supersede(accumulator, native);
    } else if (reach != 0 && isLaneWise(first.op) && areAlike(accumulator)) {
      repeatOnNative(accumulator, native, reach);
    }
    return native;
  }

  /// Whether one operation on dwords made each of the values.
  bool areAlike(const Accumulator& accumulator) const {
    const Node& first = region_[accumulator.values[0]];
    const auto isDword = [&](ir::Value operand) { return region_[operand].type == ir::Type::B32; };
    return !accumulator.isOneValue() && std::ranges::all_of(accumulator.values, [&](ir::Value value) {
      const Node& node = region_[value];
      return node.op == first.op && node.mode == first.mode && node.immediate == first.immediate &&
             (node.op != Op::Phi || node.block == first.block) && std::ranges::all_of(node.operands, isDword);
    });
  }

  Accumulator operandOf(const Accumulator& accumulator, unsigned index) const {
    return accumulator.mapped([&](ir::Value value) { return region_[value][index]; });
  }

  /// Does the accumulator's operation on permuted operands, unless that takes more than one whole permutation.
  void repeatOnNative(const Accumulator& accumulator, Fragment& native, unsigned reach) {
    const Node& model = region_[accumulator.values[0]];
    unsigned matrices = 0;
    for (unsigned index = 0; index < model.operands.size(); ++index)
      matrices += operandOf(accumulator, index).isOneValue() ? 0 : 1;
    if (matrices > 1)
      return;
    std::vector<Node> nodes(native.values.size(), model);
    for (unsigned index = 0; index < model.operands.size(); ++index) {
      const Fragment operand = nativeOf(operandOf(accumulator, index), reach - 1);
      for (unsigned slot = 0; slot < nodes.size(); ++slot)
        nodes[slot].operands[index] = operand.values[slot].value;
    }
    for (unsigned slot = 0; slot < nodes.size(); ++slot)
      native.values[slot].value = builder_.add(std::move(nodes[slot]));
  }

  void fillPhis(const Accumulator& phis) {
    const Fragment& native = converted_.at(phis);
    const Node& first = region_[phis.values[0]];
    for (unsigned edge = 0; edge < first.operands.size(); ++edge) {
      builder_.address = region_[first[edge]].address;
      const Fragment incoming = nativeOf(operandOf(phis, edge), usualReach);
      for (unsigned slot = 0; slot < native.values.size(); ++slot)
        region_.nodes[native.values[slot].value].operands.push_back(incoming.values[slot].value);
    }
  }

  /// Where paths join, the guest's registers are made once after the join, and not on each path.
  void followIntoPhis(const Accumulator& accumulator) {
    for (const auto& [edge, firstPhi] : phisTaking_[accumulator.values[0]]) {
      const Accumulator phis = accumulator.mapped([&](ir::Value value) {
        const auto found = phisTaking_[value].find(edge);
        return found == phisTaking_[value].end() ? ir::none : found->second;
      });
      if (std::ranges::count(phis.values, ir::none) == 0)
        nativeOf(phis, 0);
    }
  }

  ir::Region& region_;
  std::span<const NativeProduct> natives_;
  std::vector<bool> varying_; ///< A uniform phi is never replaced, since a user may need it to stay so.
  ir::Builder builder_;
  size_t firstNative_; ///< In the region's matrices.
  std::map<Accumulator, Fragment> converted_;
  std::vector<Accumulator> superseded_; ///< Those whose phis are still to be dealt with.
  std::map<ir::Value, std::map<Edge, ir::Value>> phisTaking_;
  std::map<ir::Value, ir::Value> replacements_;
};

} // namespace

ir::Region retileMatrices(ir::Region region, std::span<const NativeProduct> natives) {
  if (region.matrices.empty())
    return region;
  Retiling(region, natives).run();
  return simplify(rebuild(region));
}

} // namespace drywave::engine::lane

// Matrix products at the speed of the host's fused multiply-add.
//
// The registers of C already have columns along their lanes, which is how a BLAS micro-kernel wants its accumulators.
// So only A and B are unpacked. A *tile* of C then stays in host registers while k runs: for each k, every strip of the
// tile gets one element of A, broadcast, times one strip of B. A tile is eight host vectors, enough to keep two FMA
// units busy. Each lane sees its own chain of FMAs in the order of k, so the host's vector width cannot show in a bit.
#include "numerics/vector_product.h"

#include "numerics/strip.h"

#include <limits>

namespace drywave::numerics {
namespace {

using Panels = VectorProduct::Panels;

enum class Accumulator : uint8_t {
  Float,
  Integer, ///< The products are summed as floats, exactly: no sum reaches 2^24.
  Scaled,  ///< Each stretch is summed from zero, then scaled and added in double precision, which cannot overflow.
};

template <unsigned Size, unsigned WaveSize, Accumulator Kind, bool Sparse, unsigned Strips>
class Tile {
public:
  [[gnu::always_inline]] Tile(const VectorProduct& product, const Panels& panels, unsigned firstStrip)
      : panels_(&panels), firstRegister_(firstStrip / stripsInRegister), block_(product.blockPlaces[firstStrip]) {
#pragma unroll
    for (unsigned row = 0; row < rows_.size(); ++row)
      rows_[row] = product.rowPlaces[firstStrip + row * stripsInRow];
  }

  /// Returns a sum of its results, which is a NaN if one of them is.
  [[gnu::always_inline]] Floats run(const VectorProduct& product, const uint32_t* const* c, uint32_t* const* d) const {
    Sums sums;
#pragma unroll
    for (unsigned strip = 0; strip < Strips; ++strip)
      sums[strip] = Kind == Accumulator::Integer ? Floats(0) : __builtin_bit_cast(Floats, stripOf(c, strip));

    if constexpr (Kind == Accumulator::Scaled) {
      for (unsigned stretch = 0; stretch * product.stretch < product.terms; ++stretch)
        addScaled(sums, stretch, product.stretch);
    } else {
      addProducts(sums, 0, product.terms);
    }

#pragma unroll
    for (unsigned strip = 0; strip < Strips; ++strip) {
      if constexpr (Kind == Accumulator::Integer)
        stripOf(d, strip) = stripOf(c, strip) + Words(__builtin_convertvector(sums[strip], Integers));
      else
        stripOf(d, strip) = __builtin_bit_cast(Words, sums[strip]);
    }
#pragma unroll
    for (unsigned strip = 1; strip < Strips; ++strip)
      sums[0] += sums[strip];
    return sums[0];
  }

private:
  static constexpr unsigned stripsInRegister = WaveSize / stripLanes, stripsInRow = Size / stripLanes;
  using Sums = std::array<Floats, Strips>;

  template <typename Lane>
  [[gnu::always_inline]] auto& stripOf(Lane* const* registers, unsigned strip) const {
    return stripAt(registers[firstRegister_ + strip / stripsInRegister] + strip % stripsInRegister * stripLanes);
  }
  [[gnu::always_inline]] float inRow(const Panel& panel, size_t depth, unsigned strip) const {
    return (panel.numbers.data() + rows_[strip / stripsInRow])[depth * Size];
  }
  [[gnu::always_inline]] Floats inColumns(const Panel& panel, size_t depth, unsigned strip) const {
    return stripAt(panel.numbers.data() + block_ + depth * Size + strip % stripsInRow * stripLanes);
  }

  [[gnu::always_inline]] void addProducts(Sums& sums, size_t first, size_t end) const {
#pragma nounroll
    for (size_t k = first; k != end; ++k) {
#pragma unroll
      for (unsigned strip = 0; strip < Strips; ++strip) {
        const size_t rowOfB = Sparse ? k / 2 * 4 + static_cast<int>(inRow(panels_->indices, k, strip)) : k;
        sums[strip] = __builtin_elementwise_fma(Floats(inRow(panels_->a, k, strip)),
                                                inColumns(panels_->b, rowOfB, strip), sums[strip]);
      }
    }
  }

  [[gnu::always_inline]] void addScaled(Sums& sums, unsigned stretch, unsigned length) const {
    using Doubles = Strip<double>;
    Sums parts{};
    addProducts(parts, stretch * length, (stretch + 1) * length);
#pragma unroll
    for (unsigned strip = 0; strip < Strips; ++strip) {
      const Doubles scale = __builtin_convertvector(inColumns(panels_->scalesOfB, stretch, strip), Doubles) *
                            double{inRow(panels_->scalesOfA, stretch, strip)};
      const Doubles part = __builtin_convertvector(parts[strip], Doubles) * scale;
      sums[strip] = __builtin_convertvector(__builtin_convertvector(sums[strip], Doubles) + part, Floats);
    }
  }

  const Panels* panels_;
  size_t firstRegister_, block_;
  std::array<size_t, Strips / stripsInRow> rows_;
};

/// Which NaN an FMA passes on depends on the order in which the compiler wrote its operands.
[[gnu::cold]] void canonicaliseNans(uint32_t* const* registers, unsigned count, unsigned waveSize) {
  constexpr Encoding f32 = encodingOf(Element::F32);
  for (unsigned number = 0; number < count; ++number)
    for (uint32_t* lane = registers[number]; lane != registers[number] + waveSize; ++lane)
      *lane = (*lane & f32.magnitudeMask()) > f32.infinity() ? f32.quietNan() : *lane;
}

template <unsigned Size, unsigned WaveSize, Accumulator Kind, bool Sparse>
struct Multiply {
  template <HostVectors Vectors>
  [[gnu::always_inline]] static void run(const VectorProduct& product, const Panels& panels, const uint32_t* const* c,
                                         uint32_t* const* d) {
    constexpr unsigned strips = Vectors == HostVectors::Avx512 ? 8 : 4;
    Floats total = 0;
    for (unsigned first = 0; first < product.strips; first += strips)
      total += Tile<Size, WaveSize, Kind, Sparse, strips>(product, panels, first).run(product, c, d);
    // NOLINTNEXTLINE(misc-redundant-expression): the test for NaN
    if (Kind != Accumulator::Integer && __builtin_reduce_or(total != total) != 0)
      canonicaliseNans(d, product.strips * stripLanes / WaveSize, WaveSize);
  }
};

template <unsigned WaveSize>
struct CompareCopies {
  template <HostVectors>
  [[gnu::always_inline]] static bool run(const VectorProduct& product, const uint32_t* const* operands) {
    Words differences = 0;
    for (unsigned number = product.inputs[0].firstRegister; number < product.operandCount; ++number)
      for (unsigned lane = stripLanes; lane < WaveSize; lane += stripLanes)
        differences |= stripAt(operands[number]) ^ stripAt(operands[number] + lane);
    return __builtin_reduce_or(differences) == 0;
  }
};

using MultiplyFunction = std::remove_pointer_t<decltype(VectorProduct::multiply)>;

template <Accumulator Kind, bool Sparse>
MultiplyFunction* multiplyFunction(const ProductForm& form, HostVectors vectors) {
  if (form.size == 32)
    return versionOf<Multiply<32, 64, Kind, Sparse>>(vectors);
  if (form.waveSize == 64)
    return versionOf<Multiply<16, 64, Kind, Sparse>>(vectors);
  return versionOf<Multiply<16, 32, Kind, Sparse>>(vectors);
}

MultiplyFunction* multiplyFunction(const ProductForm& form, HostVectors vectors) {
  using enum Accumulator;
  if (form.scaling)
    return multiplyFunction<Scaled, false>(form, vectors);
  if (form.c.element == Element::I32)
    return form.sparse ? multiplyFunction<Integer, true>(form, vectors)
                       : multiplyFunction<Integer, false>(form, vectors);
  return form.sparse ? multiplyFunction<Float, true>(form, vectors) : multiplyFunction<Float, false>(form, vectors);
}

std::vector<VectorProduct::Input> inputsOf(const ProductForm& form, HostVectors vectors) {
  std::vector<VectorProduct::Input> inputs;
  unsigned nextRegister = form.registersOfC();
  const auto add = [&](Panel Panels::* panel, const Storage& storage, unsigned depth, bool flush = false) {
    inputs.push_back({Unpacker(storage, depth, form.size, flush, vectors), nextRegister, panel});
    nextRegister += storage.registers(depth);
  };
  add(&Panels::a, form.a, form.blocks * form.terms(), form.flushFactors);
  add(&Panels::b, form.b, form.blocks * form.depth, form.flushFactors);
  if (form.sparse)
    add(&Panels::indices, form.indices(), form.terms());
  if (form.scaling) {
    add(&Panels::scalesOfA, form.scaling->a, form.depth / form.scaling->stretch);
    add(&Panels::scalesOfB, form.scaling->b, form.depth / form.scaling->stretch);
  }
  return inputs;
}

} // namespace

std::optional<VectorProduct> VectorProduct::plan(const ProductForm& form, HostVectors vectors) {
  if (form.size < stripLanes || form.c.element == Element::F64 || form.summation != Summation::InOrder)
    return std::nullopt;
  VectorProduct product{.multiply = multiplyFunction(form, vectors),
                        .inputs = inputsOf(form, vectors),
                        .terms = form.terms(),
                        .stretch = form.scaling ? form.scaling->stretch : 0,
                        .strips = form.registersOfC() * form.waveSize / stripLanes};
  if (form.copied) {
    product.operandCount = form.registersOfC() + form.registersOfA() + form.registersOfB();
    product.copiesAgree =
        form.waveSize == 64 ? versionOf<CompareCopies<64>>(vectors) : versionOf<CompareCopies<32>>(vectors);
  }
  for (unsigned strip = 0; strip < product.strips; ++strip) {
    const unsigned lane = strip * stripLanes % form.waveSize, slot = strip * stripLanes / form.waveSize;
    const unsigned depth = form.c.layout.depthAt(lane / form.size, slot);
    product.blockPlaces[strip] = depth / form.size * form.depth * form.size;
    product.rowPlaces[strip] = product.blockPlaces[strip] + depth % form.size;
  }
  return product;
}

void VectorProduct::run(const uint32_t* const* operands, uint32_t* const* results) const {
  Panels panels;
  for (const Input& input : inputs)
    input.unpacker(operands + input.firstRegister, panels.*input.panel);
  multiply(*this, panels, operands, results);
}

} // namespace drywave::numerics

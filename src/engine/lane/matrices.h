// Fits AMD's matrix products to another GPU's matrix unit, or to none.
#pragma once

#include "engine/lane/tiling.h"

namespace drywave::engine::lane {

/// A dense 16x16 product that a back end can do, with an accumulator of 32 bits.
struct NativeProduct {
  /// What Backend::multiply is told. Its layouts only say how many registers the operands have.
  numerics::ProductForm form;
  /// Of whole registers, each of which holds neighbouring values of k.
  Tilings tilings;
};

/// Leaves only Matrix nodes that are one of `natives`. Takes and returns a simplified region whose floats are not yet
/// expanded. Throws for a product that is to round as a model of AMD's hardware does.
ir::Region retileMatrices(ir::Region region, std::span<const NativeProduct> natives);

/// The block scales of a product that has some.
class Scales {
public:
  Scales(const numerics::ProductForm& form, const ProductOperands& operands);

  /// Adds `part`, the sum of the stretch in which `place` lies, times its scales. The sums are spread over `lanes`.
  ir::U32 add(ir::U32 sum, ir::U32 part, std::span<const Bit> lanes, Place place) const;

private:
  unsigned stretch_;
  Fragment ofA_, ofB_;
};

/// The registers of D, by shuffles and multiply-adds, with the bits that numerics::MatrixProduct gives.
std::vector<ir::U32> expandProduct(const numerics::ProductForm& form, const ProductOperands& operands);

} // namespace drywave::engine::lane

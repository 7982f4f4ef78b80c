// Matrix products on the WMMA units of gfx11 and gfx12, with one lane a thread in either wave size.
#pragma once

#include "engine/lane/backend.h"
#include "target/target.h"

namespace drywave::rewrite {

/// For lane::Preparation::matrices. A product that `destination` cannot do becomes shuffles and multiply-adds.
ir::Region fitToWmma(ir::Region region, const target::Target& destination);

/// For lane::Backend::multiply, on a product that `fitToWmma` left.
llvm::SmallVector<engine::lane::Lanes> multiplyWithWmma(engine::lane::Builder& builder,
                                                        const numerics::MatrixProduct& product,
                                                        llvm::ArrayRef<engine::lane::Lanes> operands);

} // namespace drywave::rewrite

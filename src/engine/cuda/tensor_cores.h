// Matrix products on the tensor cores of sm_80 and later, through mma.sync.
#pragma once

#include "engine/lane/backend.h"

namespace drywave::engine::cuda {

/// For lane::Preparation::matrices. A product that tensor cores cannot do becomes shuffles and multiply-adds.
ir::Region fitToTensorCores(ir::Region region);

/// For lane::Backend::multiply, on a product that `fitToTensorCores` left.
llvm::SmallVector<lane::Lanes> multiplyOnTensorCores(lane::Builder& builder, const numerics::MatrixProduct& product,
                                                     llvm::ArrayRef<lane::Lanes> operands);

} // namespace drywave::engine::cuda

//===- SharedYields.h - Aliases that the analysis misses --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_WORKAROUNDS_SHAREDYIELDS_H
#define TPAL_TRANSFORMS_WORKAROUNDS_SHAREDYIELDS_H

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"

namespace mlir::tpal {

/// Rewrites each scf.index_switch of tensors as a chain of scf.if ops.
void expandTensorSwitches(Operation *root);

/// Copies at each cast to or from an unranked tensor whose result is more than
/// looked at. No such tensor is then written, so none has to be copied.
void isolateUnrankedTensors(Operation *root,
                            const bufferization::BufferizationOptions &options);

/// Returns the operands of terminators that must be copied, since `analysis`
/// lets whoever receives them write as if nobody else had their buffer.
SmallVector<OpOperand *>
findSharedYields(Operation *root,
                 const bufferization::OneShotAnalysisState &analysis);

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_WORKAROUNDS_SHAREDYIELDS_H

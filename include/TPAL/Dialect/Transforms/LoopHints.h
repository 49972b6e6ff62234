//===- LoopHints.h - What LLVM is told of a loop ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TRANSFORMS_LOOPHINTS_H
#define TPAL_DIALECT_TRANSFORMS_LOOPHINTS_H

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tpal {

/// Replaces `loop` with a nest of `scf.for`, and returns the innermost. Only on
/// those does upstream's lowering keep a hint.
scf::ForOp convertToForNest(scf::ParallelOp loop);

/// Tells LLVM neither to vectorise nor to unroll `loop`.
void keepScalar(scf::ForOp loop);

/// Tells LLVM to run all the `trips` of `loop` as one vector iteration.
void makeOneVector(scf::ForOp loop, unsigned trips);

/// On a serial `scf.parallel`, the lanes in which `tpal-sum-in-lanes` sums it.
constexpr StringLiteral kLanesAttrName = "tpal.lanes";

/// Whether `loop` is innermost, and touches memory only by loads and stores in
/// its body. No two iterations race, so those may be interleaved in any way.
bool hasIndependentAccesses(scf::ParallelOp loop);

/// Tells LLVM that of `loop`, which runs some iterations of such a loop.
void declareIndependent(scf::ForOp loop);
bool isDeclaredIndependent(scf::ForOp loop);

/// Returns the group that `declareIndependent` has put in `annotation`, or
/// null. The loop's accesses have yet to join it, since a memref's cannot.
LLVM::AccessGroupAttr getDeclaredGroup(LLVM::LoopAnnotationAttr annotation);

} // namespace mlir::tpal

#endif // TPAL_DIALECT_TRANSFORMS_LOOPHINTS_H

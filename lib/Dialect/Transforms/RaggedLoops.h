//===- RaggedLoops.h - Short loops over sparse rows -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A vectorised or unrolled loop runs in tiers, each with a branch on what is
// left of the trip count. Over the short rows of a sparse matrix or a graph no
// predictor knows those, and a gather gains too little from vectors to pay for
// them. The simplest loop, with its one branch, is the fastest there.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_DIALECT_TRANSFORMS_RAGGEDLOOPS_H
#define TPAL_LIB_DIALECT_TRANSFORMS_RAGGEDLOOPS_H

namespace mlir {
class Operation;

namespace tpal {

/// Whether `loop` is an innermost loop that gathers, and whose bounds an outer
/// loop reads from memory in each of its iterations.
bool isRaggedGather(Operation *loop);

} // namespace tpal
} // namespace mlir

#endif // TPAL_LIB_DIALECT_TRANSFORMS_RAGGEDLOOPS_H

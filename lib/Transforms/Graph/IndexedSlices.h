//===- IndexedSlices.h - Gathers and scatters -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_GRAPH_INDEXEDSLICES_H
#define TPAL_LIB_TRANSFORMS_GRAPH_INDEXEDSLICES_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::tpal {

/// Replaces a `tensor.gather` or a `tensor.scatter` with a parallel loop that
/// moves one slice for each list of coordinates.
void lowerToSlices(Operation *op);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_GRAPH_INDEXEDSLICES_H

//===- Contraction.h - Ops that are like a matrix product -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_TILING_CONTRACTION_H
#define TPAL_LIB_TRANSFORMS_TILING_CONTRACTION_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::tpal {

/// Marks a loop whose linalg ops each update one line of a private tile.
constexpr StringLiteral kRegisterTilesAttrName = "tpal.register_tiles";

/// The dimensions of a linalg op on buffers, named for their parts in a matrix
/// product. Each input is shared either by all rows or by all columns, so a
/// tile of the output does more arithmetic than it loads.
///
/// Upstream's notion is narrower: two inputs, each indexed by plain dimensions.
struct Contraction {
  static std::optional<Contraction> match(linalg::LinalgOp op,
                                          SymbolTableCollection &symbols);

  /// The output's last dimension.
  unsigned column = 0;
  /// The inputs that vary with the column.
  SmallVector<OpOperand *> columnInputs;
  /// The dimensions of the output with which none of those varies.
  SmallVector<unsigned> rows;
  /// Its other dimensions.
  SmallVector<unsigned> batches;
  /// The dimensions that it lacks, in the op's order.
  SmallVector<unsigned> reductions;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_TILING_CONTRACTION_H

//===- LoopPlan.h - Which loops a linalg op gets ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_LOOPPLAN_H
#define TPAL_ANALYSIS_LOOPPLAN_H

#include "TPAL/Analysis/Selection.h"
#include "TPAL/Dialect/Analysis/Accumulation.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::tpal {

/// How the outputs of a linalg op, given by their number, are reduced. The
/// others get a separate element for each iteration.
struct Reductions {
  SmallVector<std::pair<unsigned, Accumulation>> accumulations;
  SmallVector<std::pair<SmallVector<unsigned>, Selection>, 1> selections;
};

/// What may be done with the dimensions of a linalg op on buffers.
struct LoopPlan {
  LoopPlan(linalg::LinalgOp op, SymbolTableCollection &symbols);

  /// The dimensions whose iterations are independent.
  SmallVector<unsigned> parallel;
  /// All others, in the op's order.
  SmallVector<unsigned> ordered;
  /// A parallel dimension that is better innermost than the ordered ones.
  std::optional<unsigned> innermost;
  /// What, if anything, keeps the ordered dimensions from being reduced.
  std::string obstacle;
};

/// Matches the outputs that do not depend on the `ordered` dimensions.
std::optional<Reductions> matchReductions(linalg::LinalgOp op,
                                          ArrayRef<unsigned> ordered);

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_LOOPPLAN_H

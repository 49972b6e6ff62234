//===- Sharing.h - Guards, views and updates --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TRANSFORMS_SHARING_H
#define TPAL_DIALECT_TRANSFORMS_SHARING_H

#include "TPAL/Dialect/IR/TPALOps.h"

namespace mlir::tpal {

/// Whether `op` runs only when the loop or the branch that holds it is
/// promoted.
inline bool isForPromotion(Operation *op) { return isa<GuardOp, ViewOp>(op); }

/// Whether the iterations of `loop` may depend on each other after all, unless
/// its guards hold and its tasks have views.
bool needsOrder(scf::ParallelOp loop);
void setNeedsOrder(scf::ParallelOp loop);

/// Puts a guard in `part`, whose test `createHolds` builds, given the work. If
/// it ignores that, it needs no `weight`.
void addGuard(Block &part, Value weight,
              function_ref<Value(ImplicitLocOpBuilder &, Value)> createHolds);

/// Erases a guard or a view, of a loop or a branch that is never promoted.
void dropPromotionOp(Operation *op);

/// Erases all the points, guards and views within `root`, which thereby becomes
/// serial code.
void erasePoints(Operation *root);

/// Returns the weight of a guard or a view.
OpOperand &getWeight(Operation *op);

/// Builds whether all `guards` allow so many `iterations` to be given away.
Value createPermission(OpBuilder &builder, ArrayRef<GuardOp> guards,
                       Value iterations, const IRMapping &mapping);

/// Builds the arrays that a task of so many `iterations` updates.
SmallVector<Value> createViews(OpBuilder &builder, ArrayRef<ViewOp> ops,
                               Value isStolen, Value iterations);

/// Builds what a join does with the results of `createViews`.
void createMerges(OpBuilder &builder, ArrayRef<ViewOp> ops, Value isStolen,
                  ValueRange views);

/// Replaces `append` with a scan and stores.
void expandAppend(AppendOp append);

/// Replaces a `tpal.update` or a `tpal.scan` with a load and a store.
void expandUpdate(Operation *op);

} // namespace mlir::tpal

#endif // TPAL_DIALECT_TRANSFORMS_SHARING_H

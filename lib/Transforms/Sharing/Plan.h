//===- Plan.h - How stolen tasks share each output --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_PLAN_H
#define TPAL_LIB_TRANSFORMS_SHARING_PLAN_H

#include "Slice.h"
#include "TPAL/Analysis/Dependences.h"
#include "Updates.h"

namespace mlir::tpal {

/// One memref that a parallel op updates, scans, or posts calls to.
struct Output {
  Value array;
  SetVector<Operation *> ops;
  bool hasScans = false;
  /// Whether no two parts meet in it, so that they need no views of their own.
  bool isIndependent = false;

  /// Any one of the ops, if they all have the same combiner.
  std::optional<Update> getCommonUpdate() const;
};

/// What a loop or a binary `tpal.par` does about its outputs.
struct Plan {
  Plan(Operation *scope, SymbolTableCollection &symbols,
       DistinctBuffers &buffers);

  Footprint footprint;
  SmallVector<Output> outputs;
  /// If set, the scans that are not independent get a first pass, which runs
  /// this. Otherwise they get logs.
  std::optional<Slice> slice;
  /// What that choice needs.
  Assumptions assumptions;
  /// If not empty, why the op must stay serial.
  std::string obstacle;
};

/// How an update or a scan behaves in a log.
enum class Deferral { Never, Combined, InOrder };
Deferral getDeferral(Operation *op);
/// Only ever raises it. Returns whether that changed it.
bool raiseDeferral(Operation *op, Deferral deferral);

/// Returns `op` and all that depends on its results, in order, if those can run
/// later as one: they end in stores, in the block of `op`.
std::optional<SmallVector<Operation *>> findDeferredOps(Operation *op);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_PLAN_H

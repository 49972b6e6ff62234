//===- Slice.h - What the first pass of a scan runs -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_SLICE_H
#define TPAL_LIB_TRANSFORMS_SHARING_SLICE_H

#include "TPAL/Analysis/Dependences.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tpal {

/// The part of a loop's body that computes the operands of some updates and
/// scans, with the checks that protect it. It has no other effects, so it can
/// run ahead of its iteration, and then again as a part of that.
class Slice {
public:
  /// Returns none if it would need the result of a scan, or what the iteration
  /// itself writes.
  static std::optional<Slice> find(const Footprint &footprint,
                                   ArrayRef<Operation *> updates,
                                   Dependences &dependences,
                                   Assumptions &assumptions);

  /// Whether running it twice costs less than a log does.
  bool isCheap() const;

  /// Erases all else from a copy of the body, that `mapping` leads to.
  void prune(const IRMapping &mapping) const;

private:
  Slice(Operation *loop, ArrayRef<Operation *> updates)
      : loop(loop), updates(llvm::from_range, updates) {}

  /// Adds `root` and what it needs, unless that is not allowed.
  bool add(Operation *root, const Footprint &footprint);

  Operation *loop;
  DenseSet<Operation *> updates, needed;
  /// The ops with regions of which even the results are needed.
  DenseSet<Operation *> whole;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_SLICE_H

//===- BatchChecks.h - Checks as flags --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SAFETY_BATCHCHECKS_H
#define TPAL_LIB_TRANSFORMS_SAFETY_BATCHCHECKS_H

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Safety/RangeTest.h"

namespace mlir::tpal {

/// The checks on data of one loop, which could set flags instead, and the
/// accesses that they may protect.
class CheckBatch {
public:
  /// Returns none unless the loop is then likely to vectorise, and a flag
  /// always stands for an iteration that really fails. Has `test` cover what
  /// the accesses then need.
  static std::optional<CheckBatch>
  find(Operation *loop, ArrayRef<Operation *> checks, RangeTest &test);

  void apply();

private:
  Operation *loop = nullptr;
  SmallVector<CheckOp> checks;
  /// Indices of loads, each with the size that it must stay below.
  SmallVector<std::pair<OpOperand *, Value>> clamped;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SAFETY_BATCHCHECKS_H

//===- Checks.h - What is refused before it is lowered ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_VALIDATION_CHECKS_H
#define TPAL_LIB_TRANSFORMS_VALIDATION_CHECKS_H

#include "mlir/Support/LLVM.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::tpal {

/// Refuses the first op under `root` that is past one of the limits.
LogicalResult checkLimits(Operation *root);

/// Refuses a loop that could not advance. If that is known only at run time,
/// puts an assertion before it. Other ops pass.
LogicalResult checkSteps(Operation *op);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_VALIDATION_CHECKS_H

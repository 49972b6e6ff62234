//===- Assumptions.h - Test what a proof assumed ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_SHARING_ASSUMPTIONS_H
#define TPAL_TRANSFORMS_SHARING_ASSUMPTIONS_H

#include "TPAL/Analysis/Dependences.h"
#include "mlir/IR/Builders.h"

namespace mlir::tpal {

/// Builds whether the `assumptions` of a proof on `footprint` hold. It takes
/// constant time, but for a scan of each array that must ascend.
Value createTest(ImplicitLocOpBuilder &builder, const Assumptions &assumptions,
                 const Footprint &footprint);

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_SHARING_ASSUMPTIONS_H

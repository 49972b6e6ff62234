//===- Effects.h - What ops do to memory ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_EFFECTS_H
#define TPAL_ANALYSIS_EFFECTS_H

#include "mlir/IR/Operation.h"

namespace mlir::tpal {

/// Whether an op that reads tensors may not be moved past `op`. A tensor may be
/// a view of a memref, which the program is free to overwrite or deallocate.
bool mayChangeTensors(Operation &op);

/// Returns the buffer of which `memref` is a view.
Value getViewedBuffer(Value memref);

/// Whether each element of `memref` is known to have its own address.
bool hasDistinctElements(Value memref);

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_EFFECTS_H

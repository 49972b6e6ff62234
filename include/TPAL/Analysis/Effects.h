//===- Effects.h - What ops do to memory ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_EFFECTS_H
#define TPAL_ANALYSIS_EFFECTS_H

#include "mlir/IR/SymbolTable.h"

namespace mlir::tpal {

/// Whether an op that reads tensors may not be moved past `op`. A tensor may be
/// a view of a memref, which the program is free to overwrite or deallocate.
bool mayChangeTensors(Operation &op);

/// Returns the buffer of which `memref` is a view.
Value getViewedBuffer(Value memref);

/// Whether each element of `memref` is known to have its own address.
bool hasDistinctElements(Value memref);

/// Returns an op in `region`, other than those that `isExempt` accepts, whose
/// effects could show in which order the runs of `region` took place, or null.
/// Reads, assertions and writes to the region's own buffers cannot. Calls are
/// judged by their callees.
Operation *findOrderedEffect(Region &region, SymbolTableCollection &symbols,
                             function_ref<bool(Operation *)> isExempt = {});

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_EFFECTS_H

//===- Utils.h - Shared by the input passes ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_LINALGTOTPAL_UTILS_H
#define TPAL_LIB_CONVERSION_LINALGTOTPAL_UTILS_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tpal {

/// Marks an allocation, or a function result, that stands for a tensor.
constexpr StringLiteral kTemporaryAttrName = "tpal.temporary";

/// Whether `root` or an op in it defines, uses or declares a tensor.
bool usesTensors(Operation *root);
bool usesSparseTensors(Operation *root);

/// Returns the buffer of which `memref` is a view.
Value getViewedBuffer(Value memref);

/// Returns an op in `region`, other than those that `isExempt` accepts, whose
/// effects could show in which order the runs of `region` took place, or null.
/// Reads, assertions and writes to the region's own buffers cannot. Calls are
/// judged by their callees.
Operation *findOrderedEffect(Region &region, SymbolTableCollection &symbols,
                             function_ref<bool(Operation *)> isExempt = {});

/// Starts the remark that says why a loop is not parallel.
InFlightDiagnostic remarkSerial(Location loc);

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_LINALGTOTPAL_UTILS_H

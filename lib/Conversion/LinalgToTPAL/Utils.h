//===- Utils.h - Shared by the input passes ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_LINALGTOTPAL_UTILS_H
#define TPAL_LIB_CONVERSION_LINALGTOTPAL_UTILS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tpal {

/// Marks an allocation, or a function result, that stands for a tensor.
constexpr StringLiteral kTemporaryAttrName = "tpal.temporary";

/// Marks a loop whose linalg ops each update one line of a private tile.
constexpr StringLiteral kRegisterTilesAttrName = "tpal.register_tiles";

/// Whether `root` or an op in it defines, uses or declares a tensor.
bool usesTensors(Operation *root);
bool usesSparseTensors(Operation *root);

/// Whether an op that reads tensors may not be moved past `op`. A tensor may be
/// a view of a memref, which the program is free to overwrite or deallocate.
bool mayChangeTensors(Operation &op);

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
/// The same, for some dimensions of a linalg op.
InFlightDiagnostic remarkSerial(Location loc, ArrayRef<unsigned> dims);

/// Builds the results of `map` at `position`, where the dimensions that the map
/// does not use may be null.
SmallVector<Value> createIndices(ImplicitLocOpBuilder &builder, AffineMap map,
                                 ArrayRef<Value> position);

/// Builds an `scf.if`, or only one branch if the condition is a constant.
void buildIf(ImplicitLocOpBuilder &builder, Value condition,
             function_ref<void()> buildThen, function_ref<void()> buildElse);

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_LINALGTOTPAL_UTILS_H

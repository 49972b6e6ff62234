//===- Utils.h - Shared by the input passes ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_UTILS_H
#define TPAL_TRANSFORMS_UTILS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::tpal {

class BroadcastOp;

/// Whether `root` or an op in it belongs to one of these dialects.
bool usesDialects(Operation *root, ArrayRef<StringRef> names);

/// Whether `root` or an op in it defines, uses or declares a tensor.
bool usesTensors(Operation *root);
bool usesSparseTensors(Operation *root);

/// Returns `element`, or a container of it if `type` is one.
Type withElement(Type type, Type element);

/// Returns the name of the op that the user wrote, of which `op` may be a part.
StringRef getWrittenName(Operation *op);
/// Has the ops that will be made from `op` remember its name.
void rememberWrittenName(Operation *op);

/// Starts the error "'the written op' op cannot be lowered ".
InFlightDiagnostic refuse(Operation *op);

/// Starts the remark that says why a loop is not parallel.
InFlightDiagnostic remarkSerial(Location loc);
/// The same, for some dimensions of a linalg op.
InFlightDiagnostic remarkSerial(Location loc, ArrayRef<unsigned> dims);

/// Starts a remark on dimensions that run in order because that is faster,
/// which is nothing to warn of.
InFlightDiagnostic remarkInOrder(Location loc, ArrayRef<unsigned> dims);

/// Builds the results of `map` at `position`, where the dimensions that the map
/// does not use may be null.
SmallVector<Value> createIndices(ImplicitLocOpBuilder &builder, AffineMap map,
                                 ArrayRef<Value> position);

/// Builds the index along `dim` of the source of `broadcast` that has the
/// element at `index` of the view.
Value createSourceIndex(OpBuilder &builder, BroadcastOp broadcast, unsigned dim,
                        Value index);

/// Builds an `scf.if`, or only one branch if the condition is a constant.
void buildIf(ImplicitLocOpBuilder &builder, Value condition,
             function_ref<void()> buildThen, function_ref<void()> buildElse);

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_UTILS_H

//===- Arrays.h - Private copies of an array --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_ARRAYS_H
#define TPAL_LIB_TRANSFORMS_SHARING_ARRAYS_H

#include "Updates.h"

namespace mlir::tpal {

Value createElementCount(ImplicitLocOpBuilder &builder, Value array);

/// Builds a parallel loop over the indices of `array`.
void forEachElement(ImplicitLocOpBuilder &builder, Value array,
                    function_ref<void(ValueRange)> createBody);

/// Allocates a memref with the type and the sizes of `array`, on the stack if
/// that is allowed and it is tiny. `destroyLike` frees it.
Value createLike(ImplicitLocOpBuilder &builder, Value array,
                 bool mayUseStack = false);
void destroyLike(ImplicitLocOpBuilder &builder, Value copy,
                 bool mayUseStack = false);

void createFill(ImplicitLocOpBuilder &builder, Value array, Value element);

/// Builds whether two numbers have different bits.
Value createDiffers(ImplicitLocOpBuilder &builder, Value lhs, Value rhs);

/// Visits the elements of `copy` that differ from `identity`. Other tasks may
/// be using the rest in the real array.
void forEachChanged(ImplicitLocOpBuilder &builder, Value copy, Value identity,
                    function_ref<void(Value, ValueRange)> createBody);

/// If the ops in `scope` only update `array`, and always at the same index of
/// some dimension, has them use the subview that they stay within.
void narrowUpdates(Operation *scope, Value array);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_ARRAYS_H

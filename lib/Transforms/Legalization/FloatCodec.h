//===- FloatCodec.h - Narrow floats as bits ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_LEGALIZATION_FLOATCODEC_H
#define TPAL_LIB_TRANSFORMS_LEGALIZATION_FLOATCODEC_H

#include "mlir/IR/Builders.h"

namespace mlir::tpal {

// All of these take scalars and vectors alike.

Value createFloat(ImplicitLocOpBuilder &builder, Type type, double number);

/// Returns a float of at most 8 bits as an f32, which is exact.
Value decodeFloat(ImplicitLocOpBuilder &builder, Value narrow);

/// Rounds an f32 or an f64 to the nearest float of `type`, with ties to even,
/// as APFloat does. What is too large becomes an infinity, or else a NaN, or
/// else the largest. `chops` rounds a bare exponent down instead.
Value encodeFloat(ImplicitLocOpBuilder &builder, Value wide, FloatType type,
                  bool chops);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_LEGALIZATION_FLOATCODEC_H

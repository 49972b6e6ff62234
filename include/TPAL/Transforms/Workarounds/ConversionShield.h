//===- ConversionShield.h - Sparse conversions that must stay ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_WORKAROUNDS_CONVERSIONSHIELD_H
#define TPAL_TRANSFORMS_WORKAROUNDS_CONVERSIONSHIELD_H

#include "mlir/Support/LLVM.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::tpal {

/// While one lives, upstream's pre-sparsification rewrite folds a conversion
/// under `root` into its producer only if that is a sparse kernel already, and
/// has the same shape and elements. Any other would crash the sparsifier, or
/// not verify.
class ConversionShield {
public:
  explicit ConversionShield(Operation *root);
  ConversionShield(const ConversionShield &) = delete;
  ~ConversionShield();

private:
  Operation *root;
};

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_WORKAROUNDS_CONVERSIONSHIELD_H

//===- Passes.h - Passes on the tpal dialect --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TRANSFORMS_PASSES_H
#define TPAL_DIALECT_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tpal {

/// The work between two promotion points, in estimated operations. More makes
/// strips cheaper to enter; less lets many workers split a short loop evenly.
constexpr uint64_t kDefaultStripEffort = 2048;

/// The work that is not worth sharing.
constexpr uint64_t kDefaultSerialEffort = 4096;

/// The value of an effort option that was not given.
constexpr uint64_t kEffortFromDescriptor = UINT64_MAX;

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TPAL/Dialect/Transforms/Passes.h.inc"

} // namespace mlir::tpal

#endif // TPAL_DIALECT_TRANSFORMS_PASSES_H

//===- Passes.h - Ways around upstream's faults -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_WORKAROUNDS_PASSES_H
#define TPAL_TRANSFORMS_WORKAROUNDS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tpal {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TPAL/Transforms/Workarounds/Passes.h.inc"

/// Adds `convert-to-llvm`, and what it takes to finish that pass's work.
void addConversionToLLVM(OpPassManager &pm);

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_WORKAROUNDS_PASSES_H

//===- Passes.h - Checks at run time ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_SAFETY_PASSES_H
#define TPAL_TRANSFORMS_SAFETY_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tpal {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TPAL/Transforms/Safety/Passes.h.inc"

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_SAFETY_PASSES_H

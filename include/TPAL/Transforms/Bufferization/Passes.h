//===- Passes.h - From tensors to buffers -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_BUFFERIZATION_PASSES_H
#define TPAL_TRANSFORMS_BUFFERIZATION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tpal {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TPAL/Transforms/Bufferization/Passes.h.inc"

/// Registers the interface models that bufferization needs on parallel ops.
void registerBufferizationModels(DialectRegistry &registry);

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_BUFFERIZATION_PASSES_H

//===- Passes.h - The way into the pipeline ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_LINALGTOTPAL_PASSES_H
#define TPAL_CONVERSION_LINALGTOTPAL_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tpal {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TPAL/Conversion/LinalgToTPAL/Passes.h.inc"

/// Adds the passes that bring a module to `scf.parallel` loops on memrefs.
void buildInputPipeline(OpPassManager &pm);

/// Registers the interface models that those passes need on upstream ops.
void registerInputExternalModels(DialectRegistry &registry);

} // namespace mlir::tpal

#endif // TPAL_CONVERSION_LINALGTOTPAL_PASSES_H

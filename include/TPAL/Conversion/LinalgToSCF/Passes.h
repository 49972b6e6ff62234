//===- Passes.h - Linalg ops to loops ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_LINALGTOSCF_PASSES_H
#define TPAL_CONVERSION_LINALGTOSCF_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tpal {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TPAL/Conversion/LinalgToSCF/Passes.h.inc"

} // namespace mlir::tpal

#endif // TPAL_CONVERSION_LINALGTOSCF_PASSES_H

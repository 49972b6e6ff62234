//===- Passes.td - Lowering to the LLVM dialect ------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_TPALTOLLVM_PASSES_TD
#define TPAL_CONVERSION_TPALTOLLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // TPAL_CONVERSION_TPALTOLLVM_PASSES_TD

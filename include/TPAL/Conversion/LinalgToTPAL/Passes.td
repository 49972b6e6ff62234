//===- Passes.td - The way into the pipeline ---------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_LINALGTOTPAL_PASSES_TD
#define TPAL_CONVERSION_LINALGTOTPAL_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // TPAL_CONVERSION_LINALGTOTPAL_PASSES_TD

//===- Passes.td - All passes, for the reference page ------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PASSES_TD
#define TPAL_PASSES_TD

include "TPAL/Conversion/LinalgToTPAL/Passes.td"
include "TPAL/Conversion/TPALToLLVM/Passes.td"
include "TPAL/Dialect/Transforms/Passes.td"

#endif // TPAL_PASSES_TD

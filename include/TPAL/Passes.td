//===- Passes.td - All passes, for the reference page ------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PASSES_TD
#define TPAL_PASSES_TD

include "TPAL/Conversion/LinalgToSCF/Passes.td"
include "TPAL/Conversion/TPALToLLVM/Passes.td"
include "TPAL/Dialect/Transforms/Passes.td"
include "TPAL/Transforms/Bufferization/Passes.td"
include "TPAL/Transforms/Graph/Passes.td"
include "TPAL/Transforms/Legalization/Passes.td"
include "TPAL/Transforms/Safety/Passes.td"
include "TPAL/Transforms/Sharing/Passes.td"
include "TPAL/Transforms/Sparse/Passes.td"
include "TPAL/Transforms/Tiling/Passes.td"
include "TPAL/Transforms/Validation/Passes.td"
include "TPAL/Transforms/Workarounds/Passes.td"

#endif // TPAL_PASSES_TD

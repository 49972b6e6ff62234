//===- Dialect.td - All ops, for the reference page --------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TD
#define TPAL_DIALECT_TD

include "TPAL/Dialect/IR/TPALAssemblyOps.td"
include "TPAL/Dialect/IR/TPALOps.td"

#endif // TPAL_DIALECT_TD

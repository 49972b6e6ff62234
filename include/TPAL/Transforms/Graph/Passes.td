//===- Passes.td - Rewrites of whole tensor ops ------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_GRAPH_PASSES_TD
#define TPAL_TRANSFORMS_GRAPH_PASSES_TD

include "mlir/Pass/PassBase.td"

def DecomposeOpsPass : Pass<"tpal-decompose-ops", "::mlir::ModuleOp"> {
  let summary = "Rewrite composite ops as structured linalg ops";
  let description = [{
    Rewrites `linalg.softmax` (on tensors or memrefs), `linalg.pack`,
    `linalg.unpack` and elementwise ops on tensors as ops that have iterator
    types and indexing maps, from which loops can be made.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect"
  ];
}

def FuseElementwisePass : Pass<"tpal-fuse-elementwise", "::mlir::ModuleOp"> {
  let summary = "Fuse elementwise linalg ops into their consumers";
  let description = [{
    Generalizes the named linalg ops on tensors, and fuses an elementwise op
    into its only consumer, which may be a reduction. No element is ever
    computed twice: an operand that the consumer broadcasts, or reads in a loop,
    is not fused. Ops on sparse tensors are left to the sparsifier.
  }];
  let statistics = [Statistic<"numFused", "fused", "Producers fused">];
}

#endif // TPAL_TRANSFORMS_GRAPH_PASSES_TD

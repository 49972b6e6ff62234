//===- Passes.td - Rewrites of whole tensor ops ------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_GRAPH_PASSES_TD
#define TPAL_TRANSFORMS_GRAPH_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportDialectsPass : Pass<"tpal-import-dialects", "::mlir::ModuleOp"> {
  let summary = "Lower what front ends emit to linalg on tensors";
  let description = [{
    Runs upstream's lowerings of the `tosa`, `quant` and `shape` dialects, if the
    module has their ops. A quantised type becomes its storage type, and an
    `ml_program.func` a `func.func`. `tensor.gather` and `tensor.scatter` become
    parallel loops over slices.
  }];
  // Not TOSA, which is large, and is loaded already if it is needed.
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::index::IndexDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::ml_program::MLProgramDialect",
    "::mlir::scf::SCFDialect", "::mlir::shape::ShapeDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def DecomposeOpsPass : Pass<"tpal-decompose-ops", "::mlir::ModuleOp"> {
  let summary = "Rewrite composite ops as structured linalg ops";
  let description = [{
    Rewrites `linalg.softmax` (on tensors or memrefs), `linalg.pack`,
    `linalg.unpack`, and elementwise ops and bit casts on tensors as ops that have
    iterator types and indexing maps, from which loops can be made.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect"
  ];
}

def SimplifyGraphPass : Pass<"tpal-simplify-graph", "::mlir::ModuleOp"> {
  let summary = "Remove the reshapes and unit dimensions between linalg ops";
  let description = [{
    Drops dimensions of size 1, puts constants of one value into bodies, and gives
    an op more dimensions where that removes a reshape of rows.

    Like the other passes on graphs, it changes only the ops on dense tensors
    that stand directly in a function, and that build their results in new
    tensors. Those are the *graph*.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def FoldOperandsPass : Pass<"tpal-fold-operands", "::mlir::ModuleOp"> {
  let summary = "Read through broadcasts, transposes and widenings";
  let description = [{
    Has each reader of a broadcast read its source instead. It does the same for a
    transpose, unless that would walk across memory, and for the extensions and
    zero points in front of a contraction. An integer contraction whose readers
    truncate its result sums in the narrow type.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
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

def FoldConstantsPass : Pass<"tpal-fold-constants", "::mlir::ModuleOp"> {
  let summary = "Compute elementwise ops on constants now";
  let description = [{
    Replaces an elementwise op whose inputs are constants with its result, unless
    that has more elements than any input.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let statistics = [Statistic<"numFolded", "folded", "Ops folded">];
}

def ChooseLayoutsPass : Pass<"tpal-choose-layouts", "::mlir::ModuleOp"> {
  let summary = "Store the results of convolutions with their channels last";
  let description = [{
    Moves the channels of a convolution's result last, and passes that order on
    through generic ops, `tensor.pad` and `tensor.concat`. Any other reader gets a
    transpose.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def PlaceResultsPass : Pass<"tpal-place-results", "::mlir::ModuleOp"> {
  let summary = "Give each op of a graph its own destination";
  let description = [{
    Gives each op its own `tensor.empty` or fill, and puts a contraction between
    that and its only reader, for `tpal-tile-contractions` to join. A `tensor.pad`
    becomes fills of its border. Its source, and the inputs of a
    `tensor.concat`, are computed in place.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def OutlineLayersPass : Pass<"tpal-outline-layers", "::mlir::ModuleOp"> {
  let summary = "Make functions of the layers of a model";
  let description = [{
    In a function with eight or more linalg ops or nests of tiles, moves each to a
    function of its own. Those that differ only in their buffers share one. Code
    generation compiles such functions in parallel.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
  let statistics = [Statistic<"numShared", "shared", "Layers that share code">];
}

def FuseTemporariesPass : Pass<"tpal-fuse-temporaries", "::mlir::ModuleOp"> {
  let summary = "Fuse elementwise ops on arrays that are mutable";
  let description = [{
    NumPy's arrays are memrefs, and each of its operations fills a new one. This
    pass is for a module that never frees a `memref.alloc` itself. It marks them
    all `tpal.temporary`, and removes each that one `linalg.generic` fills and one
    op reads:

    - Another `linalg.generic` computes the elements where it needs them, unless
      something in between may write what they are computed from. A
      `tpal.broadcast` of the temporary moves to its inputs.
    - A `linalg.copy` just after it has the elements written in place, unless
      that overlaps an input at run time.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::affine::AffineDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tpal::TPALDialect"
  ];
  let statistics = [
    Statistic<"numFused", "fused", "Producers fused">,
    Statistic<"numForwarded", "forwarded", "Results written in place">
  ];
}

#endif // TPAL_TRANSFORMS_GRAPH_PASSES_TD

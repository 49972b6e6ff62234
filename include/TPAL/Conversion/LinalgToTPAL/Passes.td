//===- Passes.td - The way into the pipeline ---------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_LINALGTOTPAL_PASSES_TD
#define TPAL_CONVERSION_LINALGTOTPAL_PASSES_TD

include "mlir/Pass/PassBase.td"

//===----------------------------------------------------------------------===//
// On tensors
//===----------------------------------------------------------------------===//

def DropTransformScriptsPass
    : Pass<"tpal-drop-transform-scripts", "::mlir::ModuleOp"> {
  let summary = "Erase the scripts that the transform interpreter leaves";
  let description = [{
    Erases the `transform` ops that stand directly in a module, and the nested
    modules that are then empty. The scripts are not applied.
  }];
}

def CheckInputPass : Pass<"tpal-check-input", "::mlir::ModuleOp"> {
  let summary = "Refuse the ops that upstream's lowerings do not take";
  let description = [{
    Fails, with an error at the op, on valid ops that would make a later pass
    abort or produce invalid IR: an `assign` reduction of `affine.parallel`, a
    parallel loop without dimensions, a softmax of a sparse tensor, a `tpal.par`
    that yields a sparse tensor or its own alloca, a join record that escapes
    from a handler, code outside any function, and whatever is past the limits
    on nesting and size.

    A loop's step must be positive. Where it is no constant, the pass puts a
    `cf.assert` before the loop.
  }];
}

def CanonicalizePass : Pass<"tpal-canonicalize"> {
  let summary = "Canonicalize, without deleting loops that upstream miscounts";
  let description = [{
    Does what `-canonicalize` does. But upstream takes a loop to be empty if the
    difference of its constant bounds overflows, as from -100 to 100 in `i8`, or
    if it is unsigned and its constant step has the top bit set. Such a constant
    is first hidden behind an `llvm.freeze`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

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

def FuseRowsPass : Pass<"tpal-fuse-rows", "::mlir::ModuleOp"> {
  let summary = "Run chains of row-wise ops on a few rows at a time";
  let description = [{
    Finds the ops on tensors that reduce rows and then read them again, as a
    softmax or a normalisation does. Tiles the last op of such a chain into an
    `scf.forall` over groups of rows that fit the first-level cache, and fuses
    the others into it. Their results then never exist in full.

    An op joins a chain only if nothing else uses its result, so no element is
    computed twice. Contractions are left to `tpal-tile-contractions`.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
  let statistics = [Statistic<"numChains", "chains", "Chains fused">];
}

def StructureControlFlowPass
    : Pass<"tpal-structure-control-flow", "::mlir::ModuleOp"> {
  let summary = "Structure the control flow around tensors and fork-join";
  let description = [{
    Lifts `cf` branches to `scf` in functions that use tensors or `tpal.par`.
    Rewrites an `scf.parallel` that reduces tensors as a nest of `scf.for`, with
    a remark.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
    "::mlir::ub::UBDialect"
  ];
}

//===----------------------------------------------------------------------===//
// From tensors to buffers
//===----------------------------------------------------------------------===//

def InsertTensorCopiesPass
    : Pass<"tpal-insert-tensor-copies", "::mlir::ModuleOp"> {
  let summary = "Copy the tensors that cannot be updated in place";
  let description = [{
    Runs One-Shot Analysis and inserts the copies that it asks for, after which
    every tensor may be updated in place. An iteration of a parallel loop gets
    its own copy of any outer tensor that it writes. So does a branch of a
    `tpal.par`, if another branch uses that tensor or a slice of it.
    `dealloc_tensor` of a dense tensor is dropped, since `tpal-free-buffers`
    frees those.
  }];
}

def SparsifyPass : Pass<"tpal-sparsify", "::mlir::ModuleOp"> {
  let summary = "Lower ops on sparse tensors to serial loops";
  let description = [{
    Runs upstream's sparsifier without its parallelization, which marks racy
    loops parallel. A kernel that it cannot lower is an error.
  }];
}

def RaiseSparseLoopsPass : Pass<"tpal-raise-sparse-loops", "::mlir::ModuleOp"> {
  let summary = "Make the sparsifier's loops parallel where that is safe";
  let description = [{
    Turns a loop of a sparse kernel into an `scf.parallel` if every value that
    it carries is a reduction, and no two iterations touch the same element of a
    buffer that it writes. Every other loop of the sparsifier gets a remark that
    says why it stays serial.
  }];
  let statistics = [Statistic<"numRaised", "raised", "Loops made parallel">];
}

def LowerSparseStoragePass
    : Pass<"tpal-lower-sparse-storage", "::mlir::ModuleOp"> {
  let summary = "Replace sparse tensors by their buffers";
  let description = [{
    Runs upstream's direct code generation for sparse storage. Only
    `sparse_tensor.new` and `sparse_tensor.out` call a library,
    `libmlir_c_runner_utils`.
  }];
}

def BufferizePass : Pass<"tpal-bufferize", "::mlir::ModuleOp"> {
  let summary = "Replace dense tensors by buffers";
  let description = [{
    Bufferizes every tensor in place, so `tpal-insert-tensor-copies` must have
    run. Function boundaries get the identity layout, and copies are
    `linalg.copy`, so that they become parallel loops.

    The attribute `tpal.temporary` marks the allocations that the pass makes and
    the function results that were tensors, for `tpal-free-buffers`.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect"
  ];
}

def FreeBuffersPass : Pass<"tpal-free-buffers", "::mlir::ModuleOp"> {
  let summary = "Free the buffers that bufferization made";
  let description = [{
    Frees the buffers marked `tpal.temporary`, and removes the marks. The
    program's own memrefs, and the storage of sparse tensors, are neither freed
    nor copied. A temporary becomes the program's own if the program frees it,
    stores it, takes its address or returns it as a memref.

    A function result that was a tensor is either always one of the function's
    arguments, or always a new buffer that the caller must free.
  }];
}

//===----------------------------------------------------------------------===//
// On buffers
//===----------------------------------------------------------------------===//

def TileContractionsPass
    : Pass<"tpal-tile-contractions", "::mlir::ModuleOp"> {
  let summary = "Tile matrix products and convolutions for caches and registers";
  let description = [{
    Tiles each reduction whose inputs are shared either by the rows or by the
    columns of its output: matrix products of any layout and element type,
    batched or not, convolutions, and generic ops of that form.

    Blocks of the output become an `scf.parallel`. A block copies the inputs of
    one cache line of columns to a dense panel on the stack, and a second
    `scf.parallel` runs over its tiles of four rows. That one is marked
    `tpal.register_tiles`, for `tpal-vectorize-tiles`. Each result sees its
    terms in the serial order, and a remark names the dimensions that are thus
    serial.

    An op with fewer than four rows, four columns or eight tiles is left as it
    is; with dynamic shapes, that is tested at run time. So is one that may read
    its output, or whose body has more than cheap arithmetic on scalars.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
  let statistics = [Statistic<"numTiled", "tiled", "Ops tiled">];
}

def VectorizeTilesPass : Pass<"tpal-vectorize-tiles", "::mlir::ModuleOp"> {
  let summary = "Keep the tiles of contractions in vector registers";
  let description = [{
    Vectorises the linalg ops in each loop marked `tpal.register_tiles`, hoists
    the tile's loads and stores out of the reduction, and removes the mark. The
    arithmetic keeps its flags, so a product and a sum are fused only if they
    have `fastmath<contract>`.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}

def LinalgToParallelPass : Pass<"tpal-linalg-to-parallel", "::mlir::ModuleOp"> {
  let summary = "Lower linalg ops to parallel loops and reductions";
  let description = [{
    The parallel dimensions of an op become one `scf.parallel`. Its reduction
    dimensions become a second one, with an `scf.reduce`, if each output is

    - an *accumulation*, such as `acc + x * x`, or
    - a *selection*, such as an argmax, that is proved to pick the element that
      the serial loop picks. One that meets a NaN is run again serially.

    Where a parallel dimension runs along memory and the reduction across it, as
    in column sums or a matrix product, that dimension is tiled and its points
    go innermost. The reduction then stays serial, unless there are too few
    results to share out.

    Every dimension that stays serial gets a remark that says why.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def LowerVectorsPass : Pass<"tpal-lower-vectors", "::mlir::ModuleOp"> {
  let summary = "Lower the vector ops that have no direct LLVM form";
  let description = [{
    Lowers masked transfers, multi-dimensional reductions and transfers, and
    scans to the ops that `convert-vector-to-llvm` takes. Transfers are
    unrolled, because their loop form takes stack space in every iteration.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"
  ];
}

def SplitDynamicDimsPass : Pass<"tpal-split-dynamic-dims", "::mlir::ModuleOp"> {
  let summary = "Lower the reshapes that upstream's expansion of views cannot";
  let description = [{
    Rewrites a `memref.expand_shape` that splits one dimension into several
    dynamic ones as a `memref.reinterpret_cast`. `-expand-strided-metadata`
    crashes on it.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CheckLoweredPass : Pass<"tpal-check-lowered", "::mlir::ModuleOp"> {
  let summary = "Report what the input pipeline could not lower";
  let description = [{
    Fails, with an error at the op, if a tensor or an op of the `affine`,
    `bufferization`, `linalg`, `sparse_tensor` or `tensor` dialect is left,
    or arithmetic on a float that LLVM lacks, or a global that is too large.
  }];
}

#endif // TPAL_CONVERSION_LINALGTOTPAL_PASSES_TD

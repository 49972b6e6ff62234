//===- Passes.td - Checks at run time ----------------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_SAFETY_PASSES_TD
#define TPAL_TRANSFORMS_SAFETY_PASSES_TD

include "mlir/Pass/PassBase.td"

def CheckShapesPass : Pass<"tpal-check-shapes", "::mlir::ModuleOp"> {
  let summary = "Fail a call whose operands have shapes that disagree";
  let description = [{
    Puts a `tpal.check` before each op that the verifier could not check, since
    some of its sizes are dynamic: linalg ops, elementwise ops on tensors,
    copies, casts, reshapes, concatenations, pads and slices of tensors. The
    message names the op and the sizes. Each check takes constant time.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::tensor::TensorDialect",
    "::mlir::tpal::TPALDialect"
  ];
}

def GuardOverlapPass : Pass<"tpal-guard-overlap", "::mlir::ModuleOp"> {
  let summary = "Run a linalg op in order if its memrefs overlap";
  let description = [{
    Unless the outputs of a linalg op on memrefs are known to be apart from its
    other memrefs, tests that with `tpal.overlap`. If they are not, plain serial
    loops take the op's place. An elementwise op may update an input in place.

    A softmax has no serial order, so an overlap fails the call.
  }];
  let options = [
    Option<"wholeProgram", "whole-program", "bool", /*default=*/"false",
           "Assume that only this module passes memrefs to its functions">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tpal::TPALDialect"
  ];
  let statistics = [Statistic<"numGuarded", "guarded", "Ops given a test">];
}

def ProtectArgumentsPass : Pass<"tpal-protect-arguments", "::mlir::ModuleOp"> {
  let summary = "Keep a host's tensors from being overwritten";
  let description = [{
    Marks the tensor arguments of each function that a host can call as not
    writable, unless they have a `bufferization.writable` of their own. If the
    module calls the function too, those calls go to a private one, which may
    still work in place.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def CheckDivisionsPass : Pass<"tpal-check-divisions", "::mlir::ModuleOp"> {
  let summary = "Fail a call that divides an integer by zero";
  let description = [{
    Puts a `tpal.check` before each integer division, remainder or power that
    could trap: by zero, or of the least signed integer by -1. The remainder of
    the latter is zero.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::tpal::TPALDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def SimplifyChecksPass : Pass<"tpal-simplify-checks", "::mlir::ModuleOp"> {
  let summary = "Remove redundant checks and adjustments of negative indices";
  let description = [{
    A front end checks every index and every sum, and lets every index count
    from the end. This pass takes away what it can, ahead of the proofs:

    - Comparisons that the ranges of their integers settle, or the bounds of a
      loop, become constants.
    - A check or a load that repeats an earlier one is removed, as is a load
      of what was just stored.
    - Values that loops and branches carry but never use are removed.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ub::UBDialect"
  ];
  let statistics = [
    Statistic<"numSettled", "settled", "Conditions that are constants">,
    Statistic<"numRepeated", "repeated", "Checks and loads that repeat others">
  ];
}

def OptimizeChecksPass : Pass<"tpal-optimize-checks", "::mlir::ModuleOp"> {
  let summary = "Take checks out of innermost loops";
  let description = [{
    A check that may end the call keeps its loop from being vectorised. This
    pass deals with each `tpal.check` and `cf.assert` of an innermost loop in
    the first of three ways that applies:

    - It is removed, if the ranges of its integers show that it holds.
    - If it compares affine expressions, it is tested on entry for the loop's
      whole range. Where that test fails, a scalar copy of the loop runs, with
      all its checks.
    - A `tpal.check` of a loaded value just records its failure in a flag,
      which is tested once for each strip. The indices that it protected are
      clamped meanwhile.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
  let statistics = [
    Statistic<"numRemoved", "removed", "Checks that always hold">,
    Statistic<"numHoisted", "hoisted", "Checks tested on entry">,
    Statistic<"numBatched", "batched", "Checks tested once for each strip">
  ];
}

def CheckIndicesPass : Pass<"tpal-check-indices", "::mlir::ModuleOp"> {
  let summary = "Fail a call that accesses a memref or tensor out of bounds";
  let description = [{
    Puts a `tpal.check` before each load, store, atomic, update and subview, of
    scalars or of vectors. The message has the index and the shape. This is half
    of `--check`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
    "::mlir::tpal::TPALDialect", "::mlir::vector::VectorDialect"
  ];
}

def TrackAllocationsPass : Pass<"tpal-track-allocations", "::mlir::ModuleOp"> {
  let summary = "Mark the buffers that a failed call must free";
  let description = [{
    Marks a `memref.alloc` as `tpal.tracked` unless something could still hold
    its buffer after a failure: memory, an address or external code. A buffer
    that its own block deallocates is always marked.
  }];
  let options = [
    Option<"all", "all", "bool", /*default=*/"false",
           "Assume that the module keeps no buffer beyond a call">
  ];
}

#endif // TPAL_TRANSFORMS_SAFETY_PASSES_TD

//===- Passes.td - Shared outputs --------------------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_SHARING_PASSES_TD
#define TPAL_TRANSFORMS_SHARING_PASSES_TD

include "mlir/Pass/PassBase.td"

def ParallelizePass : Pass<"tpal-parallelize", "::mlir::ModuleOp"> {
  let summary = "Make the loops and branches that are wanted parallel, if safe";
  let description = [{
    For each `scf.for` or `tpal.par` that holds a `tpal.wanted`, compares the
    footprints of its iterations or branches. If they are independent, it
    becomes an `scf.parallel` or a plain `tpal.par`, with a `tpal.guard` for
    whatever only a test at run time can settle. Values that a loop carries
    become reductions or scans, and loads and stores that accumulate become
    `tpal.update`. Otherwise it stays in order, with a remark that names two
    accesses that may meet. Under a promise, an array that the iterations also
    assign gets no reducer, and its updates become atomics.

    A reduction is a sum or the like, the last value that was assigned, a choice
    such as an argmax, or a `tpal.fold`. It may be under conditions and in inner
    loops. Any other `tpal.fold` is replaced with its combiner.
  }];
  let options = [
    Option<"onlyPromised", "only-promised", "bool", "false",
           "Parallelize only the ops whose `tpal.wanted` is `independent`">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect"
  ];
  let statistics = [
    Statistic<"numParallel", "parallel", "Ops made parallel">,
    Statistic<"numOrdered", "ordered", "Ops kept in order">
  ];
}

def MarkExtraWorkPass : Pass<"tpal-mark-extra-work", "::mlir::ModuleOp"> {
  let summary = "Tell the simulator of work that one worker would not do";
  let description = [{
    Puts calls to the simulator around the code that makes and merges a
    `tpal.view`, and around what a branch does only if it is `tpal.stolen`. So
    that work does not count towards a speed-up.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect"
  ];
}

def PrivatizeAtomicsPass : Pass<"tpal-privatize-atomics", "::mlir::ModuleOp"> {
  let summary = "Turn the atomics that a parallel loop never observes into reducers";
  let description = [{
    Where an `scf.parallel` reaches an array only by `memref.atomic_rmw` ops of
    one kind, whose results are unused, gives it a second version for runs that
    are long compared with the array. That one updates a private array with
    `tpal.update`, and then applies one atomic to each element that changed. So
    other threads may go on using the array.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tpal::TPALDialect"
  ];
  let statistics = [Statistic<"numLoops", "loops", "Loops given a reducer">];
}

def ShareOutputsPass : Pass<"tpal-share-outputs", "::mlir::ModuleOp"> {
  let summary = "Lower reducers, scans and filters to loads, stores and views";
  let description = [{
    Replaces `tpal.update`, `tpal.scan` and `tpal.append` with the serial code,
    and gives each parallel op around them what its stolen tasks need: a
    `tpal.view` that is a private array or a log, or a first pass that only
    sums. [Sharing an output](sharing.md) describes the choice.
  }];
  let options = [
    Option<"maxStrip", "max-strip", "uint64_t", /*default=*/"0",
           "The most iterations in a block of an exact scan; 0 for no limit">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect"
  ];
  let statistics = [
    Statistic<"numViews", "views", "Views attached">,
    Statistic<"numScans", "scans", "Loops given a first pass">
  ];
}

#endif // TPAL_TRANSFORMS_SHARING_PASSES_TD

//===- Passes.td - Passes on the tpal dialect --------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TRANSFORMS_PASSES_TD
#define TPAL_DIALECT_TRANSFORMS_PASSES_TD

include "TPAL/Target/Description/Options.td"

def InlineHelpersPass : Pass<"tpal-inline-helpers", "::mlir::ModuleOp"> {
  let summary = "Inline the small functions that parallel loops call";
  let description = [{
    Behind a call, the bounds of a loop are unknown to the loops around it, and
    those would need a point in every iteration. This pass inlines a callee of a
    few dozen ops, its own callees included, whose loops are all counted. One
    that has an alloca, or attributes such as `no_inline`, is left alone.
  }];
  let statistics = [Statistic<"numInlined", "inlined", "Calls inlined">];
}

def AnnotatePass : Pass<"tpal-annotate", "::mlir::ModuleOp"> {
  let summary = "Mark parallel loops as latent parallelism";
  let description = [{
    Puts a `tpal.prppt` in the body of every `scf.parallel`, and wraps each of
    its combiners in a `tpal.jtppt`: `assoc_comm` where the operator is known to
    commute, else `assoc`. Annotations written by hand are kept.

    A loop that reduces floats gets a `tpal.order`, which fixes how its values
    are grouped: the number of vector lanes, the most rows in a leaf of the
    tree, and the length below which values are simply added in order. Only that
    length depends on the CPU, and only for the rows of a sparse matrix.

    A long iteration must not keep the other iterations from being shared. So
    the serial loops and external calls that a parallel loop can reach get
    points too.

    A loop whose combiner uses a value of the iteration cannot be split. It
    stays serial, with a remark.
  }];
  let options = [
    Option<"interruptible", "interruptible", "bool", /*default=*/"false",
           "Put points in all serial loops and recursions too">
  ] # TPAL_TargetOptions;
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::tpal::TPALDialect", "::mlir::vector::VectorDialect"
  ];
  let statistics = [
    Statistic<"numLoops", "loops", "Parallel loops annotated">,
    Statistic<"numSerialPoints", "serial-points", "Points put in serial code">
  ];
}

def ElidePass : Pass<"tpal-elide", "::mlir::ModuleOp"> {
  let summary = "Remove all tpal ops, leaving the serial program";
  let description = [{
    Erases points and inlines combiners. A `tpal.loop` becomes a loop that runs
    to its end, and a `tpal.fork` a call.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}

def PrintTaskAnalysisPass
    : Pass<"tpal-print-task-analysis", "::mlir::ModuleOp"> {
  let summary = "Print the task analyses of each task context";
  let description = [{
    Prints a table on standard output, with a row for each function that holds
    annotated parallelism: its recursive and loop-like tasks, and their effort,
    stack and closure. [The analyses](analyses.md) explains the columns.
  }];
}

def AttachDescriptorPass : Pass<"tpal-attach-descriptor", "::mlir::ModuleOp"> {
  let summary = "Choose a module's scheduling settings from the task analyses";
  let description = [{
    Aggregates [the analyses](analyses.md) of all task contexts into the
    module's `tpal.descriptor`. One that is already there is kept, and a module
    without annotated parallelism gets none.
  }];
  let dependentDialects = ["::mlir::tpal::TPALDialect"];
}

def StripMinePass : Pass<"tpal-strip-mine", "::mlir::ModuleOp"> {
  let summary = "Move promotion points out of hot loops";
  let description = [{
    A point in every iteration would keep LLVM from vectorising. Where the
    effort of a loop's body can be estimated on entry, this pass cuts the loop
    into *strips* of about `strip-effort`, and leaves one point per strip. A loop
    that turns out to be no longer than `serial-effort` takes a copy without
    points. Other loops keep a point in every iteration. An innermost serial
    loop that can never exceed four strips loses its point. A nest of serial
    loops has points only between the strips of its outer loop, unless one
    iteration of that is too long.

    A loop with a `tpal.order` becomes a recursion of `tpal.par` ops instead,
    which forks down to subtrees of a few strips.

    Both efforts default to those of the module's descriptor. If only
    `strip-effort` is given, `serial-effort` is one strip.
  }];
  let options = [
    Option<"stripEffort", "strip-effort", "uint64_t",
           /*default=*/"::mlir::tpal::kEffortFromDescriptor",
           "The work between two points, in estimated operations">,
    Option<"maxStrip", "max-strip", "uint64_t", /*default=*/"0",
           "The most iterations in a strip; 0 for no limit">,
    Option<"serialEffort", "serial-effort", "uint64_t",
           /*default=*/"::mlir::tpal::kEffortFromDescriptor",
           "The work up to which a loop runs without points">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect"
  ];
  let statistics = [
    Statistic<"numStripMined", "strip-mined", "Loops cut into strips">,
    Statistic<"numTooSmall", "too-small", "Loops that never exceed one strip">
  ];
}

def FixOrderPass : Pass<"tpal-fix-order", "::mlir::ModuleOp"> {
  let summary = "Reduce floats along a tree that no schedule changes";
  let description = [{
    `tpal-annotate` gives a `tpal.order` to each loop whose result depends on
    how its values are grouped. This pass makes such a loop serial code that
    follows that order: runs of iterations are leaves, and the leaves combine in
    pairs. `tpal-strip-mine` has by now built the same tree, of `tpal.par` ops,
    for the loops that can be promoted.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"
  ];
}

def SumInLanesPass : Pass<"tpal-sum-in-lanes", "::mlir::ModuleOp"> {
  let summary = "Sum the leaves of a fixed order in the lanes of a vector";
  let description = [{
    Expands each leaf that `tpal-fix-order` has left as an `scf.parallel` with
    `tpal.lanes`. Each lane adds every so many of its values, and the lanes are
    then added in pairs. LLVM need not reassociate to vectorise that, so the
    bits do not depend on what it does.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def OutlinePass : Pass<"tpal-outline", "::mlir::ModuleOp"> {
  let summary = "Outline annotated loops into explicit tasks";
  let description = [{
    Replaces each annotated `scf.parallel` with a call to the first of four
    functions:

    - `serial` runs the whole loop on the calling task, and folds in `init`.
    - `parallel` runs a range of iterations in a `tpal.loop`, and joins whatever
      was promoted meanwhile. It holds the only copy of the body.
    - `handler` forks `parallel` on the upper half of what has not started.
    - `combiner` merges two partial results.

    Memrefs that are known to be separate allocations are declared so in
    `parallel`, so that LLVM optimises it as it would the serial code.
  }];
  let options = [
    Option<"wholeProgram", "whole-program", "bool", /*default=*/"false",
           "Assume that only this module passes memrefs to its functions">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tpal::TPALDialect", "::mlir::ub::UBDialect"
  ];
  let statistics = [Statistic<"numOutlined", "outlined", "Loops outlined">];
}

def OutlineParPass : Pass<"tpal-outline-par", "::mlir::ModuleOp"> {
  let summary = "Outline fork-join into marks and explicit tasks";
  let description = [{
    Replaces each `tpal.par` with a call to a `serial` function. That runs the
    first half of the branches under a `tpal.mark`, and the rest in the `else`
    of a `tpal.join`, unless the `handler` has forked them as `parallel`.

    A small function that holds a `tpal.par` is inlined into the branches that
    call it, so that a recursion's base case needs neither a call nor a mark.
    The smallest recursions are also unrolled once.
  }];
  let dependentDialects = [
    "::mlir::func::FuncDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
  let statistics = [Statistic<"numOutlined", "outlined", "Ops outlined">];
}

def DeclareIndependentPass : Pass<"tpal-declare-independent"> {
  let summary = "Tell LLVM that the iterations of a parallel loop do not race";
  let description = [{
    An innermost `scf.parallel` without a point runs as serial code. If it only
    loads, computes and stores, it becomes an `scf.for` with `parallelAccesses`
    in its loop annotation, so LLVM vectorises it with no checks for overlap.
    `tpal-strip-mine` does the same for a strip.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // TPAL_DIALECT_TRANSFORMS_PASSES_TD

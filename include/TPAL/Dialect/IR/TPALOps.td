//===- TPALOps.td - The tpal operations --------------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALOPS_TD
#define TPAL_DIALECT_IR_TPALOPS_TD

include "TPAL/Dialect/IR/TPALArrayOps.td"
include "TPAL/Dialect/IR/TPALBase.td"
include "TPAL/Dialect/IR/TPALContainerOps.td"
include "TPAL/Dialect/IR/TPALSafetyOps.td"
include "TPAL/Dialect/IR/TPALSharingOps.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/LoopLikeInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Fork-join
//===----------------------------------------------------------------------===//

def TPAL_ParOp : TPAL_Op<"par", [
    AutomaticAllocationScope, NoRegionArguments,
    RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "fork-join: regions that may run in parallel";
  let description = [{
    Runs two or more *branches*, which must not race, and returns what they
    yield, concatenated. They run in order on the current task unless a beat
    promotes those that have not started. That is cheap enough for recursion to
    need no cutoff.

    ```mlir
    %a, %b = tpal.par -> (i64, i64) {
      %x = func.call @fib(%n_minus_1) : (i64) -> i64
      tpal.yield %x : i64
    }, {
      %y = func.call @fib(%n_minus_2) : (i64) -> i64
      tpal.yield %y : i64
    }
    ```

    A branch may yield any number of values, of any type. An alloca in a branch
    ends with it.
  }];
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region VariadicRegion<SizedRegion<1>>:$branches);
  let assemblyFormat = "`` custom<ResultTypes>(type($results)) $branches attr-dict";
  let extraClassDeclaration = [{
    YieldOp getYield(unsigned branch);
    /// Returns the results that come from one branch.
    ::mlir::ResultRange getBranchResults(unsigned branch);
  }];
  let hasRegionVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Annotations
//===----------------------------------------------------------------------===//

def TPAL_PrpptOp : TPAL_SchedulingOp<"prppt"> {
  let summary = "promotion-ready program point";
  let description = [{
    A place where a heartbeat may be taken. A beat promotes the oldest latent
    parallelism of the running task, which need not belong to the nearest loop
    or even to this function. Without a beat the op does nothing, so it stays
    valid wherever it is moved or copied.

    Directly in the body of an `scf.parallel`, it also marks that loop's
    iterations as latent parallelism. Anywhere else it only keeps a long
    iteration from hiding its siblings.

    ```mlir
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      tpal.prppt
      memref.store %x, %out[%i] : memref<?xf32>
    }
    ```
  }];
  let assemblyFormat = "attr-dict";
}

def TPAL_JtpptOp : TPAL_Op<"jtppt", [
    AllTypesMatch<["lhs", "rhs", "result"]>, RecursiveMemoryEffects,
    RecursivelySpeculatable, SingleBlock,
    DeclareOpInterfaceMethods<RegionBranchOpInterface,
                              ["getEntrySuccessorOperands"]>]> {
  let summary = "join-target program point";
  let description = [{
    Applies its region, the *combiner*, to two partial results, of which `lhs`
    comes first in iteration order. The policy is a promise about the combiner:

    - `assoc`: it is associative. Partial results may be grouped in any way,
      but keep their order.
    - `assoc_comm`: it also commutes, so it may be vectorised.

    The combiner needs no identity. As the whole of an `scf.reduce` region, the
    op says how the tasks of that loop join. The promise covers the op's own
    region alone, so it stays true wherever the op is moved or copied.

    ```mlir
    scf.reduce(%x : i64) {
    ^bb0(%r: i64, %r2: i64):
      %merged = tpal.jtppt assoc_comm %r, %r2 : i64 {
      ^bb0(%lhs: i64, %rhs: i64):
        %sum = arith.addi %lhs, %rhs : i64
        tpal.yield %sum : i64
      }
      scf.reduce.return %merged : i64
    }
    ```
  }];
  let arguments = (ins TPAL_JoinPolicy:$policy, AnyType:$lhs, AnyType:$rhs);
  let results = (outs AnyType:$result);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    $policy $lhs `,` $rhs `:` type($result) $combiner attr-dict
  }];
  let hasRegionVerifier = 1;
}

def TPAL_YieldOp : TPAL_Op<"yield", [
    Pure, ReturnLike, Terminator,
    ParentOneOf<["FoldOp", "GuardOp", "JoinOp", "JtpptOp", "LoopOp", "MarkOp",
                 "ParOp", "ScanOp", "UpdateOp", "ViewOp"]>]> {
  let summary = "terminator of tpal regions";
  let description = [{
    Gives the results of a region, or the values that a `tpal.loop` carries into
    its next iteration.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ /* Yields nothing. */ }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

//===----------------------------------------------------------------------===//
// Tasks
//===----------------------------------------------------------------------===//

def TPAL_LoopOp : TPAL_Op<"loop", [
    AttrSizedOperandSegments, AutomaticAllocationScope,
    SingleBlockImplicitTerminator<"YieldOp">,
    DeclareOpInterfaceMethods<LoopLikeOpInterface,
        ["getInitsMutable", "getLoopResults", "getRegionIterArgs",
         "getYieldedValuesMutable"]>,
    DeclareOpInterfaceMethods<RegionBranchOpInterface,
                              ["getEntrySuccessorOperands"]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "serial loop whose remaining iterations a handler may take";
  let description = [{
    Runs the iterations numbered from `begin` up to `end`, unsigned, in order.
    While it runs, the iterations that have not started are latent parallelism.

    When a beat is taken at any `tpal.prppt` within the loop, in this function
    or in one that it calls, and no older loop has iterations left, the
    *handler* is called. It receives the first iteration that it may take, the
    current end, which is greater, and the handler operands. It returns the new
    end, having forked a task for the iterations that it cut off. The
    interrupted iteration then carries on. A handler that returns the end
    unchanged may not be asked again. It is shown all the iterations that have
    not started, or only the last ones if the runtime wants a smaller part.

    ```mlir
    %sum = tpal.loop (%i) = %begin to %end
        handler @promote(%record, %b : !tpal.join_record<i64>, i64)
        iter_args(%r = %zero) -> i64 {
      tpal.prppt
      %next = arith.addi %r, %b : i64
      tpal.yield %next : i64
    }
    ```

    With `extents`, the iterations number the points of a row-major space, and
    the body receives their coordinates. The outermost dimension needs no
    extent; the others must be positive. This visits (0, 2), (1, 0) and (1, 1):

    ```mlir
    tpal.loop (%i, %j) = %c2 to %c5 extents [%c3] handler @promote() { ... }
    ```
  }];
  let arguments = (ins Index:$begin, Index:$end, Variadic<Index>:$extents,
                       FlatSymbolRefAttr:$handler,
                       Variadic<AnyType>:$handlerOperands,
                       Variadic<AnyType>:$initArgs);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [
    // The body is left without a terminator.
    OpBuilder<(ins "::mlir::Value":$begin, "::mlir::Value":$end,
                   "::mlir::ValueRange":$extents,
                   "::mlir::FlatSymbolRefAttr":$handler,
                   "::mlir::ValueRange":$handlerOperands,
                   "::mlir::ValueRange":$initArgs)>
  ];
  let extraClassDeclaration = [{
    unsigned getRank() { return getExtents().size() + 1; }
    ::mlir::Block::BlockArgListType getCoordinates() {
      return getBody()->getArguments().take_front(getRank());
    }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def TPAL_MarkOp : TPAL_Op<"mark", [
    NoRegionArguments, SingleBlockImplicitTerminator<"YieldOp">,
    DeclareOpInterfaceMethods<RegionBranchOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "keeps one piece of work latent while its region runs";
  let description = [{
    Runs its region. Meanwhile, a beat that finds no older latent work calls the
    *handler* with the given operands, at most once. The handler forks the work
    that would have followed the region, and the join skips it.

    ```mlir
    %record = tpal.jralloc : !tpal.join_record<i64>
    %a = tpal.mark handler @fork_right(%record, %n : !tpal.join_record<i64>, i64)
        -> i64 {
      tpal.prppt
      %x = func.call @left(%n) : (i64) -> i64
      tpal.yield %x : i64
    }
    %b = tpal.join %record : !tpal.join_record<i64> else {
      %y = func.call @right(%n) : (i64) -> i64
      tpal.yield %y : i64
    }
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$handler,
                       Variadic<AnyType>:$handlerOperands);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `handler` $handler ``
    custom<CallOperands>($handlerOperands, type($handlerOperands))
    `` custom<ResultTypes>(type($results)) $region attr-dict
  }];
}

def TPAL_JrallocOp : TPAL_Op<"jralloc", [
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "allocates a join record";
  let description = [{
    Makes a join record with no tasks. It is one word of the frame; a task gets
    its storage when it is forked.

    If the tasks return partial results, `combiner` names the function that
    merges two sets of them. It takes the earlier set, the later set and the
    operands given here, and must be associative. A record whose join has an
    `else` has none.

    The record is joined exactly once, in the block that allocates it. Before
    that it may go to `tpal.fork` and to the handler of a `tpal.loop` or
    `tpal.mark`, and nowhere else.

    ```mlir
    %barrier = tpal.jralloc : !tpal.join_record
    %record = tpal.jralloc combiner @add() : !tpal.join_record<i64>
    ```
  }];
  let arguments = (ins OptionalAttr<FlatSymbolRefAttr>:$combiner,
                       Variadic<AnyType>:$combinerOperands);
  let results = (outs Res<TPAL_JoinRecordType, "",
                          [MemAlloc<TPAL_SchedulerResource>]>:$record);
  let assemblyFormat = [{
    (`combiner` $combiner^ ``
      custom<CallOperands>($combinerOperands, type($combinerOperands)))?
    attr-dict `:` qualified(type($record))
  }];
  let hasVerifier = 1;
}

def TPAL_ForkOp : TPAL_Op<"fork",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "forks a task";
  let description = [{
    Makes a task of the call `callee(operands)` and adds it to the record. The
    task runs at some time before the record's join ends, on any worker. What
    it returns is its partial result.

    ```mlir
    tpal.fork %record, @sum(%middle, %end : index, index)
        : !tpal.join_record<i64>
    ```
  }];
  let arguments = (ins TPAL_JoinRecordType:$record, FlatSymbolRefAttr:$callee,
                       Variadic<AnyType>:$calleeOperands);
  let assemblyFormat = [{
    $record `,` $callee ``
    custom<CallOperands>($calleeOperands, type($calleeOperands))
    attr-dict `:` qualified(type($record))
  }];
  let hasVerifier = 1;
}

def TPAL_JoinOp : TPAL_Op<"join", [
    NoRegionArguments, SingleBlock,
    RangedTypesMatchWith<"the results have the record's types", "record",
        "results",
        "::llvm::cast<::mlir::tpal::JoinRecordType>($_self).getPartials()">]> {
  let summary = "waits for a record's tasks and combines their results";
  let description = [{
    Waits for every task of the record, and folds their partial results onto
    the right of `partials`, newest task first. A handler cuts iterations off
    the end of its loop, so this is iteration order. With no tasks the results
    are the operands, at the cost of one test.

    ```mlir
    %total = tpal.join %record(%sum) : !tpal.join_record<i64>
    tpal.join %barrier : !tpal.join_record
    ```

    The other form has an `else` region in place of `partials`, for work that is
    either forked or not. Its results are those of the record's oldest task or,
    if there is no task, those of the region. See `tpal.mark`.
  }];
  let arguments = (ins TPAL_JoinRecordType:$record,
                       Variadic<AnyType>:$partials);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region MaxSizedRegion<1>:$elseRegion);
  let extraClassDeclaration = [{
    JrallocOp getAllocation();
    bool hasElse() { return !getElseRegion().empty(); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

#endif // TPAL_DIALECT_IR_TPALOPS_TD

//===- TPALSharingOps.td - Ops for shared outputs ----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALSHARINGOPS_TD
#define TPAL_DIALECT_IR_TPALSHARINGOPS_TD

include "TPAL/Dialect/IR/TPALBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Reducers, scans and filters
//===----------------------------------------------------------------------===//

class TPAL_IsElement<string name> : TypesMatchWith<name # " is an element",
    "memref", name, "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">;

class TPAL_CombiningOp<string mnemonic, list<Trait> traits = []>
    : TPAL_Op<mnemonic, traits # [
        IsolatedFromAbove, SingleBlock, TPAL_IsElement<"value">]> {
  let arguments = (ins AnyType:$value,
                       Arg<AnyMemRef, "", [MemRead, MemWrite]>:$memref,
                       Variadic<Index>:$indices,
                       OptionalAttr<TypedAttrInterface>:$identity);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    $value `,` $memref `[` $indices `]` attr-dict `:` type($memref)
    (`identity` `(` $identity^ `)`)?
    `by` custom<Combiner>($combiner, ref(type($memref)))
  }];
  let hasRegionVerifier = 1;
}

def TPAL_UpdateOp : TPAL_CombiningOp<"update"> {
  let summary = "reducer: combines a value into an element";
  let description = [{
    Replaces the element with the *combiner* applied to it and to the value.
    Unlike a load and a store, two updates do not race: those of parallel
    iterations or branches take effect in the serial order, in this function
    and in those that it calls directly. The combiner must be associative, and
    have no effects. It is the name of an op, or a region.

    ```mlir
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %key = memref.load %keys[%i] : memref<?xindex>
      tpal.update %one, %counts[%key] : memref<?xi64> by arith.addi
      tpal.update %i, %last[%key] : memref<?xindex> by {
      ^bb0(%earlier: index, %later: index):
        tpal.yield %later : index
      }
    }
    ```

    A region may be given an `identity`, as in `identity(0 : i64) by { ... }`,
    which makes stolen tasks faster. Those of arithmetic ops are known.
  }];
}

def TPAL_ScanOp : TPAL_CombiningOp<"scan",
    [TPAL_IsElement<"before">, TPAL_IsElement<"after">]> {
  let summary = "scan: an update that returns the old and the new element";
  let description = [{
    A `tpal.update` whose results are those that it has in the serial program.
    `before` is an exclusive scan and `after` an inclusive one.

    ```mlir
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %x = memref.load %in[%i] : memref<?xi64>
      %before, %after = tpal.scan %x, %sum[] : memref<i64> by arith.addi
      memref.store %after, %out[%i] : memref<?xi64>
    }
    ```

    [Sharing an output](sharing.md#scans) says when such a loop is parallel.
  }];
  let results = (outs AnyType:$before, AnyType:$after);
}

def TPAL_AppendOp : TPAL_Op<"append", [AttrSizedOperandSegments]> {
  let summary = "filter: adds an item to the end of an output";
  let description = [{
    Stores each value in its output, at the place that the element of `lengths`
    holds, and adds one to that element. The items of parallel iterations or
    branches end up in the serial order. As for a store, there must be room.

    ```mlir
    scf.if %keep {
      tpal.append %i, %x to %rows, %values at %length[]
          : memref<?xindex>, memref<?xf64> at memref<index>
    }
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values,
      Arg<Variadic<MemRefRankOf<[AnyType], [1]>>, "", [MemWrite]>:$outputs,
      Arg<MemRefOf<[Index]>, "", [MemRead, MemWrite]>:$lengths,
      Variadic<Index>:$indices);
  let assemblyFormat = [{
    $values `to` $outputs `at` $lengths `[` $indices `]` attr-dict
    `:` custom<OutputTypes>(type($outputs), type($values)) `at` type($lengths)
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Parallelism that is not promised
//===----------------------------------------------------------------------===//

def TPAL_WantedOp : TPAL_SchedulingOp<"wanted"> {
  let summary = "asks for parallelism, and promises nothing";
  let description = [{
    Directly in the body of an `scf.for`, asks for its iterations to run in
    parallel if that gives the same result. Directly in a branch of a
    `tpal.par`, withdraws the promise that the branches do not race. Anywhere
    else it does nothing. [Sharing an output](sharing.md#proofs) says what
    `tpal-parallelize` can prove.

    ```mlir
    scf.for %i = %c0 to %n step %c1 {
      tpal.wanted
      ...
    }
    ```

    `{independent}` promises that accesses which cannot be proved apart do not
    meet; reductions and reducers are still found. `{quiet}` is for a front end
    that may regroup a loop's reductions, but whose user did not mark it. It
    gives no remark, makes no reducer or scan, and leaves atomics in order.
    `{speculative}` is for a loop that the serial program may leave early. It
    runs only if it is proved parallel and writes nothing that its iterations
    share. Otherwise it runs no iteration.
  }];
  let arguments = (ins UnitAttr:$independent, UnitAttr:$quiet,
                       UnitAttr:$speculative);
  let assemblyFormat = "attr-dict";
}

def TPAL_FoldOp : TPAL_Op<"fold", [RecursiveMemoryEffects, SingleBlock]> {
  let summary = "applies a combiner that is promised to be associative";
  let description = [{
    Applies its region to two tuples, which are the halves of its operands. If
    the first is what a wanted loop carries, and the results are carried on,
    the loop has a reduction. The combiner need not commute.

    ```mlir
    %scale, %shift = tpal.fold %a, %b, %c, %d : (f64, f64, f64, f64) -> (f64, f64) {
    ^bb0(%a1: f64, %b1: f64, %a2: f64, %b2: f64):
      ...
      tpal.yield %a3, %b3 : f64, f64
    }
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    $values `:` functional-type($values, $results) $combiner attr-dict
  }];
  let extraClassDeclaration = [{
    ::mlir::OperandRange getLhs() { return getValues().take_front(getNumResults()); }
    ::mlir::OperandRange getRhs() { return getValues().drop_front(getNumResults()); }
  }];
  let hasRegionVerifier = 1;
}

//===----------------------------------------------------------------------===//
// What the pipeline makes of those
//===----------------------------------------------------------------------===//

class TPAL_PromotionOp<string mnemonic, list<Trait> traits = []>
    : TPAL_Op<mnemonic, traits # [
        MemoryEffects<[MemRead, MemWrite]>, SingleBlock,
        ParentOneOf<["::mlir::scf::ParallelOp", "ParOp"]>]> {
  let hasRegionVerifier = 1;
}

def TPAL_GuardOp : TPAL_PromotionOp<"guard"> {
  let summary = "a test that a handler runs before it promotes";
  let description = [{
    Stands in the body of an `scf.parallel`, or in the second of two branches.
    Serial code skips it. A handler runs its region, and promotes only if that
    yields true, so the loop or the branches otherwise run in order. The region
    receives the work that would be given away: `weight` for each iteration.

    ```mlir
    tpal.guard weight %c1 {
    ^bb0(%work: index):
      %shared = tpal.overlap %a, %b : memref<?xf32>, memref<?xf32>
      %apart = arith.xori %shared, %true : i1
      tpal.yield %apart : i1
    }
    ```
  }];
  let arguments = (ins Index:$weight);
  let regions = (region SizedRegion<1>:$test);
  let assemblyFormat = "`weight` $weight $test attr-dict";
}

def TPAL_ViewOp : TPAL_PromotionOp<"view", [AllTypesMatch<["array", "view"]>]> {
  let summary = "the array that the running task updates";
  let description = [{
    Stands where a `tpal.guard` may, and returns `array`, unless the iteration
    or branch belongs to a stolen task. Such a task starts by running `make`,
    which receives its work and yields its *view* of the array. At the task's
    join, its parent runs `merge` on that view. Both regions also receive the
    parent's own view, which they must use in place of `array`.

    ```mlir
    %own = tpal.view %counts weight %c1 : memref<256xi64> make {
    ^bb0(%work: index, %parent: memref<256xi64>):
      ...
      tpal.yield %zeros : memref<256xi64>
    } merge {
    ^bb0(%view: memref<256xi64>, %parent: memref<256xi64>):
      ...
      tpal.yield
    }
    ```
  }];
  let arguments = (ins AnyMemRef:$array, Index:$weight);
  let results = (outs AnyMemRef:$view);
  let regions = (region SizedRegion<1>:$make, SizedRegion<1>:$merge);
  let assemblyFormat = [{
    $array `weight` $weight `:` type($array) `make` $make `merge` $merge attr-dict
  }];
}

def TPAL_StolenOp : TPAL_SchedulingOp<"stolen"> {
  let summary = "whether this branch was stolen";
  let description = [{
    Directly in the second of two branches, says whether it runs on another
    worker than the first. If it does not, the first has ended.
  }];
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

def TPAL_WorkerOp : TPAL_SchedulingOp<"worker"> {
  let summary = "names the running worker";
  let description = [{
    Within a task, returns a number that no other worker has. A task never
    moves, so it was stolen if this is not what its forker saw.
  }];
  let results = (outs I64:$result);
  let assemblyFormat = "attr-dict";
}

def TPAL_ThievesOp : TPAL_SchedulingOp<"thieves"> {
  let summary = "counts the other workers";
  let description = [{
    Returns how many workers there are beside the running one. It is a hint for
    how to split work, and no result may depend on it.
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def TPAL_LogOpenOp : TPAL_Op<"log_open",
    [AllTypesMatch<["array", "log"]>, MemoryEffects<[MemWrite]>]> {
  let summary = "makes a view that records calls";
  let description = [{
    Returns a memref with the same elements as `array`, which is a *log*: a
    `tpal.defer` on it, or on a part of it, is recorded and not run.
  }];
  let arguments = (ins AnyMemRef:$array);
  let results = (outs AnyMemRef:$log);
  let assemblyFormat = "$array attr-dict `:` type($array)";
}

def TPAL_LogCloseOp : TPAL_Op<"log_close",
    [AllTypesMatch<["log", "array"]>, MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "runs what a log has recorded";
  let description = [{
    Runs the recorded calls in order, and frees the log. If `array` is a log
    too, moves them to its end instead, in constant time.
  }];
  let arguments = (ins AnyMemRef:$log, AnyMemRef:$array);
  let assemblyFormat = "$log `into` $array attr-dict `:` type($array)";
}

def TPAL_IsLogOp : TPAL_Op<"is_log", [Pure]> {
  let summary = "whether a memref is a log, or a part of one";
  let arguments = (ins AnyMemRef:$array);
  let results = (outs I1:$result);
  let assemblyFormat = "$array attr-dict `:` type($array)";
}

def TPAL_DeferOp : TPAL_Op<"defer", [
    AttrSizedOperandSegments, MemoryEffects<[MemRead, MemWrite]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "records a call in a log";
  let description = [{
    Adds `callee(operands)` to the end of `log`. If the log has a call with the
    same `key`, that one stays instead, and its first operand is combined with
    this one's. So a log of updates has at most one for each element.

    ```mlir
    tpal.defer %counts : memref<?xi64>, @add_to(%x, %counts, %k : i64, memref<?xi64>, index)
        key %k combiner @add
    ```
  }];
  let arguments = (ins AnyMemRef:$log, FlatSymbolRefAttr:$callee,
                       Variadic<AnyType>:$calleeOperands, Optional<Index>:$key,
                       OptionalAttr<FlatSymbolRefAttr>:$combiner);
  let assemblyFormat = [{
    $log `:` type($log) `,` $callee ``
    custom<CallOperands>($calleeOperands, type($calleeOperands))
    (`key` $key^ `combiner` $combiner)? attr-dict
  }];
}

#endif // TPAL_DIALECT_IR_TPALSHARINGOPS_TD

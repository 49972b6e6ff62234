//===- TPALSafetyOps.td - Checks and pools -----------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALSAFETYOPS_TD
#define TPAL_DIALECT_IR_TPALSAFETYOPS_TD

include "TPAL/Dialect/IR/TPALBase.td"
include "mlir/Interfaces/InferIntRangeInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

/// An op that must stay, and in its place, but changes none of the program's
/// memory.
class TPAL_CallStateOp<string mnemonic> : TPAL_Op<mnemonic,
    [MemoryEffects<[MemWrite<Resource<"::mlir::tpal::CallResource">>]>]>;

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

def TPAL_CheckOp : TPAL_CallStateOp<"check"> {
  let summary = "fail the call, with values in the message";
  let description = [{
    Fails the call as `cf.assert` does, unless the condition holds. Each `{}` in
    the message stands for the next of the values, as a signed number.

    ```mlir
    tpal.check %same, "wrong shape: {} is not {}"(%m, %n)
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$message,
                       Variadic<Index>:$values);
  let assemblyFormat = "$condition `,` $message (`(` $values^ `)`)? attr-dict";
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def TPAL_FitsOp : TPAL_Op<"fits", [
    Pure, SameTypeOperands,
    DeclareOpInterfaceMethods<InferIntRangeInterface, ["inferResultRanges"]>]> {
  let summary = "whether signed arithmetic does not overflow";
  let description = [{
    Says whether the exact result of `add`, `sub` or `mul` on two signed integers
    fits their type. The result itself comes from the usual op, which analyses
    understand.

    ```mlir
    %fits = tpal.fits add %a, %b : i64
    tpal.check %fits, "overflow: in a sum"
    %sum = arith.addi %a, %b : i64
    ```

    A sum or a product that is checked like this in a
    [wanted](#tpalwanted-tpalwantedop) loop is still a reduction. It is then
    computed with more bits, and checked once.
  }];
  let arguments = (ins TPAL_Arithmetic:$kind, AnySignlessInteger:$lhs,
                       AnySignlessInteger:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$kind $lhs `,` $rhs attr-dict `:` type($lhs)";
  let extraClassDeclaration = [{
    /// Whether `op` is the sum, difference or product that this is about.
    bool describes(::mlir::Operation *op);
  }];
  let hasFolder = 1;
}

def TPAL_OverlapOp : TPAL_Op<"overlap", [Pure]> {
  let summary = "whether memrefs may share memory";
  let description = [{
    With two operands, says whether they may have a byte in common. Blocks and
    interleaved parts of one array do not. With `unless_same`, nor do two views
    that have each element at the same address. With one operand, says whether
    two of its own elements may.

    ```mlir
    %shared = tpal.overlap %a, %b : memref<?xf32>, memref<?xf32>
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$first,
                       Optional<AnyStridedMemRef>:$second,
                       UnitAttr:$unless_same);
  let results = (outs I1:$result);
  let assemblyFormat = [{
    $first (`,` $second^)? (`unless_same` $unless_same^)? attr-dict
    `:` type($first) (`,` type($second)^)?
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Pools
//===----------------------------------------------------------------------===//

def TPAL_PoolMarkOp : TPAL_CallStateOp<"pool_mark"> {
  let summary = "start a scope of the pool";
  let description = [{
    Each thread has a *pool*: a stack of temporaries whose last use is known only
    at run time. This returns its height. `tpal-free-buffers` makes these ops.

    ```mlir
    %mark = tpal.pool_mark
    %last = scf.for ... iter_args(%old = %first) -> memref<8xf32> {
      %new = memref.alloc() : memref<8xf32>
      tpal.pool_add %new : memref<8xf32>
      ...
      tpal.pool_release %mark keep(%new : memref<8xf32>)
      scf.yield %new : memref<8xf32>
    }
    ```
  }];
  let results = (outs I64:$mark);
  let assemblyFormat = "attr-dict";
}

def TPAL_PoolAddOp : TPAL_CallStateOp<"pool_add"> {
  let summary = "give a new buffer to the pool";
  let description = [{
    Puts the buffer on top of the pool. It may still be deallocated, which
    removes it. `grown` says that it replaces another which is deallocated, so
    that repeating this takes no more memory.
  }];
  let arguments = (ins AnyRankedOrUnrankedMemRef:$buffer, UnitAttr:$grown);
  let assemblyFormat = "$buffer (`grown` $grown^)? attr-dict `:` type($buffer)";
}

def TPAL_PoolTakeOp : TPAL_CallStateOp<"pool_take"> {
  let summary = "take a buffer back from the pool";
  let description = [{
    Says whether the buffer is in the pool above the mark, and if so removes it.
  }];
  let arguments = (ins I64:$mark, AnyRankedOrUnrankedMemRef:$buffer);
  let results = (outs I1:$taken);
  let assemblyFormat = "$mark `,` $buffer attr-dict `:` type($buffer)";
}

def TPAL_PoolReleaseOp : TPAL_Op<"pool_release", [MemoryEffects<[MemFree]>]> {
  let summary = "free the pool down to a mark";
  let description = [{
    Frees the buffers above the mark, but for those that are kept. It must run
    on the thread that took the mark.
  }];
  let arguments = (ins I64:$mark, Variadic<AnyRankedOrUnrankedMemRef>:$kept);
  let assemblyFormat = "$mark (`keep` `(` $kept^ `:` type($kept) `)`)? attr-dict";
}

#endif // TPAL_DIALECT_IR_TPALSAFETYOPS_TD

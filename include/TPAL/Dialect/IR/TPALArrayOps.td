//===- TPALArrayOps.td - Views as NumPy has them -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALARRAYOPS_TD
#define TPAL_DIALECT_IR_TPALARRAYOPS_TD

include "TPAL/Dialect/IR/TPALBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

/// A view that has only elements of its source. Analyses know that, which they
/// could not of a `memref.reinterpret_cast`.
class TPAL_InnerViewOp<string mnemonic, list<Trait> traits = []>
    : TPAL_Op<mnemonic, traits # [
        Pure, AllElementTypesMatch<["source", "result"]>, ViewLikeOpInterface]> {
  let results = (outs AnyStridedMemRef:$result);
  let extraClassDeclaration = [{
    ::mlir::Value getViewSource() { return getSource(); }
  }];
  let hasVerifier = 1;
}

def TPAL_BroadcastOp : TPAL_InnerViewOp<"broadcast"> {
  let summary = "a view that repeats its source";
  let description = [{
    Gives the source more dimensions, in front, and repeats it along those and
    along each of its own whose size is 1 at run time. Its other sizes must be
    the given ones. The view is only for reading, and its type has no static
    stride or offset.

    ```mlir
    %rows = tpal.broadcast %row to [%m, %n]
        : memref<?xf64> to memref<?x?xf64, strided<[?, ?], offset: ?>>
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$source, Variadic<Index>:$sizes);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$source, "::mlir::ValueRange":$sizes)>
  ];
  let assemblyFormat = [{
    $source `to` ` ` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)
  }];
}

def TPAL_ReshapeOp : TPAL_InnerViewOp<"reshape", [SameVariadicOperandSize]> {
  let summary = "a view with other sizes and strides";
  let description = [{
    Starts at the first element of the source, and must reach only elements of
    it. A size or a stride that is static in the type must be the given one.

    ```mlir
    %matrix = tpal.reshape %vector to [%m, %n] by [%n, %c1]
        : memref<?xf64> to memref<?x?xf64, strided<[?, 1], offset: ?>>
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$source, Variadic<Index>:$sizes,
                       Variadic<Index>:$strides);
  let assemblyFormat = [{
    $source `to` ` ` `[` $sizes `]` `by` ` ` `[` $strides `]` attr-dict
    `:` type($source) `to` type($result)
  }];
}

#endif // TPAL_DIALECT_IR_TPALARRAYOPS_TD

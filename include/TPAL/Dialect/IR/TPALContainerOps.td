//===- TPALContainerOps.td - Lists and tables --------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALCONTAINEROPS_TD
#define TPAL_DIALECT_IR_TPALCONTAINEROPS_TD

include "TPAL/Dialect/IR/TPALBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def TPAL_Header : StaticShapeMemRefOf<[I64]>;
def TPAL_Part : ConfinedAttr<I64Attr, [IntMinValue<0>, IntMaxValue<1>]>;
def TPAL_CountsReferences : MemWrite<Resource<"::mlir::tpal::CallResource">>;

def TPAL_ContainerOp : TPAL_Op<"container"> {
  let summary = "makes an empty list, dict or set";
  let description = [{
    A *container* is a header, laid out as `tpal_container` in abi.h, which owns
    two buffers that can grow: its *parts*. The first holds rows of `width`
    words. The first `references` words of each row come from `tpal.hold`.

    The header is a temporary. When nothing refers to it any more, its parts
    are freed, and what its rows hold is released.

    ```mlir
    %list = tpal.container width 1 references 0 : memref<13xi64>
    tpal.resize %list[0] to %n of f64 : memref<13xi64>
    %items = tpal.part %list[0] : memref<13xi64> to memref<?xf64>
    ```
  }];
  let arguments = (ins I64Attr:$width, I64Attr:$references);
  let results = (outs Res<TPAL_Header, "", [MemAlloc]>:$header);
  let assemblyFormat = [{
    `width` $width `references` $references attr-dict `:` type($header)
  }];
}

def TPAL_PartOp : TPAL_Op<"part"> {
  let summary = "a buffer of a container";
  let description = [{
    Returns the part as it is now. It is valid until the next `tpal.resize`.
  }];
  let arguments = (ins Arg<TPAL_Header, "", [MemRead]>:$header,
                       TPAL_Part:$part);
  let results = (outs MemRefRankOf<[AnyType], [1]>:$buffer);
  let assemblyFormat = [{
    $header `[` $part `]` attr-dict `:` type($header) `to` type($buffer)
  }];
}

def TPAL_ResizeOp : TPAL_Op<"resize"> {
  let summary = "gives a part of a container another size";
  let description = [{
    The elements that still fit keep their values. New ones have none.
  }];
  let arguments = (ins Arg<TPAL_Header, "", [MemRead, MemWrite]>:$header,
                       TPAL_Part:$part, Index:$size, TypeAttr:$element);
  let assemblyFormat = [{
    $header `[` $part `]` `to` $size `of` $element attr-dict `:` type($header)
  }];
}

def TPAL_HoldOp : TPAL_Op<"hold", [MemoryEffects<[TPAL_CountsReferences]>]> {
  let summary = "makes a reference that a container can store";
  let description = [{
    Returns a word that keeps the buffer alive until it is released, and the
    address of the first element. Only buffers that are held are counted.

    ```mlir
    %reference, %address = tpal.hold %row : memref<?xf64>
    ...
    %again = tpal.fetch %reference at %address [%n] by [%c1] : memref<?xf64>
    tpal.release %reference
    ```
  }];
  let arguments = (ins Arg<AnyStridedMemRef, "", [MemRead]>:$memref);
  let results = (outs I64:$reference, I64:$address);
  let assemblyFormat = "$memref attr-dict `:` type($memref)";
}

def TPAL_FetchOp : TPAL_Op<"fetch",
    [MemoryEffects<[TPAL_CountsReferences]>, AttrSizedOperandSegments]> {
  let summary = "the memref that a reference stands for";
  let description = [{
    The result is a temporary with a reference of its own, so it outlives a
    `tpal.release`. `tpal-free-buffers` marks it as `borrowed`, and saves the
    counting, if nothing can be released while it is used. A container that the
    reference is loaded from is not freed before this op.
  }];
  let arguments = (ins I64:$reference, I64:$address, Variadic<Index>:$sizes,
                       Variadic<Index>:$strides, UnitAttr:$borrowed);
  let results = (outs AnyStridedMemRef:$memref);
  let assemblyFormat = [{
    $reference `at` $address ` ` `[` $sizes `]` `by` ` ` `[` $strides `]`
    attr-dict `:` type($memref)
  }];
  let hasVerifier = 1;
}

def TPAL_ReleaseOp : TPAL_Op<"release",
    [MemoryEffects<[TPAL_CountsReferences]>]> {
  let summary = "gives up a reference";
  let arguments = (ins I64:$reference);
  let assemblyFormat = "$reference attr-dict";
}

def TPAL_IsHeldOp : TPAL_Op<"is_held",
    [MemoryEffects<[MemRead<Resource<"::mlir::tpal::CallResource">>]>]> {
  let summary = "whether a container may hold a memref's buffer";
  let description = [{
    If none does, the memref shares nothing with what `tpal.fetch` returns.
  }];
  let arguments = (ins AnyStridedMemRef:$memref);
  let results = (outs I1:$result);
  let assemblyFormat = "$memref attr-dict `:` type($memref)";
}

#endif // TPAL_DIALECT_IR_TPALCONTAINEROPS_TD

//===- Passes.td - Ways around upstream's faults -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_WORKAROUNDS_PASSES_TD
#define TPAL_TRANSFORMS_WORKAROUNDS_PASSES_TD

include "mlir/Pass/PassBase.td"

def CanonicalizePass : Pass<"tpal-canonicalize"> {
  let summary = "Canonicalize, but for what upstream gets wrong";
  let description = [{
    Does what `-canonicalize` does. But upstream takes a loop to be empty if the
    difference of its constant bounds overflows, as from -100 to 100 in `i8`, or
    if it is unsigned and its constant step has the top bit set. Such a constant
    is first hidden behind an `llvm.freeze`. So is an operand of a slice that is
    poison, or a negative offset or size. One pattern that miscompiles
    `scf.while` is left out.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"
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

def ExpandMetadataPass : Pass<"tpal-expand-metadata", "::mlir::ModuleOp"> {
  let summary = "Expand views, even those with a negative offset";
  let description = [{
    Does what `-expand-strided-metadata` does. But where that would write a
    negative offset as an attribute, which does not verify, it is an operand.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect"
  ];
}

def InlineResourcesPass : Pass<"tpal-inline-resources"> {
  let summary = "Rewrite the resources that upstream cannot read";
  let description = [{
    Makes a `dense<...>` of each `dense_resource` that is small, or is not a
    tensor of integers or floats of a usual width. Refuses one whose data is
    missing or has the wrong size.
  }];
}

def LowerGlobalsPass : Pass<"tpal-lower-globals", "::mlir::ModuleOp"> {
  let summary = "Lower the globals of ml_program to memrefs";
  let description = [{
    A tensor that was loaded keeps its value when the global is stored to, which
    upstream's bufferization does not ensure. A global without a value starts as
    zeros.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::memref::MemRefDialect"
  ];
}

def LowerUnsignedTosaPass : Pass<"tpal-lower-unsigned-tosa"> {
  let summary = "Lower or refuse the TOSA ops that upstream takes to be signed";
  let description = [{
    Lowers `tosa.clamp` and `tosa.cast` on unsigned integers to `linalg.map`.
    Refuses other arithmetic on them, which TOSA does not define.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def WidenAccessesPass : Pass<"tpal-widen-accesses"> {
  let summary = "Load and store whole bytes for elements that are narrower";
  let description = [{
    An element of a memref takes a power of two of bytes. Upstream's vector
    accesses take it to be packed. A byte other than zero loads as a true `i1`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExchangeFloatBitsPass : Pass<"tpal-exchange-float-bits"> {
  let summary = "Make a generic atomic update of a float one of its bits";
  let description = [{
    Upstream's lowering of `memref.generic_atomic_rmw` takes only integers.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def WidenExponentsPass : Pass<"tpal-widen-exponents"> {
  let summary = "Give math.fpowi an exponent that can be lowered";
  let description = [{
    Extends the exponent to one `i32`, which LLVM's intrinsic takes, or else to
    at least 64 bits, for `convert-math-to-funcs`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CallLibmPass : Pass<"tpal-call-libm", "::mlir::ModuleOp"> {
  let summary = "Call libm for log1p and expm1";
  let description = [{
    Upstream would lower them to `log` and `exp`, and lose small operands.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::vector::VectorDialect"
  ];
}

def ExpandBitcastsPass : Pass<"tpal-expand-bitcasts"> {
  let summary = "Expand the vector bit casts that LLVM folds wrongly";
  let description = [{
    Rewrites an `llvm.bitcast` as shuffles and shifts if the lanes of neither
    side are made of whole lanes of the other.
  }];
}

def AllowNegativeStridesPass : Pass<"tpal-allow-negative-strides"> {
  let summary = "Let the address of an element be below its memref's";
  let description = [{
    Clears the `nuw` flags that upstream puts on the arithmetic of addresses,
    which make an access through a reversed view undefined.
  }];
}

#endif // TPAL_TRANSFORMS_WORKAROUNDS_PASSES_TD

//===- Passes.td - What is refused, and why ----------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_VALIDATION_PASSES_TD
#define TPAL_TRANSFORMS_VALIDATION_PASSES_TD

include "mlir/Pass/PassBase.td"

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

def CheckBufferizablePass : Pass<"tpal-check-bufferizable", "::mlir::ModuleOp"> {
  let summary = "Refuse the first op on tensors that has no lowering";
  let description = [{
    Bufferization would fail on such an op too, but would name neither the op
    that the user wrote nor a way out.
  }];
}

def CheckLoweredPass : Pass<"tpal-check-lowered", "::mlir::ModuleOp"> {
  let summary = "Report what the input pipeline could not lower";
  let description = [{
    Fails, with an error at the op, if a tensor or an op of the `affine`,
    `bufferization`, `linalg`, `sparse_tensor` or `tensor` dialect is left,
    or a float that cannot be emulated, or a global that is too large.
  }];
}

#endif // TPAL_TRANSFORMS_VALIDATION_PASSES_TD

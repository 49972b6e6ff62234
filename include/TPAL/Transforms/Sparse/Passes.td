//===- Passes.td - Sparse tensors --------------------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_SPARSE_PASSES_TD
#define TPAL_TRANSFORMS_SPARSE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SparsifyPass : Pass<"tpal-sparsify", "::mlir::ModuleOp"> {
  let summary = "Lower ops on sparse tensors to serial loops";
  let description = [{
    Runs upstream's sparsifier without its parallelization, which marks racy
    loops parallel. A kernel that it cannot lower is an error.
  }];
}

def RaiseSparseLoopsPass : Pass<"tpal-raise-sparse-loops", "::mlir::ModuleOp"> {
  let summary = "Make the sparsifier's loops parallel where that is safe";
  let description = [{
    Turns a loop of a sparse kernel into an `scf.parallel` if every value that
    it carries is a reduction, and no two iterations touch the same element of a
    buffer that it writes. Every other loop of the sparsifier gets a remark that
    says why it stays serial.
  }];
  let statistics = [Statistic<"numRaised", "raised", "Loops made parallel">];
}

def LowerSparseStoragePass
    : Pass<"tpal-lower-sparse-storage", "::mlir::ModuleOp"> {
  let summary = "Replace sparse tensors by their buffers";
  let description = [{
    Runs upstream's direct code generation for sparse storage. Only
    `sparse_tensor.new` and `sparse_tensor.out` call a library,
    `libmlir_c_runner_utils`. The storage is pooled, so that it is freed whether
    or not the program deallocates it.
  }];
}

#endif // TPAL_TRANSFORMS_SPARSE_PASSES_TD

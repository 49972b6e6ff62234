//===- Passes.td - Lowering to the LLVM dialect ------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_TPALTOLLVM_PASSES_TD
#define TPAL_CONVERSION_TPALTOLLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def ScopeAllocasPass : Pass<"tpal-scope-allocas", "::mlir::ModuleOp"> {
  let summary = "End each alloca with its iteration";
  let description = [{
    `convert-scf-to-cf` never releases the allocas of a loop's body. This pass
    moves small ones to the entry of their function, where LLVM can keep them in
    registers, and restores the stack after each iteration that has others. It
    lowers `memref.alloca_scope` in the same way.

    It must run after `tpal-outline`, when no function has two iterations
    running at once.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def LowerAssertsPass : Pass<"tpal-lower-asserts", "::mlir::ModuleOp"> {
  let summary = "Make a failed cf.assert fail its call, not the process";
  let description = [{
    A failed assertion calls `tpal_fail` with its location and message. Each
    public function that can reach one keeps its signature, and runs its body
    under `tpal_try`; after a failure it returns zeros.
  }];
  let options = [
    Option<"interruptible", "interruptible", "bool", /*default=*/"false",
           "Run every public function under `tpal_try`">
  ];
  let dependentDialects = [
    "::mlir::func::FuncDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def ConvertTPALToLLVMPass : Pass<"convert-tpal-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert tpal ops to polls and runtime calls";
  let description = [{
    Code that runs within a task gets private copies of its functions, which
    take the worker and the newest mark as extra arguments. A promotion point
    becomes a tagged test of the worker's flag and a cold call to `tpal_beat`.
    The result is complete, and polls; `tpal-run` turns the tagged tests into
    nops after LLVM's optimiser.

    Other dialects are left to upstream's conversions.
  }];
  let options = [
    Option<"interruptible", "interruptible", "bool", /*default=*/"false",
           "Have points outside any task look for a failure of their call">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect"
  ];
}

def GroupAccessesPass : Pass<"tpal-group-accesses"> {
  let summary = "Put the accesses of independent loops in their access groups";
  let description = [{
    Completes `tpal-declare-independent`, once loads and stores are in the LLVM
    dialect and can name an access group.
  }];
}

def FinalizeLLVMPass : Pass<"tpal-finalize-llvm", "::mlir::ModuleOp"> {
  let summary = "Check that only the LLVM dialect is left";
  let description = [{
    Reports each op that no conversion has lowered, at its location. Gives
    private functions internal linkage, so that LLVM may specialise them.
  }];
}

#endif // TPAL_CONVERSION_TPALTOLLVM_PASSES_TD

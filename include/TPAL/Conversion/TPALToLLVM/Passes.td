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

def CheckAllocationsPass : Pass<"tpal-check-allocations", "::mlir::ModuleOp"> {
  let summary = "Fail a call that allocates more than there is room for";
  let description = [{
    Puts a `tpal.check` before each allocation whose size could be negative or
    overflow. An alloca of more than 16 KiB, or one that a loop does not release,
    is also checked against the room on its thread's stack.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect", "::mlir::tpal::TPALDialect"
  ];
}

def LowerOverlapsPass : Pass<"tpal-lower-overlaps", "::mlir::ModuleOp"> {
  let summary = "Lower tpal.overlap";
  let description = [{
    Compares the two ranges of addresses. Only if they meet does it ask the
    runtime whether any elements do.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}

def LowerAtomicsPass : Pass<"tpal-lower-atomics", "::mlir::ModuleOp"> {
  let summary = "Use atomic loads and stores where they can stand for an update";
  let description = [{
    An atomic minimum, maximum, and or or of integers, or a
    `memref.generic_atomic_rmw`, first loads its element, and does no more if it
    would leave the element as it is. So a generic update that yields its
    argument is an atomic load. An `assign` whose result is unused becomes an
    atomic store. A load that is marked `tpal.hint`, by which a speculative loop
    learns that it may stop, becomes atomic too.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def PackInvariantsPass : Pass<"tpal-pack-invariants", "::mlir::ModuleOp"> {
  let summary = "Pass the unchanging arguments of a recursion behind one pointer";
  let description = [{
    The arguments that a private recursive function always passes on as they
    are, through calls, forks and handlers, are stored once by its first caller.
    Each level loads those that it uses. The same is done for the values that a
    `tpal.loop` within the recursion captures. Without this, every level would
    store them all: for its calls, for its mark, and to keep them during a call.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let statistics = [Statistic<"numPacks", "packs", "Functions given a pack">];
}

def DetectRacesPass : Pass<"tpal-detect-races", "::mlir::ModuleOp"> {
  let summary = "Fail a call whose parallel iterations or branches could race";
  let description = [{
    Has each `scf.parallel` and `tpal.par` tell the runtime where its parts
    begin, and each access what it touches. The serial elision then fails at
    the first two accesses that would race under some schedule. An op that is
    proved to be independent is not watched. This is the other half of
    `--check`.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tpal::TPALDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def LowerContainersPass : Pass<"tpal-lower-containers", "::mlir::ModuleOp"> {
  let summary = "Lower the ops on containers to calls of the runtime";
  let description = [{
    Loads and stores never use a memref's allocated pointer, so that holds the
    counted reference. In a module that has containers, a `memref.dealloc` gives
    up one reference.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def LowerLogsPass : Pass<"tpal-lower-logs", "::mlir::ModuleOp"> {
  let summary = "Lower the ops on logs to calls of the runtime";
  let description = [{
    A log is a memref whose allocated pointer, which no access uses, is the
    tagged address of the runtime's list. So it reaches callees and subviews
    with no change to their types.
  }];
  let dependentDialects = [
    "::mlir::func::FuncDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def LowerAssemblyPass : Pass<"tpal-lower-assembly", "::mlir::ModuleOp"> {
  let summary = "Translate programs in the paper's assembly language";
  let description = [{
    The blocks of each `tpal.asm.program` become one function, which runs a task
    until it joins or halts. The op becomes a call of the runtime, which keeps
    the tasks and resolves their joins.

    A register may hold a value of any kind, so each use is checked. A loop also
    gets a second copy that has no such checks and keeps registers out of memory.
    A task enters that copy as soon as its registers have the right kinds.
  }];
  let options = [
    Option<"serial", "serial", "bool", "false",
           "Ignore each prppt, and run all tasks on one thread">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def LowerAssertsPass : Pass<"tpal-lower-asserts", "::mlir::ModuleOp"> {
  let summary = "Make a failed cf.assert fail its call, not the process";
  let description = [{
    A `cf.assert` or a `tpal.check` that fails calls `tpal_fail` with its
    location and message. `tpal-catch-failures` says where that returns to.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"
  ];
}

def ConvertTPALToLLVMPass : Pass<"convert-tpal-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert tpal ops to polls and runtime calls";
  let description = [{
    Code that runs within a task gets private copies of its functions, which
    take the worker and the newest mark as extra arguments. A promotion point
    becomes a tagged test of the worker's flag and a cold call to `tpal_beat`.
    The result polls, and can be run as it is. With `--prppt=rollforward`, the
    tools replace the tagged tests by nops after LLVM's optimiser.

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

def LowerAllocationsPass : Pass<"tpal-lower-allocations", "::mlir::ModuleOp"> {
  let summary = "Allocate buffers through the runtime";
  let description = [{
    Lowers `memref.alloc`, `memref.dealloc` and the pool's ops to calls of the
    runtime, which uses `malloc` and `free`. It fails the call if there is no
    memory, and frees the buffers marked `tpal.tracked` if the call fails.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def CatchFailuresPass : Pass<"tpal-catch-failures", "::mlir::ModuleOp"> {
  let summary = "Return from a public function when its call fails";
  let description = [{
    Each public `llvm.func` that can reach a failure keeps its signature, and
    runs its body under `tpal_try`. After a failure it returns zeros.
  }];
  let options = [
    Option<"interruptible", "interruptible", "bool", /*default=*/"false",
           "Run every public function under `tpal_try`">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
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

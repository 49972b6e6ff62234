//===- TPALBase.td - The dialect, type and attribute -------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALBASE_TD
#define TPAL_DIALECT_IR_TPALBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def TPAL_Dialect : Dialect {
  let name = "tpal";
  let cppNamespace = "::mlir::tpal";
  let summary = "Heartbeat scheduling, after the Task Parallel Assembly Language";
  let description = [{
    Parallelism in this dialect is *latent*: code runs serially until a
    heartbeat arrives, and then the oldest piece of work that has not started
    is *promoted* to a task. A program computes what its *serial elision*
    computes, which is the program without its scheduling ops.

    Those come at two levels. `tpal.par` is fork-join, and `tpal.prppt` and
    `tpal.jtppt` annotate the regions of an `scf.parallel`. `tpal.loop`,
    `tpal.mark`, `tpal.jralloc`, `tpal.fork` and `tpal.join` mirror the runtime;
    the pipeline produces them from the others. Both levels may be written by
    hand.

    `tpal.update`, `tpal.scan` and `tpal.append` let parallel work [share an
    output](sharing.md), and `tpal.wanted` asks for parallelism without a
    promise. The pipeline lowers them to `tpal.guard`, `tpal.view` and the ops
    on logs.

    `tpal.check`, `tpal.overlap` and the `tpal.pool_*` ops are not about
    scheduling. The pipeline adds them so that a call neither crashes nor leaks.
    [The glossary](glossary.md) defines the terms of this page.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasOperationAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def TPAL_JoinRecordType : TypeDef<TPAL_Dialect, "JoinRecord"> {
  let mnemonic = "join_record";
  let summary = "join record";
  let description = [{
    The tasks that have been forked towards one join. The parameters are the
    types of the partial results that each of them returns.

    ```mlir
    !tpal.join_record             // The tasks return nothing.
    !tpal.join_record<f64, index> // Each returns two values.
    ```
  }];
  let parameters = (ins OptionalArrayRefParameter<"::mlir::Type">:$partials);
  let assemblyFormat = "(`<` $partials^ `>`)?";
}

def TPAL_JoinPolicy : I32EnumAttr<"JoinPolicy", "join policy", [
    I32EnumAttrCase<"Assoc", 0, "assoc">,
    I32EnumAttrCase<"AssocComm", 1, "assoc_comm">]> {
  let cppNamespace = "::mlir::tpal";
}

def TPAL_Arithmetic : I32EnumAttr<"Arithmetic", "integer operation", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"Sub", 1, "sub">,
    I32EnumAttrCase<"Mul", 2, "mul">]> {
  let cppNamespace = "::mlir::tpal";
}

def TPAL_DequePolicy : I32EnumAttr<"DequePolicy", "deque policy", [
    I32EnumAttrCase<"Oldest", 0, "oldest">,
    I32EnumAttrCase<"Newest", 1, "newest">]> {
  let cppNamespace = "::mlir::tpal";
  let genSpecializedAttr = 0;
}

def TPAL_DescriptorAttr : AttrDef<TPAL_Dialect, "Descriptor"> {
  let mnemonic = "descriptor";
  let summary = "how to schedule a module's tasks";
  let description = [{
    The settings that the [task analyses](analyses.md) chose for a module, which
    carries them as its `tpal.descriptor`. Strip-mining reads the two efforts,
    and the runtime obeys the rest. A pool thread's stack is `stack_kb` plus
    `full_stacks` times the size of the caller's.

    ```mlir
    module attributes {tpal.descriptor = #tpal.descriptor<
        strip_effort = 4096, serial_effort = 4096, closure_bytes = 80,
        deque_capacity = 128, deque_policy = oldest, task_pool = 192,
        stack_kb = 512, full_stacks = 0>} { ... }
    ```
  }];
  let parameters = (ins
    AttrParameter<"uint64_t", "the work between two points">:$strip_effort,
    AttrParameter<"uint64_t",
        "the work up to which a loop has no points">:$serial_effort,
    AttrParameter<"uint64_t",
        "the room for a closure in a pooled task">:$closure_bytes,
    AttrParameter<"uint64_t",
        "the most tasks that a worker offers">:$deque_capacity,
    EnumParameter<TPAL_DequePolicy>:$deque_policy,
    AttrParameter<"uint64_t", "the tasks preallocated per worker">:$task_pool,
    AttrParameter<"uint64_t", "the stack of known size, in KiB">:$stack_kb,
    AttrParameter<"uint64_t",
        "the stack of unknown size, in callers' stacks">:$full_stacks);
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    /// Keeps the product of two clamped efforts within 64 bits.
    static constexpr uint64_t kMaxEffort = uint64_t{1} << 30;

    /// Returns the descriptor that `module` carries, if any.
    static DescriptorAttr lookup(::mlir::Operation *module);
  }];
  let genVerifyDecl = 1;
}

class TPAL_Op<string mnemonic, list<Trait> traits = []>
    : Op<TPAL_Dialect, mnemonic, traits>;

def TPAL_SchedulerResource : Resource<"::mlir::tpal::SchedulerResource">;

/// An op that must stay, and in its place, but touches none of the program's
/// memory.
class TPAL_SchedulingOp<string mnemonic>
    : TPAL_Op<mnemonic, [MemoryEffects<[MemWrite<TPAL_SchedulerResource>]>]>;

#endif // TPAL_DIALECT_IR_TPALBASE_TD

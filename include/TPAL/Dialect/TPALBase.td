//===- TPALBase.td - The dialect and its type --------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TPALBASE_TD
#define TPAL_DIALECT_TPALBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def TPAL_Dialect : Dialect {
  let name = "tpal";
  let cppNamespace = "::mlir::tpal";
  let summary = "Heartbeat scheduling, after the Task Parallel Assembly Language";
  let description = [{
    Parallelism in this dialect is *latent*: code runs serially until a
    heartbeat arrives, and then the oldest piece of work that has not started
    is *promoted* to a task. A program computes what its *serial elision*
    computes, which is the program without its `tpal` ops.

    The ops come at two levels. `tpal.par` is fork-join, and `tpal.prppt` and
    `tpal.jtppt` annotate the regions of an `scf.parallel`. `tpal.loop`,
    `tpal.mark`, `tpal.jralloc`, `tpal.fork` and `tpal.join` mirror the runtime;
    the pipeline produces them from the others. Both levels may be written by
    hand.
  }];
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

class TPAL_Op<string mnemonic, list<Trait> traits = []>
    : Op<TPAL_Dialect, mnemonic, traits>;

#endif // TPAL_DIALECT_TPALBASE_TD

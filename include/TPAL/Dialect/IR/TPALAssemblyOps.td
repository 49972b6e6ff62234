//===- TPALAssemblyOps.td - The paper's assembly -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALASSEMBLYOPS_TD
#define TPAL_DIALECT_IR_TPALASSEMBLYOPS_TD

include "TPAL/Dialect/IR/TPALAssemblyEnums.td"
include "TPAL/Dialect/IR/TPALBase.td"
include "mlir/IR/SymbolInterfaces.td"

def TPAL_AsmOperand : AnyAttrOf<[StrAttr, FlatSymbolRefAttr, I64Attr],
                                "register, label or integer">;

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

def TPAL_AsmProgramOp : TPAL_Op<"asm.program", [
    IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock,
    SymbolTable]> {
  let summary = "runs a program in the paper's assembly language";
  let description = [{
    Runs [an assembly program](assembly.md) from its first block, and prints the
    registers when it halts. Each `tpal.asm` op within it is one instruction. An
    operand is a register (`"r"`), a label (`@loop`) or an integer.

    ```mlir
    tpal.asm.program {
      tpal.asm.block @start {
        tpal.asm.compute "c" = mul "a", 2
        tpal.asm.halt
      }
    }
    ```

    `tpal.jralloc`, `tpal.fork` and `tpal.join` cannot express these programs.
    Their record stays in one frame and is joined in one place, and their
    handlers and combiners return. Here a record is a value that any task may
    hold, and handlers and combiners are blocks that may jump anywhere.
  }];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict-with-keyword $region";
  let hasRegionVerifier = 1;
}

def TPAL_AsmBlockOp : TPAL_Op<"asm.block", [
    HasParent<"AsmProgramOp">, NoRegionArguments, SingleBlock, Symbol]> {
  let summary = "labelled instructions, with an annotation";
  let description = [{
    With `prppt`, a task that enters the block when a beat is due goes to the
    *handler* instead.

    With `jtppt`, the block says how tasks join on a record that names it. The
    parent keeps its registers, receives each of the child's `sources` in the
    matching one of `destinations`, and goes to the *combiner*.

    ```mlir
    tpal.asm.block @loop prppt @promote { ... }
    tpal.asm.block @exit jtppt assoc_comm ["r"] -> ["r2"], @comb { ... }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       OptionalAttr<FlatSymbolRefAttr>:$handler,
                       OptionalAttr<TPAL_JoinPolicy>:$policy,
                       OptionalAttr<StrArrayAttr>:$sources,
                       OptionalAttr<StrArrayAttr>:$destinations,
                       OptionalAttr<FlatSymbolRefAttr>:$combiner);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $sym_name (`prppt` $handler^)?
    (`jtppt` $policy^ $sources `->` $destinations `,` $combiner)?
    attr-dict-with-keyword $region
  }];
  let builders = [
    // It has no annotation, and its region is empty.
    OpBuilder<(ins "::llvm::StringRef":$name), [{
      build($_builder, $_state, name, {}, {}, {}, {}, {});
    }]>
  ];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

class TPAL_AsmInstruction<string mnemonic, list<Trait> traits = []>
    : TPAL_Op<"asm." # mnemonic, traits # [HasParent<"AsmBlockOp">]>;

def TPAL_AsmMoveOp : TPAL_AsmInstruction<"move"> {
  let summary = "copies a value to a register";
  let description = [{
    ```mlir
    tpal.asm.move "ret" = @done
    ```
  }];
  let arguments = (ins StrAttr:$destination, TPAL_AsmOperand:$source);
  let assemblyFormat = "$destination `=` custom<Operand>($source) attr-dict";
}

def TPAL_AsmComputeOp : TPAL_AsmInstruction<"compute"> {
  let summary = "applies an operator to two values";
  let description = [{
    Integers are signed, have 64 bits, and wrap. A comparison gives 1 or 0. Only
    `eq` and `ne` take labels and join records too.

    ```mlir
    tpal.asm.compute "t" = lt "a", 2
    ```
  }];
  let arguments = (ins StrAttr:$destination, TPAL_AsmOperator:$kind,
                       TPAL_AsmOperand:$lhs, TPAL_AsmOperand:$rhs);
  let assemblyFormat = [{
    $destination `=` $kind custom<Operand>($lhs) `,` custom<Operand>($rhs)
    attr-dict
  }];
  let extraClassDeclaration = [{
    bool testsEquality() {
      return getKind() == AsmOperator::Eq || getKind() == AsmOperator::Ne;
    }
  }];
}

def TPAL_AsmIfJumpOp : TPAL_AsmInstruction<"if_jump"> {
  let summary = "jumps unless a value is 0";
  let description = [{
    With `not`, it jumps if the value is 0. No label or join record is 0.

    ```mlir
    tpal.asm.if_jump not "a", @exit
    ```
  }];
  let arguments = (ins UnitAttr:$negated, TPAL_AsmOperand:$condition,
                       TPAL_AsmOperand:$target);
  let assemblyFormat = [{
    (`not` $negated^)? custom<Operand>($condition) `,` custom<Operand>($target)
    attr-dict
  }];
}

def TPAL_AsmJrallocOp : TPAL_AsmInstruction<"jralloc"> {
  let summary = "makes a join record";
  let description = [{
    When all of the record's tasks have joined, control goes to `target`.

    ```mlir
    tpal.asm.jralloc "jr" = @exit
    ```
  }];
  let arguments = (ins StrAttr:$destination, TPAL_AsmOperand:$target);
  let assemblyFormat = "$destination `=` custom<Operand>($target) attr-dict";
}

def TPAL_AsmForkOp : TPAL_AsmInstruction<"fork"> {
  let summary = "starts a child task";
  let description = [{
    The child starts at `target`, with a copy of the registers, and ends by
    joining `record`. The parent goes on to its next instruction.

    ```mlir
    tpal.asm.fork "jr", @loop
    ```
  }];
  let arguments = (ins TPAL_AsmOperand:$record, TPAL_AsmOperand:$target);
  let assemblyFormat = [{
    custom<Operand>($record) `,` custom<Operand>($target) attr-dict
  }];
}

def TPAL_AsmJumpOp : TPAL_AsmInstruction<"jump", [Terminator]> {
  let summary = "goes to a block";
  let description = [{
    ```mlir
    tpal.asm.jump "ret"
    ```
  }];
  let arguments = (ins TPAL_AsmOperand:$target);
  let assemblyFormat = "custom<Operand>($target) attr-dict";
}

def TPAL_AsmJoinOp : TPAL_AsmInstruction<"join", [Terminator]> {
  let summary = "meets a child or the parent";
  let description = [{
    A task that has children on the record merges with the newest, and goes to
    the combiner. Otherwise a task that was forked on the record ends, and the
    task that made the record goes to its target.

    ```mlir
    tpal.asm.join "jr"
    ```
  }];
  let arguments = (ins TPAL_AsmOperand:$record);
  let assemblyFormat = "custom<Operand>($record) attr-dict";
}

def TPAL_AsmHaltOp : TPAL_AsmInstruction<"halt", [Terminator]> {
  let summary = "stops every task";
  let description = [{
    This task's registers are the program's result.
  }];
  let assemblyFormat = "attr-dict";
}

#endif // TPAL_DIALECT_IR_TPALASSEMBLYOPS_TD

//===- TPALAssemblyOps.h - The paper's assembly, as ops ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALASSEMBLYOPS_H
#define TPAL_DIALECT_IR_TPALASSEMBLYOPS_H

#include "TPAL/Dialect/IR/TPALOps.h"

#include "TPAL/Dialect/IR/TPALAssemblyEnums.h.inc"

#define GET_OP_CLASSES
#include "TPAL/Dialect/IR/TPALAssemblyOps.h.inc"

namespace mlir::tpal {

/// A set of `tpal_asm_kind`s.
using AsmKinds = unsigned;

/// An operand of an instruction, and what it must hold.
struct AsmRead {
  Attribute operand;
  AsmKinds wanted;
};

SmallVector<AsmRead, 2> getAsmReads(Operation *instruction);

/// Returns the register that `instruction` writes, or null.
StringAttr getAsmDestination(Operation *instruction);

/// Returns the kind of an operand that is not a register.
AsmKinds getLiteralKind(Attribute operand);

/// Returns the blocks that `roots` name, those that these name, and so on, with
/// the roots first. No other block can run after a root.
SetVector<AsmBlockOp> findNamedBlocks(ArrayRef<AsmBlockOp> roots,
                                      const SymbolTable &labels);

} // namespace mlir::tpal

#endif // TPAL_DIALECT_IR_TPALASSEMBLYOPS_H

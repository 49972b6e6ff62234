//===- AssemblyTables.h - Numbers for registers and labels ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYTABLES_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYTABLES_H

#include "TPAL/Dialect/IR/TPALAssemblyOps.h"

namespace mlir::tpal {

/// A program's names, as the runtime knows them; see `tpal_asm_program`.
class AssemblyTables {
public:
  explicit AssemblyTables(AsmProgramOp program);

  ArrayRef<AsmBlockOp> getBlocks() const { return blocks; }
  const SymbolTable &getLabels() const { return labels; }
  size_t getNumRegisters() const { return registers.size(); }

  /// Returns null if `operand` is not a label.
  AsmBlockOp lookup(Attribute operand) const {
    auto label = dyn_cast_if_present<FlatSymbolRefAttr>(operand);
    return label ? labels.lookup<AsmBlockOp>(label.getAttr()) : nullptr;
  }

  /// Registers are numbered in alphabetical order, and blocks from 1.
  unsigned getNumber(StringAttr name) const { return registerNumbers.at(name); }
  unsigned getNumber(AsmBlockOp block) const { return blockNumbers.at(block); }

  std::string listRegisters() const;
  std::string listLabels() const;
  SmallVector<int64_t> listTargets() const;

private:
  SymbolTable labels;
  SmallVector<AsmBlockOp> blocks;
  SmallVector<StringAttr> registers;
  DenseMap<Operation *, unsigned> blockNumbers;
  DenseMap<StringAttr, unsigned> registerNumbers;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYTABLES_H

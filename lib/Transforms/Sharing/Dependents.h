//===- Dependents.h - What is computed from carried values ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_DEPENDENTS_H
#define TPAL_LIB_TRANSFORMS_SHARING_DEPENDENTS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tpal {

/// The values of an iteration that depend on some of those that its loop
/// carries.
class Dependents {
public:
  Dependents(scf::ForOp loop, ArrayRef<BlockArgument> carried);

  bool contains(Value value) const { return values.contains(value); }
  bool containsAny(ValueRange range) const {
    return llvm::any_of(range, [&](Value each) { return contains(each); });
  }
  ArrayRef<Value> getValues() const { return values.getArrayRef(); }

  /// The ops that look at them, rather than pass them on. A condition stands
  /// for its `scf.while`.
  ArrayRef<Operation *> getUsers() const { return users.getArrayRef(); }

  /// What a branch or a loop within the iteration makes of an operand, and the
  /// reverse.
  ArrayRef<Value> getTargets(OpOperand &operand) const;
  ArrayRef<OpOperand *> getSources(Value value) const;

private:
  SetVector<Value> values;
  SetVector<Operation *> users;
  RegionBranchSuccessorMapping targets;
  DenseMap<Value, SmallVector<OpOperand *>> sources;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_DEPENDENTS_H

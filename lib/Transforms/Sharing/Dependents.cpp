//===- Dependents.cpp - What is computed from carried values --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dependents.h"

using namespace mlir;
using namespace mlir::tpal;

Dependents::Dependents(scf::ForOp loop, ArrayRef<BlockArgument> carried) {
  loop.getBody()->walk([&](Operation *op) {
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
      cast<RegionBranchOpInterface>(op).getSuccessorOperandInputMapping(
          targets);
  });
  loop.getBody()->walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      for (Value target : getTargets(operand))
        sources[target].push_back(&operand);
  });

  values.insert_range(carried);
  for (unsigned next = 0; next < values.size(); ++next) {
    for (OpOperand &use : values[next].getUses()) {
      Operation *user = use.getOwner();
      if (user == loop.getBody()->getTerminator())
        continue;
      if (ArrayRef<Value> passed = getTargets(use); !passed.empty()) {
        values.insert_range(passed);
        continue;
      }
      if (user->hasTrait<OpTrait::IsTerminator>())
        user = user->getParentOp();
      users.insert(user);
      values.insert_range(user->getResults());
    }
  }
}

ArrayRef<Value> Dependents::getTargets(OpOperand &operand) const {
  auto found = targets.find(&operand);
  return found == targets.end() ? ArrayRef<Value>() : found->second;
}

ArrayRef<OpOperand *> Dependents::getSources(Value value) const {
  auto found = sources.find(value);
  return found == sources.end() ? ArrayRef<OpOperand *>() : found->second;
}

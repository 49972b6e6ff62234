//===- BufferUses.cpp - Where a buffer may go -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream's BufferViewFlowAnalysis lets every operand of a call reach every
// result. A dense operand of a sparse kernel would then seem to be freed along
// with the kernel's result, and would leak.
//
//===----------------------------------------------------------------------===//

#include "BufferUses.h"

#include "Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal;

bool tpal::returnsTemporary(func::FuncOp function, unsigned index) {
  return function && function.getResultAttr(index, kTemporaryAttrName);
}

BufferUses::BufferUses(ModuleOp module) : symbols(module) {
  module.walk([&](Operation *op) {
    if (func::FuncOp callee = getCallee(op))
      calls[callee].push_back(cast<func::CallOp>(op));
    else if (auto branch = dyn_cast<RegionBranchOpInterface>(op))
      branch.getSuccessorOperandInputMapping(regionFlow);
  });
}

func::FuncOp BufferUses::getCallee(Operation *op) const {
  auto call = dyn_cast<func::CallOp>(op);
  return call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
}

ArrayRef<func::CallOp> BufferUses::getCalls(func::FuncOp function) const {
  auto found = calls.find(function);
  if (found == calls.end())
    return {};
  return found->second;
}

void BufferUses::addAliases(OpOperand &use, SetVector<Value> &aliases) const {
  Operation *user = use.getOwner();
  unsigned index = use.getOperandNumber();
  func::FuncOp callee = getCallee(user);
  if (auto flow = regionFlow.find(&use); flow != regionFlow.end()) {
    aliases.insert_range(flow->second);
  } else if (auto branch = dyn_cast<BranchOpInterface>(user)) {
    if (auto argument = branch.getSuccessorBlockArgument(index))
      aliases.insert(*argument);
  } else if (callee && !callee.isExternal()) {
    aliases.insert(callee.getArgument(index));
  } else if (auto exit = dyn_cast<func::ReturnOp>(user)) {
    if (!returnsTemporary(exit.getParentOp(), index))
      for (func::CallOp call : getCalls(exit.getParentOp()))
        aliases.insert(call.getResult(index));
  } else {
    for (Value result : user->getResults())
      if (isa<BaseMemRefType>(result.getType()) &&
          !hasEffect<MemoryEffects::Allocate>(user, result))
        aliases.insert(result);
  }
}

static bool escapes(OpOperand &use, func::FuncOp owner) {
  Operation *user = use.getOwner();
  if (auto exit = dyn_cast<func::ReturnOp>(user))
    return exit.getParentOp() == owner &&
           !returnsTemporary(owner, use.getOperandNumber());
  if (auto store = dyn_cast<memref::StoreOp>(user))
    return &use == &store.getValueMutable();
  if (isa<memref::DeallocOp, memref::ExtractAlignedPointerAsIndexOp,
          memref::ReallocOp, UnrealizedConversionCastOp>(user))
    return true;
  return !isa<CallOpInterface, MemoryEffectOpInterface, RegionBranchOpInterface,
              memref::GenericAtomicRMWOp, memref::PrefetchOp>(user);
}

std::optional<SmallVector<OpOperand *>> BufferUses::find(Value buffer) const {
  auto owner = buffer.getParentRegion()->getParentOfType<func::FuncOp>();
  if (!owner)
    return std::nullopt;
  SmallVector<OpOperand *> uses;
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (unsigned next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      if (escapes(use, owner))
        return std::nullopt;
      if (owner->isAncestor(use.getOwner()))
        uses.push_back(&use);
      addAliases(use, aliases);
    }
  }
  return uses;
}

//===- MemRefUses.cpp - What a function needs of a memref -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MemRefUses.h"

#include "Handover.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tpal;

/// If `use` is passed to a function, returns its name and the argument.
static std::pair<FlatSymbolRefAttr, unsigned> getReceiver(OpOperand &use) {
  if (std::optional<Handover> handover = Handover::get(use.getOwner()))
    for (auto [position, operand] : llvm::enumerate(handover->operands))
      if (&operand == &use)
        return {handover->callee, handover->firstArgument + position};
  return {};
}

/// Returns the memref that the owner of `use` makes of it, if any.
static Value getView(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<memref::DistinctObjectsOp>(user))
    return user->getResult(use.getOperandNumber());
  return isa<memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp>(user)
             ? user->getResult(0)
             : nullptr;
}

static MemRefUse getDirectUse(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto store = dyn_cast<memref::StoreOp>(user))
    return &use == &store.getMemrefMutable() ? MemRefUse::Elements
                                             : MemRefUse::Everything;
  if (auto layout = dyn_cast<memref::ExtractStridedMetadataOp>(user))
    return layout.getSizes().use_empty() ? MemRefUse::Elements
                                         : MemRefUse::Sizes;
  if (isa<memref::LoadOp, memref::ReinterpretCastOp, memref::AtomicRMWOp,
          memref::GenericAtomicRMWOp, memref::ExtractAlignedPointerAsIndexOp,
          memref::DistinctObjectsOp, vector::LoadOp, vector::StoreOp>(user))
    return MemRefUse::Elements;
  return isa<memref::DimOp>(user) ? MemRefUse::Sizes : MemRefUse::Everything;
}

MemRefUses::MemRefUses(SymbolTable &symbols) {
  DenseMap<Argument, SmallVector<Argument>> senders;
  SmallVector<Argument> changed;
  for (auto function : cast<ModuleOp>(symbols.getOp()).getOps<func::FuncOp>()) {
    for (auto [number, type] : llvm::enumerate(function.getArgumentTypes())) {
      if (!isa<MemRefType>(type))
        continue;
      Argument argument(function, number);
      MemRefUse &most = uses[argument] =
          function.isExternal() ? MemRefUse::Everything : MemRefUse::Elements;
      changed.push_back(argument);

      SmallVector<Value> aliases;
      if (!function.isExternal())
        aliases.push_back(function.getArgument(number));
      while (!aliases.empty()) {
        for (OpOperand &use : aliases.pop_back_val().getUses()) {
          if (auto [callee, position] = getReceiver(use); callee)
            senders[{symbols.lookup(callee.getAttr()), position}].push_back(
                argument);
          else
            most = std::max(most, getDirectUse(use));
          if (Value view = getView(use))
            aliases.push_back(view);
        }
      }
    }
  }

  while (!changed.empty()) {
    Argument receiver = changed.pop_back_val();
    for (Argument sender : senders.lookup(receiver)) {
      if (uses[sender] >= uses[receiver])
        continue;
      uses[sender] = uses[receiver];
      changed.push_back(sender);
    }
  }
}

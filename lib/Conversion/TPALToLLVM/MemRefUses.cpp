//===- MemRefUses.cpp - What a function needs of a memref -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MemRefUses.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tpal;

/// If `use` is passed to a function, returns its name and the argument.
static std::pair<FlatSymbolRefAttr, unsigned> getReceiver(OpOperand &use) {
  using Receiver = std::pair<FlatSymbolRefAttr, unsigned>;
  auto through = [&](FlatSymbolRefAttr callee, OperandRange passed,
                     unsigned leadingArguments) -> Receiver {
    if (passed.empty())
      return {};
    unsigned position = use.getOperandNumber() - passed.getBeginOperandIndex();
    return position < passed.size()
               ? Receiver(callee, leadingArguments + position)
               : Receiver();
  };
  return llvm::TypeSwitch<Operation *, Receiver>(use.getOwner())
      .Case([&](func::CallOp op) {
        return through(op.getCalleeAttr(), op.getOperands(), 0);
      })
      .Case([&](ForkOp op) {
        return through(op.getCalleeAttr(), op.getCalleeOperands(), 0);
      })
      .Case([&](MarkOp op) {
        return through(op.getHandlerAttr(), op.getHandlerOperands(), 0);
      })
      .Case([&](LoopOp op) {
        return through(op.getHandlerAttr(), op.getHandlerOperands(), 2);
      })
      .Default(Receiver());
}

static MemRefUse getDirectUse(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto store = dyn_cast<memref::StoreOp>(user))
    return &use == &store.getMemrefMutable() ? MemRefUse::Elements
                                             : MemRefUse::Everything;
  if (isa<memref::LoadOp, memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
          memref::ExtractAlignedPointerAsIndexOp, memref::DistinctObjectsOp,
          vector::LoadOp, vector::StoreOp>(user))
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
          if (isa<memref::DistinctObjectsOp>(use.getOwner()))
            aliases.push_back(
                use.getOwner()->getResult(use.getOperandNumber()));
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

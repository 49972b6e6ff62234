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

#include "ParBranches.h"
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

/// The state of one search. A value is *nested* if it is reached in a call that
/// the buffer's function makes, which may be a call of that function itself.
struct BufferUses::Search {
  SetVector<std::pair<Value, /*isNested=*/unsigned>> aliases;
  /// The calls that get an alias, and the results in which callees return one.
  SetVector<std::pair<func::CallOp, /*isNested=*/unsigned>> calls;
  SetVector<std::pair<func::FuncOp, /*index=*/unsigned>> results;
};

void BufferUses::addAliases(OpOperand &use, bool isNested,
                            Search &search) const {
  auto add = [&](Value alias) { search.aliases.insert({alias, isNested}); };
  Operation *user = use.getOwner();
  unsigned index = use.getOperandNumber();
  func::FuncOp callee = getCallee(user);
  if (auto flow = regionFlow.find(&use); flow != regionFlow.end()) {
    llvm::for_each(flow->second, add);
  } else if (OpResult result = getParResult(use)) {
    add(result);
  } else if (auto branch = dyn_cast<BranchOpInterface>(user)) {
    if (auto argument = branch.getSuccessorBlockArgument(index))
      add(*argument);
  } else if (callee && !callee.isExternal()) {
    search.aliases.insert({callee.getArgument(index), true});
    search.calls.insert({cast<func::CallOp>(user), isNested});
    for (auto [function, result] : search.results)
      if (function == callee)
        add(user->getResult(result));
  } else if (auto exit = dyn_cast<func::ReturnOp>(user)) {
    if (!isNested || returnsTemporary(exit.getParentOp(), index))
      return;
    search.results.insert({exit.getParentOp(), index});
    for (auto [call, isCallNested] : search.calls)
      if (getCallee(call) == exit.getParentOp())
        search.aliases.insert({call.getResult(index), isCallNested});
  } else {
    for (Value result : user->getResults())
      if (isa<BaseMemRefType>(result.getType()) &&
          !hasEffect<MemoryEffects::Allocate>(user, result))
        add(result);
  }
}

static bool escapes(OpOperand &use, bool isNested) {
  Operation *user = use.getOwner();
  if (auto exit = dyn_cast<func::ReturnOp>(user))
    return !isNested &&
           !returnsTemporary(exit.getParentOp(), use.getOperandNumber());
  if (auto store = dyn_cast<memref::StoreOp>(user))
    return &use == &store.getValueMutable();
  if (isa<memref::DeallocOp, memref::ExtractAlignedPointerAsIndexOp,
          memref::ReallocOp, UnrealizedConversionCastOp>(user))
    return true;
  return !isa<CallOpInterface, MemoryEffectOpInterface, RegionBranchOpInterface,
              memref::GenericAtomicRMWOp, memref::PrefetchOp>(user);
}

std::optional<SmallVector<OpOperand *>> BufferUses::find(Value buffer) const {
  if (!buffer.getParentRegion()->getParentOfType<func::FuncOp>())
    return std::nullopt;
  SmallVector<OpOperand *> uses;
  Search search;
  search.aliases.insert({buffer, false});
  for (unsigned next = 0; next < search.aliases.size(); ++next) {
    auto [alias, isNested] = search.aliases[next];
    for (OpOperand &use : alias.getUses()) {
      if (escapes(use, isNested))
        return std::nullopt;
      if (!isNested)
        uses.push_back(&use);
      addAliases(use, isNested, search);
    }
  }
  return uses;
}

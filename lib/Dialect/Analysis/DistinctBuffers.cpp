//===- DistinctBuffers.cpp - Unrelated memrefs ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/DistinctBuffers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tpal;

/// Bounds the search, which branches at every function with several callers.
static constexpr unsigned kMaxCallDepth = 3;

/// The facts grow with the square of this.
static constexpr unsigned kMaxDistinctCaptures = 12;

/// Returns the memref of which `value` is a view.
static Value getBase(Value value) {
  while (auto view = value.getDefiningOp<ViewLikeOpInterface>())
    value = view.getViewSource();
  return value;
}

static BlockArgument asParameter(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock() &&
                 isa<func::FuncOp>(argument.getOwner()->getParentOp())
             ? argument
             : nullptr;
}

static bool existsOnEntry(Value base) {
  return asParameter(base) || base.getDefiningOp<memref::GetGlobalOp>();
}

/// Whether the op that defines `base` allocates it.
bool DistinctBuffers::isFresh(Value base, unsigned depth) {
  if (isa_and_present<memref::AllocOp, memref::AllocaOp>(base.getDefiningOp()))
    return true;
  auto call = base.getDefiningOp<func::CallOp>();
  if (!call || depth == 0)
    return false;
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  unsigned result = cast<OpResult>(base).getResultNumber();
  return !callee.isExternal() &&
         llvm::all_of(
             callee.getOps<func::ReturnOp>(), [&](func::ReturnOp exit) {
               return isFresh(getBase(exit.getOperand(result)), depth - 1);
             });
}

bool DistinctBuffers::areDistinctInAllCalls(BlockArgument lhs,
                                            BlockArgument rhs, unsigned depth) {
  auto function = cast<func::FuncOp>(lhs.getOwner()->getParentOp());
  if (depth == 0 || function.getNoInline() ||
      (function.isPublic() && !isWholeProgram))
    return false;
  ArrayRef<Operation *> calls = users.getUsers(function);
  return !calls.empty() && llvm::all_of(calls, [&](Operation *call) {
    return isa<func::CallOp>(call) &&
           areDistinct(call->getOperand(lhs.getArgNumber()),
                       call->getOperand(rhs.getArgNumber()), depth - 1);
  });
}

bool DistinctBuffers::areDistinct(Value lhs, Value rhs, unsigned depth) {
  lhs = getBase(lhs);
  rhs = getBase(rhs);
  // Two results of one call may be the same new buffer.
  if (lhs == rhs ||
      (lhs.getDefiningOp() && lhs.getDefiningOp() == rhs.getDefiningOp()))
    return false;
  if (asParameter(lhs) && asParameter(rhs))
    return areDistinctInAllCalls(asParameter(lhs), asParameter(rhs), depth);

  if (isFresh(lhs, depth))
    return isFresh(rhs, depth) || existsOnEntry(rhs);
  return existsOnEntry(lhs) && isFresh(rhs, depth);
}

SmallVector<Value> DistinctBuffers::findDistinctCaptures(Region &region) {
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(region, captures);
  auto memrefs = llvm::filter_to_vector(
      captures, [](Value value) { return isa<MemRefType>(value.getType()); });
  // Those that are surely distinct from each other get the first places.
  SmallVector<Value> distinct;
  for (bool fresh : {true, false})
    for (Value candidate : memrefs)
      if (distinct.size() < kMaxDistinctCaptures &&
          (fresh ? isFresh(getBase(candidate), kMaxCallDepth)
                 : existsOnEntry(getBase(candidate))) &&
          llvm::all_of(distinct, [&](Value other) {
            return areDistinct(candidate, other, kMaxCallDepth);
          }))
        distinct.push_back(candidate);
  return distinct;
}

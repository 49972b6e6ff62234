//===- DistinctBuffers.cpp - Unrelated memrefs ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/DistinctBuffers.h"

#include "TPAL/Analysis/BufferFlow.h"
#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tpal;

/// Bounds the search, which branches at every function with several callers.
static constexpr unsigned kMaxCallDepth = 3;

/// Bounds the search through branches and loops.
static constexpr unsigned kMaxChoices = 16;

/// The facts grow with the square of this.
static constexpr unsigned kMaxDistinctCaptures = 12;

/// Returns the memref of which `value` is a view.
static Value getBase(Value value) {
  value = getViewedBuffer(value);
  if (auto promise = value.getDefiningOp<memref::DistinctObjectsOp>())
    return getBase(promise.getOperand(cast<OpResult>(value).getResultNumber()));
  return value;
}

static BlockArgument asParameter(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock() &&
                 isa<func::FuncOp>(argument.getOwner()->getParentOp())
             ? argument
             : nullptr;
}

/// Whether the function of two parameters begins by saying they are distinct.
static bool arePromisedDistinct(BlockArgument lhs, BlockArgument rhs) {
  auto promise = dyn_cast<memref::DistinctObjectsOp>(
      *llvm::find_if_not(*lhs.getOwner(), [](Operation &op) {
        return op.hasTrait<OpTrait::ConstantLike>();
      }));
  return promise && llvm::is_contained(promise.getOperands(), lhs) &&
         llvm::is_contained(promise.getOperands(), rhs);
}

static bool existsOnEntry(Value base) {
  return asParameter(base) || base.getDefiningOp<memref::GetGlobalOp>();
}

/// Whether `value` has been defined by the time that `later` is.
static bool predates(Value value, Value later) {
  Operation *op = later.getDefiningOp();
  op = op ? value.getParentBlock()->findAncestorOpInBlock(*op) : nullptr;
  return op &&
         (!value.getDefiningOp() || value.getDefiningOp()->isBeforeInBlock(op));
}

/// Returns the bases that a branch, a loop or a select chooses among, if `base`
/// is the result of one and they are few. Else returns nothing.
static SmallVector<Value> getChoices(Value base) {
  Operation *chooser = base.getDefiningOp();
  SetVector<Value> reached;
  if (chooser)
    reached.insert(base);
  SmallVector<Value> choices;
  for (unsigned next = 0; next < reached.size(); ++next) {
    Value value = reached[next];
    SmallVector<Value> sources;
    // A loop around `chooser` may pass on what was made later.
    if (value == base ||
        chooser->isAncestor(value.getParentRegion()->getParentOp()))
      sources = getForwardedValues(value);
    if (next > kMaxChoices || (value == base && sources.empty()))
      return {};
    if (sources.empty())
      choices.push_back(value);
    reached.insert_range(llvm::map_range(sources, getBase));
  }
  return choices;
}

/// Whether the op that defines `base` allocates it.
bool DistinctBuffers::isFresh(Value base, unsigned depth) {
  if (isa_and_present<ContainerOp, memref::AllocOp, memref::AllocaOp>(
          base.getDefiningOp()))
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
    return arePromisedDistinct(asParameter(lhs), asParameter(rhs)) ||
           areDistinctInAllCalls(asParameter(lhs), asParameter(rhs), depth);

  auto isNewer = [&](Value base, Value other) {
    return isFresh(base, depth) &&
           (isFresh(other, depth) || existsOnEntry(other) ||
            predates(other, base));
  };
  auto isDistinctInAllChoices = [&](Value base, Value other) {
    SmallVector<Value> choices = getChoices(base);
    return !choices.empty() && llvm::all_of(choices, [&](Value choice) {
      return areDistinct(choice, other, depth - 1);
    });
  };
  return isNewer(lhs, rhs) || isNewer(rhs, lhs) ||
         (depth != 0 && (isDistinctInAllChoices(lhs, rhs) ||
                         isDistinctInAllChoices(rhs, lhs)));
}

bool DistinctBuffers::areDistinct(Value lhs, Value rhs) {
  return areDistinct(lhs, rhs, kMaxCallDepth);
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
            return areDistinct(candidate, other);
          }))
        distinct.push_back(candidate);
  return distinct;
}

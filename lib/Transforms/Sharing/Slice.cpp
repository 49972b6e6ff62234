//===- Slice.cpp - What the first pass of a scan runs ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Slice.h"

#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::tpal;

/// About what it takes to record a call in a log, and to run it from there.
constexpr uint64_t kLogEffort = 64;

/// Whether `op` itself only reads memory from outside `loop`.
static bool canRunAhead(Operation *op, Operation *loop,
                        const Footprint &footprint) {
  if (op->getNumRegions() != 0)
    return isa<memref::AllocaScopeOp, ParOp, scf::ForOp, scf::IfOp,
               scf::IndexSwitchOp, scf::ParallelOp, scf::ReduceOp,
               scf::WhileOp>(op);
  if (isMemoryEffectFree(op) || isa<cf::AssertOp, CheckOp>(op))
    return true;
  auto isShared = [&](Value operand) {
    return !isa<BaseMemRefType>(operand.getType()) ||
           !loop->isAncestor(
               getViewedBuffer(operand).getParentRegion()->getParentOp());
  };
  return (isa<func::CallOp>(op) || hasSingleEffect<MemoryEffects::Read>(op)) &&
         llvm::all_of(op->getOperands(), isShared) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>) &&
         llvm::all_of(footprint.getAccesses(), [&](const Access &access) {
           return access.getSite() != op ||
                  (access.kind == Access::Read && access.root);
         });
}

bool Slice::add(Operation *root, const Footprint &footprint) {
  SmallVector<Operation *> pending{root};
  auto addWhole = [&](Operation *op) {
    pending.push_back(op);
    if (op->getNumRegions() == 0 || !whole.insert(op).second)
      return;
    for (Region &region : op->getRegions())
      pending.push_back(region.front().getTerminator());
  };
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    if (op == loop || !needed.insert(op).second)
      continue;
    pending.push_back(op->getParentOp());
    if (!updates.contains(op) && !canRunAhead(op, loop, footprint))
      return false;
    if (isa<scf::ReduceOp, scf::WhileOp>(op))
      addWhole(op);
    for (Value operand : op->getOperands()) {
      Operation *source = operand.getDefiningOp();
      Operation *owner =
          source ? source : operand.getParentBlock()->getParentOp();
      if (!loop->isProperAncestor(owner))
        continue;
      if (updates.contains(owner))
        return false;
      if (source || cast<BlockArgument>(operand).getArgNumber() >=
                        getLoopRanges(owner).size())
        addWhole(owner);
    }
  }
  return true;
}

/// Whether one iteration of `loop` may run `first` and then `second`.
static bool mayPrecede(const Access &first, const Access &second,
                       Operation *loop) {
  if (&first < &second)
    return true;
  for (Operation *parent = first.getSite()->getParentOp(); parent != loop;
       parent = parent->getParentOp())
    if (isa<LoopLikeOpInterface>(parent) &&
        parent->isAncestor(second.getSite()))
      return true;
  return false;
}

std::optional<Slice> Slice::find(const Footprint &footprint,
                                 ArrayRef<Operation *> updates,
                                 Dependences &dependences,
                                 Assumptions &assumptions) {
  Operation *loop = footprint.getScope();
  Slice slice(loop, updates);
  for (Operation *update : updates)
    if (!slice.add(update, footprint))
      return std::nullopt;

  // Any check that comes earlier may be what keeps a load in bounds.
  SmallVector<Operation *> checks;
  size_t numEarlier = 0;
  loop->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isForPromotion(op) || isa<ScanOp, UpdateOp>(op))
      return WalkResult::skip();
    if (isa<cf::AssertOp, CheckOp>(op))
      checks.push_back(op);
    else if (slice.needed.contains(op) && op->getNumRegions() == 0 &&
             !isPure(op))
      numEarlier = checks.size();
    return WalkResult::advance();
  });
  for (Operation *update : updates)
    if (update->getNumOperands() > 2)
      numEarlier = checks.size();
  for (Operation *check : ArrayRef(checks).take_front(numEarlier))
    if (Slice larger = slice; larger.add(check, footprint))
      slice = larger;

  for (const Access &read : footprint.getAccesses()) {
    if (read.kind != Access::Read || !slice.needed.contains(read.getSite()))
      continue;
    for (const Access &write : footprint.getAccesses())
      if (write.kind != Access::Read && !slice.updates.contains(write.op) &&
          mayPrecede(write, read, loop) &&
          !dependences.separateArrays(write.root, read.root, assumptions))
        return std::nullopt;
  }
  return slice;
}

bool Slice::isCheap() const {
  uint64_t effort = 0;
  for (Operation *op : needed) {
    bool isLoop = isa<LoopLikeOpInterface>(op);
    if (isa<CallOpInterface>(op) ||
        (isLoop && llvm::none_of(updates, [&](Operation *each) {
           return op->isAncestor(each);
         })))
      return false;
    effort += getOwnCost(op);
  }
  return effort <= kLogEffort;
}

void Slice::prune(const IRMapping &mapping) const {
  SmallVector<Operation *> others;
  loop->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (updates.contains(op))
      return WalkResult::skip();
    if (needed.contains(op))
      return WalkResult::advance();
    if (!op->hasTrait<OpTrait::IsTerminator>())
      others.push_back(mapping.lookup(op));
    return WalkResult::skip();
  });
  for (Operation *op : others) {
    IRRewriter rewriter(op);
    rewriter.replaceOp(
        op, llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
          return ub::PoisonOp::create(rewriter, op->getLoc(), type).getResult();
        }));
  }
}

//===- PoolScopes.cpp - Where the pool is cut back ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A value that a block defines can be used after the block only if its
// terminator passes it on. So whatever the block has added to the pool is dead
// at its end, unless it is one of those:
//
//   %mark = tpal.pool_mark
//   scf.for ... {
//     tpal.pool_add %new
//     tpal.pool_release %mark keep(%new)
//     scf.yield %new
//   }
//
//===----------------------------------------------------------------------===//

#include "PoolScopes.h"

#include "BufferUses.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tpal;

namespace {
/// What a run of some code may add to the pool.
enum class Additions {
  None,
  /// Buffers that replace others, which may be repeated without a release.
  Grown,
  New
};

class ScopePlacer {
public:
  ScopePlacer(ModuleOp module, const BufferFlow &flow);
  void placeIn(FunctionOpInterface function);

private:
  Additions visit(Region &region);
  Additions visit(Operation *op);

  const BufferFlow &flow;
  /// What each function adds, itself or through the results of its calls.
  DenseMap<Operation *, Additions> added;
};
} // namespace

static bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

static Additions getAdditions(PoolAddOp add) {
  return add.getGrown() ? Additions::Grown : Additions::New;
}

/// Whether a result may still be in the pool when `op` returns.
static bool returnsFromPool(Operation *op) {
  auto function = dyn_cast<func::FuncOp>(op);
  return function &&
         llvm::any_of(llvm::seq(function.getNumResults()), [&](unsigned index) {
           return isa<BaseMemRefType>(function.getResultTypes()[index]) &&
                  !returnsTemporary(function, index);
         });
}

Value tpal::getOrCreateMark(Block &block) {
  if (auto mark = dyn_cast<PoolMarkOp>(block.front()))
    return mark;
  auto builder = OpBuilder::atBlockBegin(&block);
  return PoolMarkOp::create(builder, block.getParentOp()->getLoc());
}

static void releaseBefore(Operation *terminator, Value mark) {
  OpBuilder builder(terminator);
  PoolReleaseOp::create(
      builder, terminator->getLoc(), mark,
      llvm::filter_to_vector(terminator->getOperands(), isBuffer));
}

static void releaseAtExits(Region &region) {
  Value mark = getOrCreateMark(region.front());
  for (Block &block : region)
    if (block.hasNoSuccessors())
      releaseBefore(&block.back(), mark);
}

/// A branch may run on another thread, and so with another pool. It takes what
/// it yields out of that, and says so in further results.
static void handOverResults(ParOp par, ArrayRef<unsigned> branches) {
  IRRewriter rewriter(par);
  Location loc = par.getLoc();
  SmallVector<Type> types;
  SmallVector<unsigned> oldResults;
  SmallVector<std::pair</*buffer=*/unsigned, /*taken=*/unsigned>> handed;
  for (unsigned branch : llvm::seq(par.getNumRegions())) {
    YieldOp yield = par.getYield(branch);
    unsigned first = types.size(), count = yield.getNumOperands();
    llvm::append_range(oldResults, llvm::seq(first, first + count));
    if (llvm::is_contained(branches, branch)) {
      Value mark = getOrCreateMark(*yield->getBlock());
      rewriter.setInsertionPoint(yield);
      for (unsigned index : llvm::seq(count)) {
        if (!isBuffer(yield.getOperand(index)))
          continue;
        handed.emplace_back(first + index, first + yield.getNumOperands());
        Value taken =
            PoolTakeOp::create(rewriter, loc, mark, yield.getOperand(index));
        yield->insertOperands(yield.getNumOperands(), taken);
      }
      PoolReleaseOp::create(rewriter, loc, mark, ValueRange());
    }
    llvm::append_range(types, yield.getOperandTypes());
  }
  if (handed.empty())
    return;

  rewriter.setInsertionPoint(par);
  auto wider = ParOp::create(rewriter, loc, types, par.getNumRegions());
  for (auto [from, to] :
       llvm::zip_equal(par.getBranches(), wider.getBranches()))
    to.takeBody(from);
  for (auto [buffer, taken] : handed) {
    auto branch = scf::IfOp::create(rewriter, loc, wider.getResult(taken));
    OpBuilder body = branch.getThenBodyBuilder();
    PoolAddOp::create(body, loc, wider.getResult(buffer));
  }
  rewriter.replaceOp(par, llvm::map_to_vector(oldResults, [&](unsigned index) {
                       return Value(wider.getResult(index));
                     }));
}

ScopePlacer::ScopePlacer(ModuleOp module, const BufferFlow &flow) : flow(flow) {
  SmallVector<Operation *> changed;
  auto raise = [&](Operation *op, Additions additions) {
    Operation *function = op->getParentOfType<FunctionOpInterface>();
    if (function && added[function] < additions) {
      added[function] = additions;
      changed.push_back(function);
    }
  };
  module.walk([&](PoolAddOp add) { raise(add, getAdditions(add)); });
  while (!changed.empty())
    if (Operation *function = changed.pop_back_val(); returnsFromPool(function))
      for (func::CallOp call : flow.getCalls(cast<func::FuncOp>(function)))
        raise(call, added.lookup(function));
}

Additions ScopePlacer::visit(Region &region) {
  Additions most = Additions::None;
  for (Operation &op : llvm::make_early_inc_range(region.getOps()))
    most = std::max(most, visit(&op));
  return most;
}

Additions ScopePlacer::visit(Operation *op) {
  if (auto add = dyn_cast<PoolAddOp>(op))
    return getAdditions(add);
  if (func::FuncOp callee = flow.getCallee(op))
    return returnsFromPool(callee) ? added.lookup(callee) : Additions::None;

  Additions most = Additions::None;
  SmallVector<unsigned> adding;
  for (Region &region : op->getRegions()) {
    if (Additions own = visit(region); own != Additions::None) {
      most = std::max(most, own);
      adding.push_back(region.getRegionNumber());
    }
  }
  if (adding.empty() || isa<memref::AllocaScopeOp, scf::ExecuteRegionOp,
                            scf::IfOp, scf::IndexSwitchOp>(op))
    return most;

  // A loop that hands no buffer on may yet become parallel.
  bool isSelfContained = isa<scf::ForOp>(op) && most == Additions::New &&
                         llvm::none_of(op->getResults(), isBuffer);
  if (isa<scf::ForOp, scf::WhileOp>(op) && !isSelfContained) {
    // With one mark for all iterations, each frees what the last one yielded.
    OpBuilder builder(op);
    if (most == Additions::New)
      releaseBefore(op->getRegions().back().front().getTerminator(),
                    PoolMarkOp::create(builder, op->getLoc()));
    return most;
  }
  if (auto par = dyn_cast<ParOp>(op)) {
    handOverResults(par, adding);
    return most;
  }
  // Any other region may run as a task, and no pooled buffer leaves it.
  for (unsigned number : adding)
    releaseAtExits(op->getRegion(number));
  return Additions::None;
}

void ScopePlacer::placeIn(FunctionOpInterface function) {
  if (added.lookup(function) == Additions::None)
    return;
  Additions left = visit(function.getFunctionBody());
  // The helpers that insert into a sparse tensor are hot, and need no scope.
  if (left == Additions::New ||
      (left == Additions::Grown &&
       (function.isPublic() || !returnsFromPool(function))))
    releaseAtExits(function.getFunctionBody());
}

void tpal::placePoolScopes(ModuleOp module, const BufferFlow &flow) {
  ScopePlacer placer(module, flow);
  for (auto function : module.getOps<FunctionOpInterface>())
    placer.placeIn(function);
}

//===- Elide.cpp - The serial elision -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Without beats no handler runs, so a record that only handlers fork into stays
// empty, and its join returns its operands. A fork that is written outside any
// handler becomes a call, whose result waits in a stack slot for the join.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_ELIDEPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

namespace {
/// The combined results of the tasks that have run, in stack slots.
class PendingResults {
public:
  PendingResults(OpBuilder &builder, JrallocOp allocation)
      : builder(builder), allocation(allocation), loc(allocation.getLoc()) {
    for (Type type : allocation.getType().getPartials())
      slots.push_back(createSlot(type));
    hasAny = createSlot(builder.getI1Type());
    storeFlag(false);
  }

  /// Builds own (+) pending, or without a combiner just the pending results, or
  /// if there are none the own. Those are built only then, unless `needsOwn`.
  SmallVector<Value>
  createJoin(function_ref<SmallVector<Value>(OpBuilder &)> createOwn,
             bool needsOwn) {
    SmallVector<Value> own;
    if (needsOwn)
      own = createOwn(builder);
    auto some = [&](OpBuilder &nested, Location) {
      SmallVector<Value> values;
      for (Value slot : slots)
        values.push_back(memref::LoadOp::create(nested, loc, slot));
      if (allocation.getCombiner()) {
        values.insert(values.begin(), own.begin(), own.end());
        llvm::append_range(values, allocation.getCombinerOperands());
        values = func::CallOp::create(nested, loc, allocation.getCombinerAttr(),
                                      ValueRange(own).getTypes(), values)
                     .getResults();
      }
      scf::YieldOp::create(nested, loc, values);
    };
    auto none = [&](OpBuilder &nested, Location) {
      scf::YieldOp::create(nested, loc, needsOwn ? own : createOwn(nested));
    };
    Value condition = memref::LoadOp::create(builder, loc, hasAny);
    return scf::IfOp::create(builder, loc, condition, some, none).getResults();
  }

  /// A newer task's results come before those that are pending.
  void prepend(ValueRange values) {
    SmallVector<Value> merged =
        createJoin([&](OpBuilder &) { return SmallVector<Value>(values); },
                   /*needsOwn=*/true);
    for (auto [value, slot] : llvm::zip_equal(merged, slots))
      memref::StoreOp::create(builder, loc, value, slot);
    storeFlag(true);
  }

private:
  Value createSlot(Type type) {
    return memref::AllocaOp::create(builder, loc, MemRefType::get({}, type));
  }
  void storeFlag(bool value) {
    Value flag = arith::ConstantIntOp::create(builder, loc, value, /*width=*/1);
    memref::StoreOp::create(builder, loc, flag, hasAny);
  }

  OpBuilder &builder;
  JrallocOp allocation;
  Location loc;
  SmallVector<Value> slots;
  Value hasAny;
};
} // namespace

/// Once the loops are gone, a record's users are its forks and its join.
static LogicalResult elideRecord(JrallocOp allocation) {
  IRRewriter rewriter(allocation);
  ArrayRef<Type> partials = allocation.getType().getPartials();
  std::optional<PendingResults> pending;
  if (!allocation->hasOneUse()) {
    if (!llvm::all_of(partials, MemRefType::isValidElementType))
      return allocation.emitOpError(
          "cannot be elided: its partial results do not fit in a memref");
    pending.emplace(rewriter, allocation);
  }

  for (Operation *user : llvm::make_early_inc_range(allocation->getUsers())) {
    rewriter.setInsertionPoint(user);
    if (auto join = dyn_cast<JoinOp>(user)) {
      auto createOwn = [&](OpBuilder &builder) -> SmallVector<Value> {
        if (join.hasElse())
          return inlineBody(builder, *join.getBody());
        return join.getPartials();
      };
      rewriter.replaceOp(
          join, pending ? pending->createJoin(createOwn, !join.hasElse())
                        : createOwn(rewriter));
    } else if (auto fork = dyn_cast<ForkOp>(user); fork && pending) {
      auto call =
          func::CallOp::create(rewriter, fork.getLoc(), fork.getCalleeAttr(),
                               partials, fork.getCalleeOperands());
      pending->prepend(call.getResults());
      rewriter.eraseOp(fork);
    }
  }
  rewriter.eraseOp(allocation);
  return success();
}

namespace {
struct ElidePass : tpal::impl::ElidePassBase<ElidePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (auto function :
         llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (takesJoinRecord(function))
        function.erase();

    module.walk(expandAppend);

    SmallVector<JrallocOp> allocations;
    module.walk([&](Operation *op) {
      if (isa<DeferOp, PrpptOp, WantedOp>(op))
        op->erase();
      else if (isa<IsLogOp, StolenOp, ThievesOp, WorkerOp>(op))
        replaceWithZero(op);
      else if (isForPromotion(op))
        dropPromotionOp(op);
      else if (isa<ScanOp, UpdateOp>(op))
        expandUpdate(op);
      else if (auto target = dyn_cast<JtpptOp>(op))
        inlineCombiner(target);
      else if (auto par = dyn_cast<ParOp>(op))
        serializePar(par);
      else if (isa<MarkOp>(op))
        replaceWithRegions(op);
      else if (auto loop = dyn_cast<LoopOp>(op))
        expandLoop(loop, [&](OpBuilder &) { return loop.getEnd(); });
      else if (auto allocation = dyn_cast<JrallocOp>(op))
        allocations.push_back(allocation);
    });
    for (JrallocOp allocation : allocations)
      if (failed(elideRecord(allocation)))
        return signalPassFailure();
  }
};
} // namespace

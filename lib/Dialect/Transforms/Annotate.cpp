//===- Annotate.cpp - Marking latent parallelism --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   scf.parallel (%i) ... {            scf.parallel (%i) ... {
//     scf.while ... { ... }              tpal.prppt
//     scf.reduce(%x) {                   scf.while ... { tpal.prppt ... }
//       %s = arith.addf %a, %b    =>     scf.reduce(%x) {
//       scf.reduce.return %s               %s = tpal.jtppt assoc_comm %a, %b {
//     }                                      arith.addf ...
//   }                                      } ...
//
//===----------------------------------------------------------------------===//

#include "FixedOrder.h"
#include "TPAL/Dialect/Analysis/Marks.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SCCIterator.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_ANNOTATEPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Returns the body of the function that `op` calls; null if it is not here.
static Region *getCalleeBody(Operation *op, SymbolTableCollection &symbols) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call ? call.resolveCallableInTable(&symbols) : nullptr);
  return callee && !callee.isExternal() ? &callee.getFunctionBody() : nullptr;
}

/// Visits the ops in `roots` and in all that they call, directly.
static void walkReachable(ArrayRef<Region *> roots,
                          SymbolTableCollection &symbols,
                          function_ref<void(Operation *)> visit) {
  SetVector<Region *> regions(llvm::from_range, roots);
  for (unsigned next = 0; next < regions.size(); ++next) {
    regions[next]->walk([&](Operation *op) {
      if (Region *body = getCalleeBody(op, symbols))
        regions.insert(body);
      visit(op);
    });
  }
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// Rewrites a region that computes `lhs (+) f(rhs)` to plain `lhs (+) rhs`, and
/// moves `f` into the loop's body. Returns false if it is not of that kind.
static bool extractOperator(Region &reduction, OpOperand &contribution) {
  Block &block = reduction.front();
  Operation *terminator = block.getTerminator();
  Value rhs = block.getArgument(1);
  std::optional<Accumulation> accumulation =
      Accumulation::match(block.getArgument(0), terminator->getOpOperand(0));
  if (!accumulation)
    return false;
  if (Accumulation::matchCombiner(block))
    return true;

  accumulation->isolateContribution();
  rhs.replaceAllUsesWith(contribution.get());
  Operation *reduce = contribution.getOwner();
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator()))
    op.moveBefore(reduce);
  contribution.set(terminator->getOperand(0));

  OpBuilder builder(terminator);
  terminator->setOperand(
      0, accumulation->createCombination(builder, terminator->getLoc(),
                                         block.getArgument(0), rhs));
  return true;
}

/// Gives `reduction` its own copies of the pure body ops that it uses, which
/// CSE may have taken from it. Stops at a value that cannot be recomputed.
static void recomputeCapturedValues(Region &reduction) {
  while (Value captured = findCapturedBodyValue(reduction)) {
    Operation *op = captured.getDefiningOp();
    if (!op || op->getNumRegions() != 0 || !isMemoryEffectFree(op))
      return;
    Block *combiner = getJoinTarget(reduction)
                          ? getJoinTarget(reduction).getBody()
                          : &reduction.front();
    Operation *copy = OpBuilder::atBlockBegin(combiner).clone(*op);
    for (auto [original, own] :
         llvm::zip_equal(op->getResults(), copy->getResults()))
      replaceAllUsesInRegionWith(original, own, reduction);
  }
}

static void wrapInJoinTarget(Region &reduction, JoinPolicy policy) {
  Block *combiner = &reduction.front();
  Operation *terminator = combiner->getTerminator();
  Location loc = terminator->getLoc();
  IRRewriter rewriter(terminator);
  rewriter.replaceOpWithNewOp<YieldOp>(terminator, terminator->getOperands());

  Block *wrapper = rewriter.createBlock(
      &reduction, reduction.end(), combiner->getArgumentTypes(), {loc, loc});
  auto target = JtpptOp::create(rewriter, loc, policy, wrapper->getArgument(0),
                                wrapper->getArgument(1));
  scf::ReduceReturnOp::create(rewriter, loc, target);
  rewriter.moveBlockBefore(combiner, &target.getCombiner(),
                           target.getCombiner().end());
}

/// Fails, with a remark, if the loop has to stay serial.
static LogicalResult annotateReductions(scf::ParallelOp loop,
                                        SymbolTableCollection &symbols) {
  if (!canLeaveTask(loop.getResultTypes())) {
    emitRemark(loop.getLoc(),
               "loop stays serial: it reduces an unranked memref");
    return failure();
  }
  scf::ReduceOp reduce = getReduceOp(loop);
  SmallVector<JoinPolicy> policies;
  for (auto [reduction, contribution] :
       llvm::zip_equal(reduce.getReductions(), reduce->getOpOperands())) {
    policies.push_back(extractOperator(reduction, contribution)
                           ? JoinPolicy::AssocComm
                           : JoinPolicy::Assoc);
    recomputeCapturedValues(reduction);
    if (Value captured = findCapturedBodyValue(reduction)) {
      InFlightDiagnostic remark = emitRemark(
          loop.getLoc(), "loop stays serial: its combiner uses a "
                         "value of the iteration, which a join lacks");
      remark.attachNote(captured.getLoc()) << "the value is defined here";
      return failure();
    }
  }

  for (auto [reduction, policy] :
       llvm::zip_equal(reduce.getReductions(), policies)) {
    if (!getJoinTarget(reduction))
      wrapInJoinTarget(reduction, policy);
    walkReachable(&reduction, symbols, dropOverflowFlags);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Points
//===----------------------------------------------------------------------===//

/// Puts a point before `op`, unless there is one. Returns whether it did.
static bool addPointBefore(Operation *op, Location loc) {
  if (isa_and_present<PrpptOp>(op->getPrevNode()))
    return false;
  OpBuilder builder(op);
  PrpptOp::create(builder, loc);
  return true;
}

static bool addPointTo(Operation *loop) {
  // Behind its test, a while loop that ends at once pays nothing for its point.
  Block *body = &loop->getRegions().back().front();
  return !hasOwnPoint(loop) && addPointBefore(&body->front(), loop->getLoc());
}

/// Adds the points that keep `op` from running long without a beat.
static unsigned addSerialPoints(Operation *op, SymbolTableCollection &symbols) {
  unsigned added = 0;
  if (isa<scf::ForOp, scf::WhileOp>(op))
    added += !op->hasAttr(kBriefAttrName) && addPointTo(op);
  else if (isa<CallOpInterface>(op) && !getCalleeBody(op, symbols))
    added += addPointBefore(op, op->getLoc());
  else if (op->getNumSuccessors() != 0 && op->getBlock()->isEntryBlock())
    for (Operation *branch : findBackwardBranches(*op->getParentRegion()))
      added += addPointBefore(branch, branch->getLoc());
  return added;
}

/// Adds a point before each recursive call that no parallel op polls for.
static unsigned addRecursionPoints(ModuleOp module,
                                   SymbolTableCollection &symbols) {
  unsigned added = 0;
  const CallGraph calls(module);
  for (auto cycle = llvm::scc_begin(&calls); !cycle.isAtEnd(); ++cycle) {
    SetVector<Region *> bodies;
    for (const CallGraphNode *node : *cycle)
      if (!node->isExternal())
        bodies.insert(node->getCallableRegion());
    for (Region *body : bodies)
      body->walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (bodies.contains(getCalleeBody(op, symbols)))
          added += addPointBefore(op, op->getLoc());
        return isa<scf::ParallelOp, ParOp>(op) ? WalkResult::skip()
                                               : WalkResult::advance();
      });
  }
  return added;
}

namespace {
struct AnnotatePass : tpal::impl::AnnotatePassBase<AnnotatePass> {
  using Base::Base;
  void runOnOperation() override {
    SymbolTableCollection symbols;
    SmallVector<Operation *> constructs;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<scf::ParallelOp, ParOp, LoopOp, MarkOp>(op))
        constructs.push_back(op);
    });

    SmallVector<Region *> bodies;
    SmallVector<scf::ParallelOp> rounding;
    for (Operation *op : constructs) {
      if (auto loop = dyn_cast<scf::ParallelOp>(op)) {
        if (failed(annotateReductions(loop, symbols)))
          continue;
        addPointTo(loop);
        ++numLoops;
        if (llvm::any_of(getReduceOp(loop).getReductions(),
                         [&](Region &each) { return mayRound(each, symbols); }))
          rounding.push_back(loop);
      }
      llvm::append_range(bodies, llvm::make_pointer_range(op->getRegions()));
    }

    // Collected first, since points are inserted around the ops.
    SetVector<Operation *> reachable;
    walkReachable(bodies, symbols,
                  [&](Operation *op) { reachable.insert(op); });
    if (interruptible)
      getOperation().walk([&](Operation *op) {
        // An external call needs a point only for its siblings' sake.
        if (!isa<CallOpInterface>(op))
          reachable.insert(op);
      });
    // A handler takes no beats.
    for (Operation *op : reachable)
      if (!op->getParentOfType<GuardOp>())
        numSerialPoints += addSerialPoints(op, symbols);
    if (interruptible)
      numSerialPoints += addRecursionPoints(getOperation(), symbols);
    std::optional<TargetDescription> target =
        TargetDescription::get(cpu, isStrict, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    for (scf::ParallelOp loop : llvm::reverse(rounding))
      fixOrder(loop, getAnalysis<EffortAnalysis>(), *target);
  }
};
} // namespace

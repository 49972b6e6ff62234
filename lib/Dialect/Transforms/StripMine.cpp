//===- StripMine.cpp - One point per strip --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                                  scf.if (%n <= 1024) {
//   scf.parallel (%i) = 0 to %n {    scf.parallel (%i) = 0 to %n { body }
//     tpal.prppt                   } else {
//     body                    =>     scf.parallel (%s) = 0 to ceil(%n / 1024) {
//   }                                  tpal.prppt
//                                      scf.for %i = <strip %s> { body }
//                                  } }
//
// A strip of a loop with several dimensions is a box: whole rows if they fit,
// else part of one row. Either way its iterations are consecutive in row-major
// order, which ordered reductions need.
//
//===----------------------------------------------------------------------===//

#include "FixedOrder.h"
#include "RaggedLoops.h"
#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/RarePoints.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_STRIPMINEPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Only a nest this shallow gets a copy without points. That bounds the copies
/// of any op, so code grows linearly with depth; a deeper nest is rarely short.
static constexpr unsigned kMaxCopiedDepth = 3;

/// A serial loop has points only so that a beat need not wait for it, and they
/// cost it registers. One that never exceeds this many strips, or short loops,
/// does without.
static constexpr uint64_t kMaxUnpolledStrips = 4;

static unsigned getNestDepth(Operation *op) {
  unsigned depth = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (!isForPromotion(&nested))
        depth = std::max(depth, getNestDepth(&nested));
  return depth + isa<LoopLikeOpInterface>(op);
}

static bool hasNestedPoints(Operation *loop) {
  return loop
      ->walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (isForPromotion(op))
          return WalkResult::skip();
        return isa<PrpptOp>(op) && op->getParentOp() != loop
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

static bool holdsPromotableLoop(Operation *loop) {
  return contains(loop, [](Operation *op) {
    return isa<scf::ParallelOp>(op) && hasOwnPoint(op);
  });
}

//===----------------------------------------------------------------------===//
// Strips
//===----------------------------------------------------------------------===//

namespace {
/// One dimension of a loop, cut into strips.
struct Cut {
  /// Builds the bounds of the strip whose first iteration is number `start`.
  std::pair<Value, Value> createBounds(IndexBuilder &index, Value start) const {
    Value size = index.min(index.sub(trips, start), length);
    LoopRange strip = range;
    strip.lower = index.inductionValue(range, start);
    return {strip.lower, index.inductionValue(strip, size)};
  }

  LoopRange range;
  Value trips, length, numStrips;
};
} // namespace

/// Cuts the loop's dimensions into boxes of at most `room` iterations.
static SmallVector<Cut> createCuts(IndexBuilder &index, Operation *loop,
                                   Value room) {
  SmallVector<LoopRange> ranges = getLoopRanges(loop);
  SmallVector<Cut> cuts(ranges.size());
  Value one = index.constant(1);
  for (size_t dim : llvm::reverse(llvm::seq(ranges.size()))) {
    Value trips = index.tripCount(ranges[dim]);
    Value length = dim == 0 ? room : index.max(index.min(trips, room), one);
    cuts[dim] = {ranges[dim], trips, length, index.ceilDiv(trips, length)};
    room = index.div(room, length);
  }
  return cuts;
}

static Operation *createStrips(RewriterBase &rewriter, scf::ForOp loop,
                               const Cut &cut) {
  Location loc = loop.getLoc();
  IndexBuilder index(rewriter, loc);
  // Counting the strips would take a division.
  auto strips = scf::ForOp::create(
      rewriter, loc, index.constant(0), cut.trips, cut.length,
      loop.getInitArgs(), [](OpBuilder &, Location, Value, ValueRange) {},
      /*unsignedCmp=*/true);
  rewriter.replaceAllOpUsesWith(loop, strips);

  rewriter.setInsertionPointToStart(strips.getBody());
  PrpptOp::create(rewriter, loc);
  auto [lower, upper] = cut.createBounds(index, strips.getInductionVar());
  loop.setLowerBound(lower);
  loop.setUpperBound(upper);
  loop.getInitArgsMutable().assign(strips.getRegionIterArgs());
  loop->moveBefore(scf::YieldOp::create(rewriter, loc, loop.getResults()));
  return strips;
}

static Operation *createStrips(RewriterBase &rewriter, scf::ParallelOp loop,
                               ArrayRef<Cut> cuts) {
  Location loc = loop.getLoc();
  IndexBuilder index(rewriter, loc);
  Value zero = index.constant(0), one = index.constant(1);

  // A dimension that is never cut keeps its constant bounds.
  SmallVector<Value> counts;
  for (const Cut &cut : cuts)
    if (!isOneInteger(cut.numStrips))
      counts.push_back(cut.numStrips);
  auto strips = scf::ParallelOp::create(
      rewriter, loc, SmallVector<Value>(counts.size(), zero), counts,
      SmallVector<Value>(counts.size(), one), loop.getInitVals());
  strips.getBody()->clear();

  rewriter.setInsertionPointToStart(strips.getBody());
  PrpptOp::create(rewriter, loc);
  bool isIndependent = hasIndependentAccesses(loop);
  for (Operation &op : llvm::make_early_inc_range(*loop.getBody())) {
    if (!isForPromotion(&op))
      continue;
    OpBuilder ahead(strips);
    OpOperand &weight = getWeight(&op);
    for (const Cut &cut : cuts)
      weight.set(IndexBuilder(ahead, loc).mul(weight.get(), cut.length));
    op.moveBefore(strips.getBody(), strips.getBody()->end());
  }

  SmallVector<Value> lowers, uppers;
  unsigned dim = 0;
  for (const Cut &cut : cuts) {
    Value number = isOneInteger(cut.numStrips)
                       ? zero
                       : strips.getBody()->getArgument(dim++);
    auto [lower, upper] =
        cut.createBounds(index, index.mul(number, cut.length));
    lowers.push_back(lower);
    uppers.push_back(upper);
  }

  scf::ReduceOp reduce = getReduceOp(loop);
  PartialFold fold(reduce);
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loc, lowers, uppers, SmallVector<Value>(loop.getStep()),
      fold.createStart(rewriter),
      [&](OpBuilder &builder, Location, ValueRange ivs, ValueRange state) {
        rewriter.mergeBlocks(loop.getBody(), builder.getInsertionBlock(), ivs);
        return fold.createStep(builder, state, reduce.getOperands());
      });
  if (isIndependent)
    declareIndependent(nest.loops.back());
  reduce->setOperands(fold.getResults(nest.results));
  reduce->moveBefore(strips.getBody(), strips.getBody()->end());
  rewriter.replaceOp(loop, strips);
  return strips;
}

/// Returns the loop that then holds the points.
static Operation *cutIntoStrips(Operation *loop, Value room) {
  IRRewriter rewriter(loop);
  IndexBuilder index(rewriter, loop->getLoc());
  Block &body = loop->getRegion(0).front();
  for (PrpptOp point : llvm::make_early_inc_range(body.getOps<PrpptOp>()))
    point.erase();
  SmallVector<Cut> cuts =
      createCuts(index, loop, index.max(room, index.constant(1)));
  // An estimate may turn out to be a constant only once it is built.
  if (llvm::all_of(cuts,
                   [](Cut &cut) { return isOneInteger(cut.numStrips); })) {
    erasePoints(loop);
    return loop;
  }
  if (auto parallel = dyn_cast<scf::ParallelOp>(loop))
    return createStrips(rewriter, parallel, cuts);
  return createStrips(rewriter, cast<scf::ForOp>(loop), cuts.front());
}

/// Returns a copy of `loop` without points, which runs instead if `isUsual`.
static Operation *createUsualCopy(Operation *loop, Value isUsual) {
  Operation *copy = OpBuilder(loop).clone(*loop);
  erasePoints(copy);
  chooseBetween(isUsual, copy, loop);
  return copy;
}

/// Runs a copy of `loop` without points if it has at most `room` iterations.
static void createShortPath(IndexBuilder &index, Operation *loop, Value room) {
  SmallVector<LoopRange> ranges = getLoopRanges(loop);
  Value tooMany = index.add(room, index.constant(1));
  // Inline, a tree would take registers from the loop over ragged rows. That
  // is worth it only if short rows are summed in lanes too.
  bool isRagged = isRaggedGather(loop);
  std::optional<FixedOrder> order = FixedOrder::get(loop);
  if (isRagged && order && order->fewest > 2 * order->lanes) {
    tooMany = index.min(tooMany, index.constant(order->fewest));
    order->leafRows = 0;
  }
  Value trips = index.roughTripCount(ranges.front());
  for (const LoopRange &range : llvm::drop_begin(ranges))
    trips = index.mul(index.min(trips, tooMany),
                      index.min(index.roughTripCount(range), tooMany));

  // A long loop amortises a poor layout and spilled registers; a short one
  // cannot.
  Operation *copy = createUsualCopy(loop, index.less(trips, tooMany));
  if (order) {
    order->attachTo(copy);
  } else if (isRagged) {
    auto parallel = dyn_cast<scf::ParallelOp>(copy);
    keepScalar(parallel ? convertToForNest(parallel) : cast<scf::ForOp>(copy));
  }
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

/// Tells the user what became of a loop that they marked parallel.
static void report(Operation *loop, const Twine &outcome) {
  if (isa<scf::ParallelOp>(loop))
    emitRemark(loop->getLoc(), outcome);
}

static bool isAnnotatedLoop(Operation *op) {
  auto parallel = dyn_cast<scf::ParallelOp>(op);
  return !getLoopRanges(op).empty() && hasOwnPoint(op) &&
         (!parallel || canSplitReductions(parallel));
}

/// Returns a constant that the loop's number of iterations cannot exceed.
static uint64_t getMaxIterations(Operation *loop) {
  uint64_t iterations = 1;
  for (const LoopRange &range : getLoopRanges(loop))
    iterations = llvm::SaturatingMultiply(
        iterations, range.getMaxTripCount().value_or(UINT64_MAX));
  return iterations;
}

static bool hasConstantBounds(Operation *loop) {
  return llvm::all_of(getLoopRanges(loop), [](const LoopRange &range) {
    return getConstantIntValue(range.lower) &&
           getConstantIntValue(range.upper) && getConstantIntValue(range.step);
  });
}

namespace {
struct StripMinePass : tpal::impl::StripMinePassBase<StripMinePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(chooseBudgets()))
      return signalPassFailure();
    efforts = &getAnalysis<EffortAnalysis>();
    SymbolTable table(getOperation());
    symbols = &table;
    stripMineWithin(getOperation());
  }

private:
  /// The options override the descriptor.
  LogicalResult chooseBudgets();

  /// Goes outside in, so that estimates and copies are of untouched loops.
  void stripMineWithin(Operation *parent) {
    for (Region &region : parent->getRegions())
      for (Operation &op : llvm::make_early_inc_range(region.getOps()))
        if (Operation *holder = isAnnotatedLoop(&op) ? stripMine(&op) : &op)
          stripMineWithin(holder);
  }

  uint64_t getLengthLimit() const { return maxStrip ? maxStrip : UINT64_MAX; }

  /// Returns how many iterations fit in `budget`; 0 if not even one does. It is
  /// a power of two, so that a vectorised strip has no remainder.
  uint64_t getRoom(uint64_t iterationEffort, uint64_t budget) const {
    return std::min(llvm::bit_floor(budget / iterationEffort),
                    getLengthLimit());
  }

  Value createRoom(IndexBuilder &index, const Effort &iteration,
                   uint64_t budget) const {
    if (iteration.isStatic())
      return index.constant(getRoom(iteration.fixed, budget));
    Value room =
        index.div(index.constant(budget), index.effort(iteration, budget + 1));
    return index.min(room, index.constant(getLengthLimit()));
  }

  /// Returns the loop that then holds the points, if any.
  Operation *stripMine(Operation *loop);

  EffortAnalysis *efforts = nullptr;
  SymbolTable *symbols = nullptr;
  uint64_t stripBudget = 0, serialBudget = 0;
};
} // namespace

LogicalResult StripMinePass::chooseBudgets() {
  stripBudget = kDefaultStripEffort;
  serialBudget = kDefaultSerialEffort;
  if (auto descriptor = DescriptorAttr::lookup(getOperation())) {
    stripBudget = descriptor.getStripEffort();
    serialBudget = descriptor.getSerialEffort();
  }
  if (stripEffort != kEffortFromDescriptor)
    stripBudget = serialBudget = stripEffort;
  if (serialEffort != kEffortFromDescriptor)
    serialBudget = serialEffort;

  Location loc = getOperation().getLoc();
  constexpr uint64_t kMax = DescriptorAttr::kMaxEffort;
  if (stripBudget == 0 || stripBudget > kMax)
    return emitError(loc) << "strip-effort must be from 1 to " << kMax;
  if (serialBudget > kMax)
    return emitError(loc) << "serial-effort must be from 0 to " << kMax;
  return success();
}

Operation *StripMinePass::stripMine(Operation *loop) {
  std::optional<Effort> iteration = efforts->estimateIteration(loop);
  // The limit is on innermost iterations, so it leaves no room for outer ones.
  if (!iteration || (maxStrip && hasNestedPoints(loop)) ||
      getRoom(iteration->fixed, stripBudget) == 0) {
    report(loop, "loop is promotable, with a point in every iteration");
    if (isa<scf::ParallelOp>(loop) && !iteration && !maxStrip &&
        !FixedOrder::get(loop))
      movePointIntoBranch(cast<scf::ParallelOp>(loop));
    return buildPromotableTree(loop, /*room=*/nullptr, *symbols);
  }

  // Around inner loops, short strips would be only a few of those.
  uint64_t patience = kMaxUnpolledStrips * std::max(stripBudget, serialBudget);
  unsigned depth = getNestDepth(loop);
  bool isPatient = isa<scf::ForOp>(loop) && depth > 1;
  uint64_t budget = isPatient ? patience : stripBudget;
  uint64_t length = getRoom(iteration->fixed, budget);
  uint64_t iterations = getMaxIterations(loop);
  uint64_t unpolled = std::max(length, getRoom(iteration->fixed, serialBudget));
  if (isa<scf::ForOp>(loop) && !hasNestedPoints(loop))
    unpolled = std::max(unpolled, getRoom(iteration->fixed, patience));
  if (iteration->isStatic() && iterations <= unpolled) {
    StringRef limit = iterations <= length ? "one strip" : "serial-effort";
    loop->walk<WalkOrder::PreOrder>([&](scf::ParallelOp nested) {
      if (hasOwnPoint(nested))
        report(nested, "loop runs serially: it is never longer than " + limit);
    });
    erasePoints(loop);
    ++numTooSmall;
    return loop;
  }

  report(loop, "loop is promotable, with a point per strip of " +
                   (iteration->isStatic() ? std::to_string(length)
                                          : "a run-time number of") +
                   " iterations");
  ++numStripMined;
  OpBuilder builder(loop);
  IndexBuilder index(builder, loop->getLoc());
  Value room = createRoom(index, *iteration, budget);
  // A tree has a copy without points of its own, a call away.
  bool mayCopy =
      serialBudget && depth <= (FixedOrder::get(loop) ? 1 : kMaxCopiedDepth);
  bool isNeverShort = iteration->isStatic() && hasConstantBounds(loop);
  if (isPatient && !holdsPromotableLoop(loop)) {
    // Strips that are the rare path would spill around each inner loop. So they
    // are the usual one, unless a single iteration is too long.
    if (mayCopy && !iteration->isStatic()) {
      Value fits = index.less(index.constant(0), room);
      cutIntoStrips(createUsualCopy(loop, fits), room);
      return loop;
    }
  } else if (mayCopy && !isNeverShort) {
    createShortPath(index, loop,
                    isPatient || serialBudget == stripBudget
                        ? room
                        : createRoom(index, *iteration, serialBudget));
  }

  if (FixedOrder::get(loop))
    return buildPromotableTree(loop, depth <= kMaxCopiedDepth ? room : nullptr,
                               *symbols);
  return cutIntoStrips(loop, room);
}

//===- Outline.cpp - From annotations to tasks ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %r = scf.parallel (%i) = (0) to (%n) init (%init) { tpal.prppt; body }
//
// becomes `%r = call @serial(%init, %n, ...)`, with
//
//   @serial(%init, %n, ...):
//     return %n == 0 ? %init : @combiner(%init, @parallel(0, %n, ...))
//   @parallel(%begin, %end, ...):
//     %record = tpal.jralloc combiner @combiner()
//     %own = tpal.loop (%i) = %begin to %end handler @handler(%record, ...) {
//       tpal.prppt; body
//     }
//     return tpal.join %record(%own)
//   @handler(%next, %end, %record, ...):
//     %middle = %next + (%end - %next) / 2
//     tpal.fork %record, @parallel(%middle, %end, ...)
//     return %middle
//
// A range is never empty, so a partial result always has a value. All of a
// loop's dimensions share one range, which a handler halves without looking at
// them: the outermost is split first because it varies slowest.
//
// A loop with views forks @task instead, which makes them if it was stolen and
// then calls @parallel on them. They return with its results, to @merger.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/DistinctBuffers.h"
#include "TPAL/Dialect/Transforms/Closure.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_OUTLINEPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

namespace {
/// Builds the four functions of one loop.
class LoopOutliner {
public:
  LoopOutliner(scf::ParallelOp loop, StringRef prefix, SymbolTable &symbols)
      : loop(loop), reduce(getReduceOp(loop)), loc(loop.getLoc()),
        functions(loop, prefix, symbols), rewriter(loop), index(rewriter, loc),
        ranges(getLoopRanges(loop)), resultTypes(loop.getResultTypes()),
        guards(loop.getOps<GuardOp>()), views(loop.getOps<ViewOp>()) {}

  /// `distinct` are captured memrefs of which no two share an allocation.
  void run(ValueRange distinct);

private:
  void buildCombiner();
  void buildParallel(ValueRange extents, ValueRange distinct);
  void buildMerger(JrallocOp allocation);
  Closure buildTask(TypeRange results);
  void buildHandler(LoopOp promotable, Value record);
  Closure buildSerial(Value iterations);

  scf::ParallelOp loop;
  scf::ReduceOp reduce;
  Location loc;
  FunctionFactory functions;
  IRRewriter rewriter;
  IndexBuilder index;
  SmallVector<LoopRange> ranges;
  SmallVector<Type> resultTypes;
  SmallVector<GuardOp> guards;
  SmallVector<ViewOp> views;
  Closure combiner, parallel;
};
} // namespace

void LoopOutliner::buildCombiner() {
  SmallVector<Type> inputs(resultTypes);
  llvm::append_range(inputs, resultTypes);
  func::FuncOp function =
      functions.create(rewriter, "combiner", inputs, resultTypes);
  ValueRange arguments = function.getArguments();
  unsigned count = loop.getNumResults();
  func::ReturnOp::create(rewriter, loc,
                         createCombinations(rewriter, reduce,
                                            arguments.take_front(count),
                                            arguments.take_back(count)));
  combiner = Closure::close(function);
}

void LoopOutliner::buildParallel(ValueRange extents, ValueRange distinct) {
  Type indexType = rewriter.getIndexType();
  func::FuncOp function = functions.create(rewriter, "parallel",
                                           {indexType, indexType}, resultTypes);
  // A task also returns whether it was stolen, and its views.
  SmallVector<Type> partials(resultTypes);
  if (!views.empty())
    partials.push_back(rewriter.getI1Type());
  for (ViewOp view : views)
    partials.push_back(view.getType());
  auto record = JrallocOp::create(
      rewriter, loc, rewriter.getType<JoinRecordType>(partials),
      combiner.function ? SymbolRefAttr::get(combiner.function) : nullptr,
      combiner.captures);
  PartialFold fold(reduce);
  // The handler is filled in once the captures are known.
  auto promotable = LoopOp::create(
      rewriter, loc, function.getArgument(0), function.getArgument(1), extents,
      /*handler=*/nullptr, ValueRange(), fold.createStart(rewriter));
  SmallVector<Value> own(fold.getResults(promotable.getResults()));
  for (Type type : llvm::drop_begin(partials, own.size()))
    own.push_back(ub::PoisonOp::create(rewriter, loc, type));
  auto join = JoinOp::create(rewriter, loc, partials, record, own);
  func::ReturnOp::create(rewriter, loc,
                         join.getResults().take_front(resultTypes.size()));

  rewriter.setInsertionPointToStart(promotable.getBody());
  SmallVector<Value> inductionVars;
  for (auto [range, coordinate] :
       llvm::zip_equal(ranges, promotable.getCoordinates()))
    inductionVars.push_back(index.inductionValue(range, coordinate));
  rewriter.mergeBlocks(loop.getBody(), promotable.getBody(), inductionVars);
  YieldOp::create(rewriter, loc,
                  fold.createStep(rewriter, promotable.getRegionIterArgs(),
                                  reduce.getOperands()));
  rewriter.eraseOp(reduce);

  // These stay until the function is closed over what they use.
  for (GuardOp guard : guards)
    guard->moveBefore(promotable);
  for (ViewOp view : views) {
    view.replaceAllUsesWith(view.getArray());
    view->moveBefore(promotable);
  }

  // Behind a closure, LLVM no longer sees where the memrefs came from.
  if (distinct.size() > 1) {
    rewriter.setInsertionPoint(promotable);
    auto known = memref::DistinctObjectsOp::create(rewriter, loc, distinct);
    for (auto [outer, own] : llvm::zip_equal(distinct, known.getResults()))
      replaceAllUsesInRegionWith(outer, own, promotable.getRegion());
  }

  parallel = Closure::close(function);
  if (!views.empty())
    buildMerger(record);
  buildHandler(promotable, record);
  llvm::for_each(guards, dropPromotionOp);
  llvm::for_each(views, dropPromotionOp);
}

void LoopOutliner::buildMerger(JrallocOp allocation) {
  ArrayRef<Type> partials = allocation.getType().getPartials();
  SmallVector<Type> inputs(partials);
  llvm::append_range(inputs, partials);
  func::FuncOp function =
      functions.create(rewriter, "merger", inputs, partials);
  SmallVector<Value> own(function.getArguments().take_front(partials.size()));
  ValueRange child = function.getArguments().take_back(partials.size());
  unsigned count = resultTypes.size();
  if (count != 0) {
    SmallVector<Value> operands =
        concat(ArrayRef(own).take_front(count), child.take_front(count));
    llvm::append_range(operands, allocation.getCombinerOperands());
    llvm::copy(func::CallOp::create(rewriter, loc, combiner.function, operands)
                   .getResults(),
               own.begin());
  }
  createMerges(rewriter, views, child[count], child.drop_front(count + 1));
  func::ReturnOp::create(rewriter, loc, own);
  allocation.getCombinerOperandsMutable().assign(
      Closure::close(function).captures);
  allocation.setCombinerAttr(SymbolRefAttr::get(function));
}

Closure LoopOutliner::buildTask(TypeRange results) {
  Type indexType = rewriter.getIndexType();
  func::FuncOp function = functions.create(
      rewriter, "task", {indexType, indexType, rewriter.getI64Type()}, results);
  Value begin = function.getArgument(0), end = function.getArgument(1);
  Value isStolen = arith::CmpIOp::create(
      rewriter, loc, arith::CmpIPredicate::ne, WorkerOp::create(rewriter, loc),
      function.getArgument(2));
  SmallVector<Value> own =
      createViews(rewriter, views, isStolen, index.sub(end, begin));
  SmallVector<Value> operands =
      concat({begin, end}, parallel.function.getArguments().drop_front(2));
  for (auto [view, array] : llvm::zip_equal(views, own))
    llvm::replace(operands, Value(view.getArray()), array);
  auto call = func::CallOp::create(rewriter, loc, parallel.function, operands);
  func::ReturnOp::create(rewriter, loc,
                         concat(call.getResults(), concat(isStolen, own)));
  return Closure::close(function);
}

void LoopOutliner::buildHandler(LoopOp promotable, Value record) {
  ValueRange captures = parallel.function.getArguments().drop_front(2);
  Closure task =
      views.empty()
          ? Closure{parallel.function, captures}
          : buildTask(cast<JoinRecordType>(record.getType()).getPartials());
  SmallVector<Value> operands = concat(record, captures);
  Type indexType = rewriter.getIndexType();
  SmallVector<Type> inputs(2, indexType);
  llvm::append_range(inputs, ValueRange(operands).getTypes());
  func::FuncOp function =
      functions.create(rewriter, "handler", inputs, indexType);
  promotable.setHandlerAttr(SymbolRefAttr::get(function));
  promotable.getHandlerOperandsMutable().assign(operands);

  ValueRange arguments = function.getArguments();
  Value next = arguments[0], end = arguments[1];
  // Rounding down gives the child the larger half, and a last iteration.
  Value middle =
      index.add(next, index.div(index.sub(end, next), index.constant(2)));
  IRMapping mapping;
  mapping.map(captures, arguments.drop_front(3));
  auto fork = [&]() -> SmallVector<Value> {
    SmallVector<Value> passed{middle, end};
    if (!views.empty())
      passed.push_back(WorkerOp::create(rewriter, loc));
    for (Value capture : task.captures)
      passed.push_back(mapping.lookup(capture));
    ForkOp::create(rewriter, loc, arguments[2],
                   SymbolRefAttr::get(task.function), passed);
    return {middle};
  };
  auto decline = [&]() -> SmallVector<Value> { return {end}; };
  func::ReturnOp::create(
      rewriter, loc,
      guards.empty()
          ? fork()
          : createIf(rewriter, loc,
                     createPermission(rewriter, guards, index.sub(end, middle),
                                      mapping),
                     fork, decline));
  // This copies the constants that the guards use.
  Closure::close(function);
}

Closure LoopOutliner::buildSerial(Value iterations) {
  ArrayRef<Type> partials = resultTypes;
  func::FuncOp function =
      functions.create(rewriter, "serial", partials, partials);
  SmallVector<Value> inits(function.getArguments());
  Value zero = index.constant(0);
  auto branch =
      scf::IfOp::create(rewriter, loc, partials, index.less(zero, iterations),
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  func::ReturnOp::create(rewriter, loc, branch.getResults());

  rewriter.setInsertionPointToStart(branch.thenBlock());
  ValueRange results = parallel.createCall(rewriter, {zero, iterations});
  if (combiner.function)
    results = combiner.createCall(rewriter, concat(inits, results));
  scf::YieldOp::create(rewriter, loc, results);
  rewriter.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(rewriter, loc, inits);
  return Closure::close(function);
}

void LoopOutliner::run(ValueRange distinct) {
  SmallVector<Value> counts;
  Value iterations;
  for (const LoopRange &range : ranges) {
    counts.push_back(index.tripCount(range));
    iterations = iterations ? index.saturatingMul(iterations, counts.back())
                            : counts.back();
  }

  if (loop.getNumResults() != 0)
    buildCombiner();
  buildParallel(ArrayRef(counts).drop_front(), distinct);
  Closure serial = buildSerial(iterations);
  rewriter.setInsertionPoint(loop);
  rewriter.replaceOp(loop, serial.createCall(rewriter, loop.getInitVals()));
}

static bool shouldOutline(scf::ParallelOp loop) {
  if (!hasOwnPoint(loop))
    return false;
  if (canSplitReductions(loop))
    return true;
  emitRemark(loop.getLoc(),
             "loop stays serial: a reduction is not a "
             "'tpal.jtppt' that is free of the iteration's values");
  return false;
}

namespace {
struct OutlinePass : tpal::impl::OutlinePassBase<OutlinePass> {
  using Base::Base;

  void runOnOperation() override {
    struct Plan {
      scf::ParallelOp loop;
      std::string prefix;
      SmallVector<Value> distinct;
    };
    SmallVector<Plan> plans;
    DistinctBuffers buffers(getOperation(), wholeProgram);
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      unsigned number = 0;
      function.walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
        if (shouldOutline(loop))
          plans.push_back(
              {loop, (function.getName() + ".loop" + Twine(number++)).str(),
               buffers.findDistinctCaptures(loop.getRegion())});
      });
    }

    // Backwards, a loop goes before those that hold it or define its values.
    SymbolTable symbols(getOperation());
    for (Plan &plan : llvm::reverse(plans))
      LoopOutliner(plan.loop, plan.prefix, symbols).run(plan.distinct);
    numOutlined += plans.size();
    getOperation().walk([](Operation *op) {
      if (isForPromotion(op) && isa<scf::ParallelOp>(op->getParentOp()))
        dropPromotionOp(op);
    });
  }
};
} // namespace

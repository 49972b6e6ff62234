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
//===----------------------------------------------------------------------===//

#include "Closure.h"
#include "Reductions.h"
#include "TPAL/Analysis/DistinctBuffers.h"
#include "TPAL/Dialect/Transforms/Passes.h"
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
        ranges(getLoopRanges(loop)),
        recordType(JoinRecordType::get(
            loop.getContext(), SmallVector<Type>(loop.getResultTypes()))) {}

  /// `distinct` are captured memrefs of which no two share an allocation.
  void run(ValueRange distinct);

private:
  void buildCombiner();
  void buildParallel(ValueRange extents, ValueRange distinct);
  void buildHandler(LoopOp promotable, Value record);
  Closure buildSerial(Value iterations);
  Value createSaturatedProduct(Value lhs, Value rhs);

  scf::ParallelOp loop;
  scf::ReduceOp reduce;
  Location loc;
  FunctionFactory functions;
  IRRewriter rewriter;
  IndexBuilder index;
  SmallVector<LoopRange> ranges;
  JoinRecordType recordType;
  Closure combiner, parallel;
};
} // namespace

void LoopOutliner::buildCombiner() {
  SmallVector<Type> inputs(recordType.getPartials());
  llvm::append_range(inputs, recordType.getPartials());
  func::FuncOp function =
      functions.create(rewriter, "combiner", inputs, recordType.getPartials());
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
  func::FuncOp function = functions.create(
      rewriter, "parallel", {indexType, indexType}, recordType.getPartials());
  Value record = JrallocOp::create(
      rewriter, loc, recordType,
      combiner.function ? SymbolRefAttr::get(combiner.function) : nullptr,
      combiner.captures);
  PartialFold fold(reduce);
  // The handler is filled in once the captures are known.
  auto promotable = LoopOp::create(
      rewriter, loc, function.getArgument(0), function.getArgument(1), extents,
      /*handler=*/nullptr, ValueRange(), fold.createStart(rewriter));
  auto join = JoinOp::create(rewriter, loc, recordType.getPartials(), record,
                             fold.getResults(promotable.getResults()));
  func::ReturnOp::create(rewriter, loc, join.getResults());

  rewriter.setInsertionPointToStart(promotable.getBody());
  SmallVector<Value> inductionVars;
  for (auto [range, coordinate] :
       llvm::zip_equal(ranges, promotable.getCoordinates()))
    inductionVars.push_back(index.inductionValue(range, coordinate));
  rewriter.mergeBlocks(loop.getBody(), promotable.getBody(), inductionVars);
  YieldOp::create(rewriter, loc,
                  fold.createStep(rewriter, promotable.getRegionIterArgs()));
  rewriter.eraseOp(reduce);

  // Behind a closure, LLVM no longer sees where the memrefs came from.
  if (distinct.size() > 1) {
    rewriter.setInsertionPoint(promotable);
    auto known = memref::DistinctObjectsOp::create(rewriter, loc, distinct);
    for (auto [outer, own] : llvm::zip_equal(distinct, known.getResults()))
      replaceAllUsesInRegionWith(outer, own, promotable.getRegion());
  }

  parallel = Closure::close(function);
  buildHandler(promotable, record);
}

void LoopOutliner::buildHandler(LoopOp promotable, Value record) {
  SmallVector<Value> operands =
      concat(record, parallel.function.getArguments().drop_front(2));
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
  ForkOp::create(rewriter, loc, arguments[2],
                 SymbolRefAttr::get(parallel.function),
                 concat({middle, end}, arguments.drop_front(3)));
  func::ReturnOp::create(rewriter, loc, middle);
}

Closure LoopOutliner::buildSerial(Value iterations) {
  ArrayRef<Type> partials = recordType.getPartials();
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

/// A space of more iterations than an index holds can end only by a failure,
/// long before the last of those. It must not wrap round to a small one.
Value LoopOutliner::createSaturatedProduct(Value lhs, Value rhs) {
  SmallVector<Value, 2> halves;
  rewriter.createOrFold<arith::MulUIExtendedOp>(halves, loc, lhs, rhs);
  return rewriter.createOrFold<arith::SelectOp>(
      loc, index.less(halves[1], index.constant(1)), halves[0],
      index.constant(UINT64_MAX));
}

void LoopOutliner::run(ValueRange distinct) {
  SmallVector<Value> counts;
  Value iterations;
  for (const LoopRange &range : ranges) {
    counts.push_back(index.tripCount(range));
    iterations = iterations ? createSaturatedProduct(iterations, counts.back())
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
  }
};
} // namespace

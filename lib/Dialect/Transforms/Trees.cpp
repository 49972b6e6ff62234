//===- Trees.cpp - Build the tree of a reduction --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Serial code walks the leaves from left to right. A loop that can be promoted
// calls
//
//   @tree(%first, %count):
//     if they are few strips: the serial code
//     if it is one leaf:      scf.parallel { tpal.prppt; values[%i] = body }
//                             fold the values
//     else:                   tpal.par { @tree(lower) }, { @tree(upper) }
//
// so the oldest latent work is the largest subtree, and a leaf of long
// iterations can be split without a change to how their values are grouped.
//
//===----------------------------------------------------------------------===//

#include "FixedOrder.h"
#include "TPAL/Dialect/Transforms/Closure.h"
#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_FIXORDERPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

using Values = SmallVector<Value>;

/// A fork and its calls cost several times what a strip's point does.
constexpr int64_t kStripsPerFork = 8;

namespace {
/// An array, each of whose entries is one value of each type.
class Slots {
public:
  Slots(ImplicitLocOpBuilder &builder, TypeRange types, Value count,
        bool onHeap = false)
      : builder(builder), types(types) {
    for (Type type : types) {
      if (onHeap) {
        auto array =
            memref::AllocOp::create(builder, getAsOpFoldResult(count), type);
        array->setAttr(kTrackedAttrName, builder.getUnitAttr());
        arrays.push_back(array);
      } else if (MemRefType::isValidElementType(type))
        arrays.push_back(
            memref::AllocaOp::create(builder, getAsOpFoldResult(count), type));
      else
        arrays.push_back(LLVM::AllocaOp::create(
            builder, builder.getType<LLVM::LLVMPointerType>(), type,
            toI64(count)));
    }
  }

  void release() {
    for (Value array : arrays)
      if (array.getDefiningOp<memref::AllocOp>())
        memref::DeallocOp::create(builder, array);
  }

  void store(Value position, ValueRange values) {
    for (auto [array, value] : llvm::zip_equal(arrays, values)) {
      if (isa<MemRefType>(array.getType()))
        memref::StoreOp::create(builder, value, array, position);
      else
        LLVM::StoreOp::create(builder, value,
                              getAddress(array, value.getType(), position));
    }
  }

  Values load(Value position) {
    Values values;
    for (auto [array, type] : llvm::zip_equal(arrays, types)) {
      if (isa<MemRefType>(array.getType()))
        values.push_back(memref::LoadOp::create(builder, array, position));
      else
        values.push_back(LLVM::LoadOp::create(
            builder, type, getAddress(array, type, position)));
    }
    return values;
  }

private:
  Value toI64(Value number) {
    return arith::IndexCastOp::create(builder, builder.getI64Type(), number);
  }
  Value getAddress(Value array, Type type, Value position) {
    return LLVM::GEPOp::create(builder, array.getType(), type, array,
                               ValueRange(toI64(position)));
  }

  ImplicitLocOpBuilder &builder;
  TypeRange types;
  Values arrays;
};

/// Replaces one loop. Iterations are given by their numbers, from zero.
class TreeBuilder {
public:
  TreeBuilder(scf::ParallelOp loop, FixedOrder order)
      : loop(loop), reduce(getReduceOp(loop)), order(order), fold(reduce),
        loc(loop.getLoc()), builder(loc, loop), index(builder, loc),
        range(getLoopRanges(loop).front()) {}

  void buildSerial();
  Operation *buildPromotable(Value room, SymbolTable &symbols);

private:
  /// Builds the values that an iteration reduces.
  using Source = function_ref<Values(Value)>;
  using Consumer = function_ref<Values(Source)>;

  /// `buildRows` gets the number of leaves, and returns their result.
  void build(function_ref<Values(Value)> buildRows, bool isTailPromotable);
  /// Runs the iterations [begin, end), and has `consume` fold their values. If
  /// they are `promotable`, they all run first, and their values wait in
  /// memory.
  Values buildRun(Value begin, Value end, bool promotable, Consumer consume);
  /// Folds in order, onto `inits` if those are given.
  Values buildChain(Value begin, Value end, Source source,
                    ValueRange inits = {});
  Values buildLeaf(Value number, bool promotable);
  Values buildSerialSubtree(Value first, Value count);
  Values buildHalves(func::FuncOp function, Value first, Value count);
  /// Returns `most` for a body that is flat, and so cannot recur, or else
  /// `needed`, which keeps the frames of a recursion small.
  Value chooseSize(int64_t most, Value needed);

  Values combine(ValueRange lhs, ValueRange rhs) {
    return createCombinations(builder, reduce, lhs, rhs);
  }

  scf::ParallelOp loop;
  scf::ReduceOp reduce;
  FixedOrder order;
  PartialFold fold;
  Location loc;
  ImplicitLocOpBuilder builder;
  IndexBuilder index;
  LoopRange range;
  /// The height of the tree. Each leaf has `leastRows`, and the first
  /// `numLonger` have one more.
  Value height, leastRows, numLonger;
  Operation *withPoints = nullptr;
};
} // namespace

Value TreeBuilder::chooseSize(int64_t most, Value needed) {
  bool areSmall =
      llvm::none_of(loop.getResultTypes(), llvm::IsaPred<VectorType>);
  return order.fewest != 0 && areSmall ? index.constant(most) : needed;
}

Values TreeBuilder::buildRun(Value begin, Value end, bool promotable,
                             Consumer consume) {
  auto iterate = [&](Value number) {
    return cloneBody(builder, *loop.getBody(),
                     index.inductionValue(range, number));
  };
  if (!promotable) {
    Values results = consume(iterate);
    Operation *serial = results.front().getDefiningOp();
    bool isIndependent = hasIndependentAccesses(loop);
    erasePoints(serial);
    if (auto chain = dyn_cast<scf::ForOp>(serial); chain && isIndependent)
      declareIndependent(chain);
    else if (!chain && needsOrder(loop))
      setNeedsOrder(cast<scf::ParallelOp>(serial));
    return results;
  }
  return createAllocaScope(builder, loc, [&] {
    Value count = index.sub(end, begin);
    // A leaf in lanes has thousands.
    Slots values(builder, loop.getResultTypes(), count,
                 /*onHeap=*/order.lanes > 1);
    auto fill = scf::ParallelOp::create(builder, index.constant(0), count,
                                        index.constant(1));
    {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointToStart(fill.getBody());
      Value position = fill.getInductionVars().front();
      values.store(position, iterate(index.add(begin, position)));
    }
    withPoints = fill;
    Values results = consume(
        [&](Value number) { return values.load(index.sub(number, begin)); });
    values.release();
    return results;
  });
}

Values TreeBuilder::buildChain(Value begin, Value end, Source source,
                               ValueRange inits) {
  scf::ForOp chain =
      createFor(builder, loc, begin, end, index.constant(1),
                inits.empty() ? fold.createStart(builder) : Values(inits),
                [&](Value number, ValueRange state) {
                  Values values = source(number);
                  return inits.empty() ? fold.createStep(builder, state, values)
                                       : combine(state, values);
                });
  return fold.getResults(chain.getResults());
}

Values TreeBuilder::buildLeaf(Value number, bool promotable) {
  auto getStart = [&](Value leaf) {
    Value row =
        index.add(index.mul(leaf, leastRows), index.min(leaf, numLonger));
    return index.mul(row, index.constant(order.lanes));
  };
  Value one = index.constant(1);
  Value begin = getStart(number), end = getStart(index.add(number, one));
  return buildRun(begin, end, promotable, [&](Source source) -> Values {
    if (order.lanes == 1)
      return buildChain(begin, end, source);
    auto leaf = scf::ParallelOp::create(builder, begin, end, one,
                                        fold.createStart(builder));
    leaf->setAttr(kLanesAttrName, builder.getI64IntegerAttr(order.lanes));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(leaf.getBody());
    Values values = source(leaf.getInductionVars().front());
    builder.clone(*reduce)->setOperands(values);
    return leaf.getResults();
  });
}

// As in a binary counter: a leaf combines with one pending subtree for each
// trailing one of its number.
Values TreeBuilder::buildSerialSubtree(Value first, Value count) {
  return createAllocaScope(builder, loc, [&]() -> Values {
    Value zero = index.constant(0), one = index.constant(1);
    Slots pending(builder, loop.getResultTypes(),
                  chooseSize(64, index.add(height, one)));
    auto none = llvm::map_to_vector(loop.getResultTypes(), [&](Type type) {
      return ub::PoisonOp::create(builder, type).getResult();
    });
    auto addLeaf = [&](Value number, ValueRange) -> Values {
      Values leaf = buildLeaf(index.add(first, number), /*promotable=*/false);
      Value level =
          math::CountTrailingZerosOp::create(builder, index.add(number, one));
      scf::ForOp carry = createFor(builder, loc, zero, level, one, leaf,
                                   [&](Value lower, ValueRange later) {
                                     return combine(pending.load(lower), later);
                                   });
      keepScalar(carry);
      pending.store(level, carry.getResults());
      return carry.getResults();
    };
    scf::ForOp leaves =
        createFor(builder, loc, zero, count, one, Values(none), addLeaf);
    keepScalar(leaves);
    return leaves.getResults();
  });
}

void TreeBuilder::build(function_ref<Values(Value)> buildRows,
                        bool isTailPromotable) {
  Value zero = index.constant(0), one = index.constant(1);
  Value trips = index.tripCount(range);
  // With `inits`, it may be all of the loop.
  auto buildTail = [&](Value begin, ValueRange inits) {
    Values results =
        buildRun(begin, trips, isTailPromotable, [&](Source source) {
          return buildChain(begin, trips, source, inits);
        });
    // Too short to gain from unrolling, unless it unrolls completely.
    auto chain = results.front().getDefiningOp<scf::ForOp>();
    if (chain && !getConstantIntValue(trips))
      keepScalar(chain);
    return results;
  };
  auto buildShort = [&]() -> Values {
    if (order.fewest == 0)
      return loop.getInitVals();
    return buildTail(zero, loop.getInitVals());
  };
  auto buildLong = [&] {
    Value lanes = index.constant(order.lanes);
    Value rows = index.div(trips, lanes);
    Value lastFull =
        index.div(index.sub(rows, one), index.constant(order.leafRows));
    height =
        index.sub(index.constant(64),
                  builder.createOrFold<math::CountLeadingZerosOp>(lastFull));
    Value numLeaves = builder.createOrFold<arith::ShLIOp>(one, height);
    leastRows = builder.createOrFold<arith::ShRUIOp>(rows, height);
    numLonger = index.sub(rows, index.mul(leastRows, numLeaves));
    Values total = buildRows(numLeaves);
    if (order.lanes > 1 && !isZeroInteger(index.rem(trips, lanes)))
      total = combine(total, buildTail(index.mul(rows, lanes), {}));
    return combine(loop.getInitVals(), total);
  };
  Value isShort =
      index.less(trips, index.constant(std::max<int64_t>(order.fewest, 1)));
  loop.replaceAllUsesWith(
      order.leafRows == 0
          ? buildShort()
          : createIf(builder, loc, isShort, buildShort, buildLong));
  loop.erase();
}

void TreeBuilder::buildSerial() {
  build(
      [&](Value numLeaves) {
        return buildSerialSubtree(index.constant(0), numLeaves);
      },
      /*isTailPromotable=*/false);
}

Values TreeBuilder::buildHalves(func::FuncOp function, Value first,
                                Value count) {
  Value half = index.div(count, index.constant(2));
  Value iterations =
      index.mul(half, index.mul(leastRows, index.constant(order.lanes)));
  auto recur = [&](Value leaf) -> Values {
    return func::CallOp::create(builder, function, ValueRange{leaf, half})
        .getResults();
  };
  SmallVector<Operation *> ops;
  Values weights;
  for (Operation &op : *loop.getBody()) {
    if (!isForPromotion(&op))
      continue;
    ops.push_back(&op);
    weights.push_back(index.mul(getWeight(&op).get(), iterations));
  }
  ParOp par = createPar(
      builder, loc, [&] { return recur(first); },
      [&] {
        for (auto [op, weight] : llvm::zip_equal(ops, weights))
          getWeight(builder.clone(*op)).set(weight);
        return recur(index.add(first, half));
      });
  return combine(par.getBranchResults(0), par.getBranchResults(1));
}

Operation *TreeBuilder::buildPromotable(Value room, SymbolTable &symbols) {
  int64_t knownRoom = room ? getConstantIntValue(room).value_or(0) : 0;
  int64_t leafLength = order.leafRows * order.lanes;
  // Else a leaf has no points, even if it is longer than a strip.
  bool splitsLeaves = 2 * knownRoom < leafLength;

  auto buildBody = [&](func::FuncOp function) {
    Value first = function.getArgument(0), count = function.getArgument(1);
    Value isLeaf = index.less(count, index.constant(2));
    auto split = [&] { return buildHalves(function, first, count); };
    auto descend = [&] {
      if (!splitsLeaves)
        return split();
      return createIf(
          builder, loc, isLeaf,
          [&] { return buildLeaf(first, /*promotable=*/true); }, split);
    };
    if (!room)
      return descend();
    Value length =
        index.mul(count, index.mul(leastRows, index.constant(order.lanes)));
    Value most =
        splitsLeaves ? room : index.mul(room, index.constant(kStripsPerFork));
    Value isStrip = index.less(length, index.add(most, index.constant(1)));
    return createIf(
        builder, loc, isStrip, [&] { return buildSerialSubtree(first, count); },
        descend);
  };

  auto buildRows = [&](Value numLeaves) -> Values {
    StringRef host = loop->getParentOfType<FunctionOpInterface>().getName();
    OpBuilder::InsertPoint here = builder.saveInsertionPoint();
    Type indexType = builder.getIndexType();
    func::FuncOp function = FunctionFactory(loop, host, symbols)
                                .create(builder, "tree", {indexType, indexType},
                                        loop.getResultTypes());
    func::ReturnOp::create(builder, buildBody(function));
    Closure tree = Closure::close(function);
    function.walk([](ViewOp view) {
      if (auto par = dyn_cast<ParOp>(view->getParentOp());
          par && par->hasAttr(kGeneratedAttrName))
        view.getArray().replaceUsesWithIf(view, [&](OpOperand &use) {
          return use.getOwner()->getBlock() == view->getBlock() &&
                 isa<func::CallOp>(use.getOwner());
        });
    });
    builder.restoreInsertionPoint(here);
    return tree.createCall(builder, {index.constant(0), numLeaves});
  };
  build(buildRows, /*isTailPromotable=*/knownRoom < order.fewest);
  return withPoints;
}

Operation *tpal::buildPromotableTree(Operation *loop, Value room,
                                     SymbolTable &symbols) {
  std::optional<FixedOrder> order = FixedOrder::get(loop);
  if (!order)
    return loop;
  return TreeBuilder(cast<scf::ParallelOp>(loop), *order)
      .buildPromotable(room, symbols);
}

namespace {
struct FixOrderPass : tpal::impl::FixOrderPassBase<FixOrderPass> {
  void runOnOperation() override {
    getOperation().walk([](scf::ParallelOp loop) {
      if (std::optional<FixedOrder> order = FixedOrder::get(loop))
        TreeBuilder(loop, *order).buildSerial();
    });
  }
};
} // namespace

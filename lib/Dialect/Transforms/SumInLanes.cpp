//===- SumInLanes.cpp - Sum a leaf in the lanes of a vector ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for each block of 16 rows:
//     for each row:
//       for %lane in 0..16: row[%lane] = body
//       %sums += vector.load row
//     %totals += %sums
//   add the lanes of %totals in pairs
//
// LLVM turns the innermost loop into one vector iteration, and `row` into
// registers. The result is the same if it does not.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_SUMINLANESPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

using Values = SmallVector<Value>;

/// The rows that a lane adds before it starts afresh, as in NumPy.
constexpr int64_t kBlockRows = 16;
/// LLVM does better to unroll a shorter row.
constexpr int64_t kMinVectorisedLanes = 16;

/// Whether a vector of `type` is laid out as an array of it.
static bool fitsLanes(Type type) {
  return type.isIndex() ||
         llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
}

namespace {
/// A reduction that fits no lanes is exact, and stays a scalar throughout.
class LeafBuilder {
public:
  LeafBuilder(scf::ParallelOp leaf, int64_t lanes)
      : leaf(leaf), lanes(lanes), loc(leaf.getLoc()), builder(loc, leaf),
        index(builder, loc) {
    for (Region &reduction : getReduceOp(leaf).getReductions())
      operators.push_back(getOperator(reduction).getName());
  }

  Values run() {
    return createAllocaScope(builder, loc, [&] { return build(); });
  }

private:
  Values build();
  static Operation &getOperator(Region &reduction) {
    JtpptOp target = getJoinTarget(reduction);
    return target ? target.getBody()->front() : reduction.front().front();
  }
  /// Leaves out any fast-math flags, under which LLVM could regroup.
  Value combine(unsigned number, Value lhs, Value rhs) {
    OperationState state(loc, operators[number], {lhs, rhs}, lhs.getType());
    return builder.create(state)->getResult(0);
  }
  Values buildRow(Value start, ValueRange sums);
  Value addLanes(unsigned number, Value sums);

  scf::ParallelOp leaf;
  int64_t lanes;
  Location loc;
  ImplicitLocOpBuilder builder;
  IndexBuilder index;
  SmallVector<OperationName> operators;
  /// For each reduction, the values of one row; null if it fits no lanes.
  Values rows;
};
} // namespace

Values LeafBuilder::buildRow(Value start, ValueRange sums) {
  bool isIndependent = hasIndependentAccesses(leaf);
  Value zero = index.constant(0);
  auto runLane = [&](Value lane, ValueRange state) {
    Values values = cloneBody(builder, *leaf.getBody(), index.add(start, lane));
    Values next(state);
    for (auto [number, value] : llvm::enumerate(values)) {
      if (rows[number])
        memref::StoreOp::create(builder, value, rows[number], lane);
      else
        next[number] = combine(number, state[number], value);
    }
    return next;
  };
  scf::ForOp row = createFor(builder, loc, zero, index.constant(lanes),
                             index.constant(1), sums, runLane);
  if (isIndependent)
    declareIndependent(row);
  if (lanes >= kMinVectorisedLanes)
    makeOneVector(row, lanes);

  Values next(row.getResults());
  for (auto [number, sum] : llvm::enumerate(sums))
    if (rows[number])
      next[number] = combine(
          number, sum,
          vector::LoadOp::create(builder, cast<VectorType>(sum.getType()),
                                 rows[number], zero));
  return next;
}

Value LeafBuilder::addLanes(unsigned number, Value sums) {
  for (int64_t half = lanes / 2; half > 0; half /= 2) {
    auto take = [&](int64_t first) -> Value {
      return vector::ShuffleOp::create(
          builder, sums, sums, llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value lower = take(0);
    sums = combine(number, lower, take(half));
  }
  return vector::ExtractOp::create(builder, sums, 0);
}

Values LeafBuilder::build() {
  Values identities;
  for (Value init : leaf.getInitVals()) {
    Type type = init.getType();
    if (!fitsLanes(type)) {
      rows.emplace_back();
      identities.push_back(init);
      continue;
    }
    rows.push_back(
        memref::AllocaOp::create(builder, MemRefType::get(lanes, type)));
    identities.push_back(vector::BroadcastOp::create(
        builder, VectorType::get(lanes, type), init));
  }

  Value end = leaf.getUpperBound().front();
  Value blockLength = index.constant(kBlockRows * lanes);
  auto addBlock = [&](Value start, ValueRange totals) {
    scf::ForOp block = createFor(
        builder, loc, start, index.min(index.add(start, blockLength), end),
        index.constant(lanes), identities,
        [&](Value row, ValueRange sums) { return buildRow(row, sums); });
    keepScalar(block);
    Values next;
    for (auto [number, sum] : llvm::enumerate(block.getResults()))
      next.push_back(combine(number, totals[number], sum));
    return next;
  };
  scf::ForOp blocks = createFor(builder, loc, leaf.getLowerBound().front(), end,
                                blockLength, identities, addBlock);
  keepScalar(blocks);

  Values results(blocks.getResults());
  for (auto [number, result] : llvm::enumerate(results))
    if (rows[number])
      result = addLanes(number, result);
  return results;
}

namespace {
struct SumInLanesPass : tpal::impl::SumInLanesPassBase<SumInLanesPass> {
  void runOnOperation() override {
    getOperation().walk([](scf::ParallelOp leaf) {
      auto lanes = leaf->getAttrOfType<IntegerAttr>(kLanesAttrName);
      if (!lanes)
        return;
      leaf.replaceAllUsesWith(LeafBuilder(leaf, lanes.getInt()).run());
      leaf.erase();
    });
  }
};
} // namespace

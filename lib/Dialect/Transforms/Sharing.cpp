//===- Sharing.cpp - Guards, views and updates ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Sharing.h"

#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal;

/// What is left of a loop's guards and views once it is serial.
constexpr StringLiteral kInOrderAttrName = "tpal.in_order";

bool tpal::needsOrder(scf::ParallelOp loop) {
  return loop->hasAttr(kInOrderAttrName) ||
         llvm::any_of(llvm::make_pointer_range(*loop.getBody()),
                      isForPromotion);
}

void tpal::setNeedsOrder(scf::ParallelOp loop) {
  loop->setAttr(kInOrderAttrName, UnitAttr::get(loop.getContext()));
}

void tpal::addGuard(
    Block &part, Value weight,
    function_ref<Value(ImplicitLocOpBuilder &, Value)> createHolds) {
  Operation *op = part.getParentOp();
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (!weight)
    weight = arith::ConstantIndexOp::create(builder, 1);
  builder.setInsertionPointToStart(&part);
  auto guard = GuardOp::create(builder, weight);
  Block *test =
      builder.createBlock(&guard.getTest(), {}, weight.getType(), op->getLoc());
  YieldOp::create(builder, createHolds(builder, test->getArgument(0)));
}

void tpal::dropPromotionOp(Operation *op) {
  if (auto loop = dyn_cast<scf::ParallelOp>(op->getParentOp()))
    setNeedsOrder(loop);
  if (auto view = dyn_cast<ViewOp>(op))
    view.replaceAllUsesWith(view.getArray());
  op->erase();
}

void tpal::erasePoints(Operation *root) {
  root->walk([](Operation *op) {
    if (isa<PrpptOp>(op))
      op->erase();
    // A branch gets its point later, and so is still promoted.
    else if (isForPromotion(op) && !isa<ParOp>(op->getParentOp()))
      dropPromotionOp(op);
  });
}

OpOperand &tpal::getWeight(Operation *op) {
  auto guard = dyn_cast<GuardOp>(op);
  return guard ? guard.getWeightMutable() : cast<ViewOp>(op).getWeightMutable();
}

Value tpal::createPermission(OpBuilder &builder, ArrayRef<GuardOp> guards,
                             Value iterations, const IRMapping &mapping) {
  Location loc = iterations.getLoc();
  auto constant = [&](bool value) -> Value {
    return arith::ConstantIntOp::create(builder, loc, value, /*width=*/1);
  };
  if (guards.empty())
    return constant(true);
  GuardOp guard = guards.front();
  Value work = IndexBuilder(builder, loc)
                   .mul(iterations, mapping.lookupOrDefault(guard.getWeight()));
  Value holds = cloneBody(builder, *guard.getBody(), work, mapping).front();
  if (guards.size() == 1)
    return holds;
  auto others = [&]() -> SmallVector<Value> {
    return {
        createPermission(builder, guards.drop_front(), iterations, mapping)};
  };
  auto no = [&]() -> SmallVector<Value> { return {constant(false)}; };
  return createIf(builder, loc, holds, others, no).front();
}

SmallVector<Value> tpal::createViews(OpBuilder &builder, ArrayRef<ViewOp> ops,
                                     Value isStolen, Value iterations) {
  Location loc = isStolen.getLoc();
  auto make = [&] {
    return llvm::map_to_vector(ops, [&](ViewOp op) {
      Value work = IndexBuilder(builder, loc).mul(iterations, op.getWeight());
      return cloneBody(builder, op.getMake().front(), {work, op.getArray()})
          .front();
    });
  };
  auto keep = [&] {
    return llvm::map_to_vector(
        ops, [](ViewOp op) -> Value { return op.getArray(); });
  };
  return createIf(builder, loc, isStolen, make, keep);
}

void tpal::createMerges(OpBuilder &builder, ArrayRef<ViewOp> ops,
                        Value isStolen, ValueRange views) {
  OpBuilder stolen = scf::IfOp::create(builder, isStolen.getLoc(), isStolen)
                         .getThenBodyBuilder();
  for (auto [op, view] : llvm::zip_equal(ops, views))
    cloneBody(stolen, ViewOp(op).getMerge().front(),
              {view, ViewOp(op).getArray()});
}

void tpal::expandAppend(AppendOp append) {
  ImplicitLocOpBuilder builder(append.getLoc(), append);
  Type index = builder.getIndexType();
  auto scan = ScanOp::create(
      builder, index, index, arith::ConstantIndexOp::create(builder, 1),
      append.getLengths(), append.getIndices(), /*identity=*/nullptr);
  for (auto [value, output] :
       llvm::zip_equal(append.getValues(), append.getOutputs()))
    memref::StoreOp::create(builder, value, output, scan.getBefore());
  Block *body = builder.createBlock(&scan.getCombiner(), {}, {index, index},
                                    {append.getLoc(), append.getLoc()});
  Value sum = arith::AddIOp::create(builder, body->getArgument(0),
                                    body->getArgument(1));
  YieldOp::create(builder, sum);
  append.erase();
}

void tpal::expandUpdate(Operation *op) {
  IRRewriter rewriter(op);
  Value memref = op->getOperand(1);
  ValueRange indices = op->getOperands().drop_front(2);
  Value before =
      memref::LoadOp::create(rewriter, op->getLoc(), memref, indices);
  Value after = inlineBody(rewriter, op->getRegion(0).front(),
                           {before, op->getOperand(0)})
                    .front();
  memref::StoreOp::create(rewriter, op->getLoc(), after, memref, indices);
  if (isa<ScanOp>(op))
    op->replaceAllUsesWith(ValueRange{before, after});
  op->erase();
}

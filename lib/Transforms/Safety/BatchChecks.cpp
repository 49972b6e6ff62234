//===- BatchChecks.cpp - Checks as flags ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for %i {                          for %i {
//     tpal.check %k < %n, ".."(%k)      %ok &= %k < %n
//     load %a[%k]               =>      if %k >= %n: %bad = max(%bad, %k)
//   }                                   load %a[min(%k, %n - 1)]
//                                     }
//                                     tpal.check %ok, ".."(%bad)
//
//===----------------------------------------------------------------------===//

#include "BatchChecks.h"

#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal;

/// The most iterations between two tests of the flags.
constexpr uint64_t kMaxBatch = 8192;
/// A gather is no faster in a vector, so this much else must be.
constexpr uint64_t kEffortPerGather = 8;

static bool isInside(Value value, Operation *loop) {
  return loop->isAncestor(value.getParentRegion()->getParentOp());
}

static bool isIndependent(Operation *loop) {
  auto parallel = dyn_cast<scf::ParallelOp>(loop);
  return parallel ? !needsOrder(parallel)
                  : isDeclaredIndependent(cast<scf::ForOp>(loop));
}

/// Whether `check` looks at what earlier iterations have computed.
static bool usesCarriedValue(CheckOp check, Block &body) {
  SetVector<Value> used(llvm::from_range, check->getOperands());
  for (unsigned next = 0; next < used.size(); ++next)
    if (Operation *op = used[next].getDefiningOp();
        op && op->getBlock() == &body)
      used.insert_range(op->getOperands());
  return llvm::any_of(body.getArguments().drop_front(),
                      [&](Value carried) { return used.contains(carried); });
}

static SmallVector<OpOperand *> getVaryingValues(CheckOp check,
                                                 Operation *loop) {
  return llvm::filter_to_vector(
      llvm::make_pointer_range(check.getValuesMutable()),
      [&](OpOperand *value) { return isInside(value->get(), loop); });
}

std::optional<CheckBatch> CheckBatch::find(Operation *loop,
                                           ArrayRef<Operation *> checks,
                                           RangeTest &test) {
  Block &body = loop->getRegion(0).front();
  CheckBatch batch;
  batch.loop = loop;
  bool hasValues = false;
  for (Operation *op : checks) {
    auto check = dyn_cast<CheckOp>(op);
    if (!check || op->getBlock() != &body || usesCarriedValue(check, body) ||
        getVaryingValues(check, loop).size() > 1)
      return std::nullopt;
    hasValues |= !getVaryingValues(check, loop).empty();
    batch.checks.push_back(check);
  }
  if (checks.empty())
    return std::nullopt;

  struct Index {
    OpOperand *operand;
    Value array;
    unsigned dim;
  };
  SmallVector<Index> indices;
  uint64_t effort = 0, numGathers = 0;
  bool stores = false;
  for (Operation &op : body.without_terminator()) {
    bool isStore = isa<memref::StoreOp>(op);
    if (isa<cf::AssertOp, CheckOp>(op))
      continue;
    if (!isStore && !isa<memref::LoadOp>(op)) {
      if (op.getNumRegions() != 0 || !isPure(&op) || !hasVectorForm(&op))
        return std::nullopt;
      // Integers mostly serve the gathers and their checks.
      if (llvm::any_of(op.getOperandTypes(), llvm::IsaPred<FloatType>))
        effort += getOwnCost(&op);
      continue;
    }
    stores |= isStore;
    if (op.isBeforeInBlock(checks.front()))
      continue;
    Value array = op.getOperand(isStore);
    for (auto [dim, operand] :
         llvm::enumerate(op.getOpOperands().drop_front(isStore + 1))) {
      bool isGather = !test.canEvaluate(operand.get());
      if (isInside(array, loop) || (isStore && isGather))
        return std::nullopt;
      numGathers += isGather;
      indices.push_back({&operand, array, static_cast<unsigned>(dim)});
    }
  }
  // What is stored after a failure could make a later iteration seem to fail.
  if (effort < numGathers * kEffortPerGather ||
      (stores && !isIndependent(loop) && (checks.size() > 1 || hasValues)))
    return std::nullopt;

  OpBuilder builder(loop);
  for (auto [operand, array, dim] : indices) {
    Value size =
        builder.createOrFold<memref::DimOp>(loop->getLoc(), array, dim);
    if (!test.assumeBelow(operand->get(), size) && test.assumePositive(size))
      batch.clamped.emplace_back(operand, size);
  }
  return batch;
}

/// Makes `loop` the inner one of two, unless it is short anyway.
static void cutIntoBatches(scf::ForOp loop) {
  LoopRange range = getLoopRanges(loop).front();
  if (range.getMaxTripCount().value_or(UINT64_MAX) <= kMaxBatch)
    return;
  OpBuilder builder(loop);
  IndexBuilder index(builder, loop.getLoc());
  Value trips = index.tripCount(range), length = index.constant(kMaxBatch);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(loop->getUses()));
  auto runBatch = [&](Value number, ValueRange carried) {
    Value start = index.mul(number, length);
    Value end = index.add(start, index.min(index.sub(trips, start), length));
    loop.setLowerBound(index.inductionValue(range, start));
    // One step past the last may overflow.
    loop.setUpperBound(
        arith::SelectOp::create(builder, loop.getLoc(), index.less(end, trips),
                                index.inductionValue(range, end), range.upper));
    loop.getInitArgsMutable().assign(carried);
    loop->remove();
    return SmallVector<Value>(builder.insert(loop)->getResults());
  };
  builder.setInsertionPointAfter(loop);
  Value zero = index.constant(0), one = index.constant(1);
  scf::ForOp batches =
      createFor(builder, loop.getLoc(), zero, index.ceilDiv(trips, length), one,
                SmallVector<Value>(loop.getInitArgs()), runBatch);
  for (OpOperand *use : uses)
    use->set(batches.getResult(cast<OpResult>(use->get()).getResultNumber()));
}

/// Has `loop` fold `value` into `start` with `Op`, just ahead of `check`, and
/// loads the result. LLVM turns the slot into a reduction.
template <typename Op>
static Value reduceInSlot(ImplicitLocOpBuilder &builder, Operation *loop,
                          CheckOp check, Value start, Value value) {
  ImplicitLocOpBuilder ahead(check.getLoc(), loop),
      within(check.getLoc(), check);
  Value slot =
      memref::AllocaOp::create(ahead, MemRefType::get({}, start.getType()));
  memref::StoreOp::create(ahead, start, slot);
  Value next = Op::create(within, memref::LoadOp::create(within, slot), value);
  memref::StoreOp::create(within, next, slot);
  return memref::LoadOp::create(builder, slot);
}

/// LLVM would fold a maximum into a select of a constant, and then not know it
/// for a reduction.
static Value createHiddenConstant(ImplicitLocOpBuilder &builder,
                                  int64_t number) {
  Value known = arith::ConstantIntOp::create(builder, number, /*width=*/64);
  auto hidden = LLVM::InlineAsmOp::create(
      builder, known.getType(), known, /*asm_string=*/"", "=r,0",
      /*has_side_effects=*/false, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
      /*operand_attrs=*/nullptr);
  return arith::IndexCastOp::create(builder, builder.getIndexType(),
                                    hidden.getRes());
}

/// Moves `check` out of `loop`, to where `builder` is.
static void deferCheck(ImplicitLocOpBuilder &builder, CheckOp check,
                       Operation *loop) {
  ImplicitLocOpBuilder ahead(check.getLoc(), loop),
      within(check.getLoc(), check);
  Value holds = check.getCondition();
  for (OpOperand *value : getVaryingValues(check, loop)) {
    Value least = createHiddenConstant(ahead, INT64_MIN);
    Value bad = arith::SelectOp::create(within, holds, least, value->get());
    value->set(reduceInSlot<arith::MaxSIOp>(builder, loop, check, least, bad));
  }
  Value yes = arith::ConstantIntOp::create(ahead, 1, /*width=*/1);
  check.getConditionMutable().set(
      reduceInSlot<arith::AndIOp>(builder, loop, check, yes, holds));
  check->remove();
  builder.insert(check);
}

void CheckBatch::apply() {
  ImplicitLocOpBuilder builder(loop->getLoc(), loop);
  IndexBuilder index(builder, loop->getLoc());
  for (auto [operand, size] : clamped) {
    builder.setInsertionPoint(operand->getOwner());
    operand->set(index.min(operand->get(), index.sub(size, index.constant(1))));
  }
  if (auto serial = dyn_cast<scf::ForOp>(loop))
    cutIntoBatches(serial);

  builder.setInsertionPointAfter(loop);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(loop->getUses()));
  SmallVector<Value> results = createAllocaScope(builder, loop->getLoc(), [&] {
    loop->remove();
    builder.insert(loop);
    // The first is reported first, since a later one may only fail by its
    // fault.
    for (CheckOp check : checks)
      deferCheck(builder, check, loop);
    return SmallVector<Value>(loop->getResults());
  });
  for (OpOperand *use : uses)
    use->set(results[cast<OpResult>(use->get()).getResultNumber()]);
}

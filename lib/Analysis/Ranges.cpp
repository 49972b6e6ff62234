//===- Ranges.cpp - The bounds of integers --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/Ranges.h"

#include "TPAL/Analysis/BufferFlow.h"
#include "TPAL/Dialect/Analysis/Effort.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"

using namespace mlir;
using namespace mlir::tpal;

/// A counter starts within 2^61, as any size is, and moves by up to 2^8. To get
/// past 2^62 would take 2^53 steps, one after another.
constexpr unsigned kStartBits = 61, kStepBits = 8, kCounterBits = 62;
/// The changes after which a range is taken to keep growing.
constexpr unsigned kMaxChanges = 3;

static bool isScalar(Value value) { return value.getType().isIntOrIndex(); }

static ConstantIntRanges getFullRange(Value value) {
  return ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
}

static ConstantIntRanges getSymmetricRange(unsigned bits) {
  APInt most = APInt::getOneBitSet(64, bits);
  return ConstantIntRanges::fromSigned(-most, most);
}

static bool isWithin(const ConstantIntRanges &range, unsigned bits) {
  ConstantIntRanges bounds = getSymmetricRange(bits);
  return range.smin().getBitWidth() == 64 && range.smin().sge(bounds.smin()) &&
         range.smax().sle(bounds.smax());
}

static bool isArithmetic(Operation *op) {
  return isa<InferIntRangeInterface>(op) &&
         (isa<arith::ArithDialect>(op->getDialect()) || isa<FitsOp>(op)) &&
         llvm::all_of(op->getOperands(), isScalar) &&
         llvm::all_of(op->getResults(), isScalar);
}

/// Whether a check just ahead of `op` has shown that it does not overflow.
static bool isChecked(Operation *op) {
  auto check = dyn_cast_if_present<CheckOp>(op->getPrevNode());
  auto fits = check ? check.getCondition().getDefiningOp<FitsOp>() : nullptr;
  return fits && fits.describes(op);
}

void Ranges::findFlows(ModuleOp module) {
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  auto connect = [&](MutableArrayRef<OpOperand> operands, ValueRange values) {
    for (auto [operand, value] : llvm::zip_equal(operands, values))
      flows[&operand].push_back(value);
  };
  module.walk([&](Operation *op) {
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
      cast<RegionBranchOpInterface>(op).getSuccessorOperandInputMapping(flows);
    if (isa<ParOp>(op))
      for (OpResult result : op->getResults())
        flows[&getYieldOperand(result)].push_back(result);
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function || function.isExternal() || function.isPublic() ||
        !llvm::all_of(users.getUsers(op), llvm::IsaPred<func::CallOp>))
      return;
    for (Operation *call : users.getUsers(op)) {
      connect(call->getOpOperands(), function.getArguments());
      for (auto exit : function.getOps<func::ReturnOp>())
        connect(exit->getOpOperands(), call->getResults());
    }
  });
  for (ArrayRef<Value> values : llvm::make_second_range(flows))
    merges.insert_range(values);
}

void Ranges::widen(Value value, ConstantIntRanges range, bool isCounter) {
  isCounter |= isWithin(range, kStartBits);
  if (isCounter)
    range = range.intersection(getSymmetricRange(kCounterBits));
  auto [known, isNew] = states.try_emplace(value, State{range, isCounter});
  State &state = known->second;
  range = range.rangeUnion(state.range);
  isCounter &= state.isCounter;
  if (!isNew && range == state.range && isCounter == state.isCounter)
    return;
  if (merges.contains(value) && ++state.numChanges > kMaxChanges) {
    ConstantIntRanges most =
        isCounter ? getSymmetricRange(kCounterBits) : getFullRange(value);
    APInt zero = APInt::getZero(range.smin().getBitWidth());
    range = ConstantIntRanges::fromSigned(
        range.smin().isNegative() ? most.smin() : zero, most.smax());
  }
  state.range = range;
  state.isCounter = isCounter;
  pending.insert_range(value.getUsers());
}

void Ranges::visitArithmetic(InferIntRangeInterface op) {
  SmallVector<ConstantIntRanges> operands;
  SmallVector<bool> counters;
  for (Value operand : op->getOperands()) {
    auto state = states.find(operand);
    if (state == states.end())
      return;
    operands.push_back(state->second.range);
    counters.push_back(state->second.isCounter);
  }
  bool isCounter = false;
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    isCounter = (counters[0] && isWithin(operands[1], kStepBits)) ||
                (counters[1] && isWithin(operands[0], kStepBits));
  else if (isa<arith::MaxSIOp, arith::MinSIOp, arith::SelectOp>(op))
    isCounter = counters.end()[-1] && counters.end()[-2];
  else if (isa<arith::IndexCastOp>(op))
    isCounter = counters[0] &&
                getFullRange(op->getResult(0)).smin().getBitWidth() == 64;

  auto setRange = [&](Value result, const ConstantIntRanges &range) {
    widen(result, range, isCounter);
  };
  if (!isChecked(op))
    return op.inferResultRanges(operands, setRange);
  auto infer = isa<arith::AddIOp>(op)   ? intrange::inferAdd
               : isa<arith::SubIOp>(op) ? intrange::inferSub
                                        : intrange::inferMul;
  setRange(op->getResult(0), infer(operands, intrange::OverflowFlags::Nsw));
}

void Ranges::visit(Operation *op) {
  if (isArithmetic(op))
    return visitArithmetic(cast<InferIntRangeInterface>(op));
  for (OpOperand &operand : op->getOpOperands())
    for (Value value : flows.lookup(&operand))
      if (auto known = states.find(operand.get()); known != states.end())
        widen(value, known->second.range, known->second.isCounter);
  for (auto [dim, loop] : llvm::enumerate(getLoopRanges(op))) {
    Value variable = op->getRegion(0).getArgument(dim);
    auto lower = states.find(loop.lower), upper = states.find(loop.upper);
    if (loop.isUnsigned) {
      widen(variable, getFullRange(variable), /*isCounter=*/false);
    } else if (lower != states.end() && upper != states.end()) {
      APInt least = lower->second.range.smin(),
            end = upper->second.range.smax();
      widen(variable,
            ConstantIntRanges::fromSigned(least,
                                          least.slt(end) ? end - 1 : least),
            lower->second.isCounter && upper->second.isCounter);
    }
  }
}

Ranges::Ranges(ModuleOp module) {
  findFlows(module);
  SmallVector<Operation *> ops;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    SmallVector<Value> sources;
    if (!isArithmetic(op))
      llvm::append_range(sources, op->getResults());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        llvm::append_range(
            sources, block.getArguments().drop_front(getLoopRanges(op).size()));
    for (Value value : llvm::make_filter_range(sources, isScalar)) {
      if (isa<memref::DimOp>(op))
        widen(value,
              ConstantIntRanges::fromSigned(
                  APInt::getZero(64), APInt::getOneBitSet(64, kStartBits)),
              /*isCounter=*/true);
      else if (isa<ub::PoisonOp>(op))
        widen(value, ConstantIntRanges::constant(getFullRange(value).umin()),
              /*isCounter=*/false);
      else if (!merges.contains(value))
        widen(value, getFullRange(value), /*isCounter=*/false);
    }
  });
  // In rounds, since a definition then mostly comes before its uses.
  while (!ops.empty()) {
    for (Operation *op : ops)
      visit(op);
    ops = llvm::to_vector(pending.takeVector());
  }
}

ConstantIntRanges Ranges::get(Value integer) const {
  auto state = states.find(integer);
  return state == states.end() ? getFullRange(integer) : state->second.range;
}

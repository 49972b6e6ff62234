//===- Effort.cpp - Estimating the work of code ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/Effort.h"

#include "TPAL/Dialect/Analysis/Marks.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tpal;
using llvm::SaturatingAdd;
using llvm::SaturatingMultiply;

// Rough costs, relative to an addition.
static constexpr uint64_t kDivisionCost = 10;
static constexpr uint64_t kLibraryMathCost = 40;
static constexpr uint64_t kAtomicCost = 30;
static constexpr uint64_t kAllocationCost = 100;

/// The width of a typical machine vector, and the 64-bit elements in it.
static constexpr uint64_t kVectorBits = 256;
static constexpr uint64_t kLanes = kVectorBits / 64;

//===----------------------------------------------------------------------===//
// Loop ranges
//===----------------------------------------------------------------------===//

/// A bound may be off by this much without changing an estimate.
static constexpr uint64_t kNegligibleOffset = 8;

/// Bounds the search through minima of minima, which branches at each.
static constexpr unsigned kMaxMinimumDepth = 6;

/// Returns a constant bound on `upper - lower`. Tiling leaves bounds such as
/// `min(128, n - i)` and `min(i + 128, n)`.
static std::optional<uint64_t> getMaxSpan(Value lower, Value upper,
                                          bool isUnsigned,
                                          unsigned depth = kMaxMinimumDepth) {
  APInt low, high;
  if (matchPattern(lower, m_ConstantInt(&low)) &&
      matchPattern(upper, m_ConstantInt(&high))) {
    bool isEmpty = isUnsigned ? high.ule(low) : high.sle(low);
    return isEmpty ? 0 : (high - low).getLimitedValue();
  }
  if (matchPattern(upper, m_Op<arith::AddIOp>(matchers::m_Val(lower),
                                              m_ConstantInt(&high))) &&
      high.isNonNegative())
    return high.getLimitedValue();

  Operation *op = upper.getDefiningOp();
  if (depth == 0 || !isa_and_present<arith::MinSIOp, arith::MinUIOp>(op))
    return std::nullopt;
  std::optional<uint64_t> lhs =
      getMaxSpan(lower, op->getOperand(0), isUnsigned, depth - 1);
  std::optional<uint64_t> rhs =
      getMaxSpan(lower, op->getOperand(1), isUnsigned, depth - 1);
  return lhs && rhs ? std::min(lhs, rhs) : lhs ? lhs : rhs;
}

std::optional<uint64_t> LoopRange::getMaxTripCount() const {
  APInt stride;
  std::optional<uint64_t> span = getMaxSpan(lower, upper, isUnsigned);
  if (!span || !matchPattern(step, m_ConstantInt(&stride)) || stride.isZero())
    return std::nullopt;
  return llvm::divideCeil(*span, stride.getLimitedValue());
}

SmallVector<LoopRange> tpal::getLoopRanges(Operation *op) {
  SmallVector<LoopRange> ranges;
  if (auto loop = dyn_cast<scf::ParallelOp>(op)) {
    for (auto [lower, upper, step] : llvm::zip_equal(
             loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))
      ranges.push_back({lower, upper, step});
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    // Trip counts are computed as `index`.
    Type type = loop.getInductionVar().getType();
    if (type.isIndex() || type.getIntOrFloatBitWidth() <= 64)
      ranges.push_back({loop.getLowerBound(), loop.getUpperBound(),
                        loop.getStep(), loop.getUnsignedCmp()});
  }
  return ranges;
}

SmallVector<Operation *> tpal::findBackwardBranches(Region &region) {
  SmallVector<Operation *> branches;
  SmallPtrSet<Block *, 8> seen;
  for (Block &block : region) {
    seen.insert(&block);
    if (llvm::any_of(block.getSuccessors(),
                     [&](Block *target) { return seen.contains(target); }))
      branches.push_back(block.getTerminator());
  }
  return branches;
}

//===----------------------------------------------------------------------===//
// Single operations
//===----------------------------------------------------------------------===//

/// Returns the cost of an op on one element, not counting its regions.
static uint64_t getScalarCost(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() ||
      isa<CastOpInterface, CheckOp, FitsOp, IsLogOp, JtpptOp, PrpptOp>(op))
    return 0;
  if (isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
          arith::RemUIOp, arith::CeilDivSIOp, arith::CeilDivUIOp,
          arith::FloorDivSIOp, math::SqrtOp, math::RsqrtOp>(op))
    return kDivisionCost;
  if (isa<math::AbsFOp, math::AbsIOp, math::CopySignOp, math::FmaOp,
          math::FloorOp, math::CeilOp, math::RoundEvenOp, math::CtPopOp,
          math::CountLeadingZerosOp, math::CountTrailingZerosOp>(op))
    return 1;
  if (isLibraryMath(op))
    return kLibraryMathCost / (op->hasAttr(kVectorMathAttrName) ? kLanes : 1);
  // One that computes nothing only loads.
  if (auto atomic = dyn_cast<memref::GenericAtomicRMWOp>(op))
    return llvm::hasSingleElement(atomic.body().front()) ? 1 : kAtomicCost;
  if (isa<memref::AtomicRMWOp>(op))
    return kAtomicCost;
  if (isa<ScanOp, UpdateOp>(op))
    return 2;
  if (isa<ContainerOp, memref::AllocOp, memref::DeallocOp>(op))
    return kAllocationCost;
  return 1;
}

/// Returns how many machine vectors the op's widest value takes.
static uint64_t countMachineVectors(Operation *op) {
  uint64_t elements = 1;
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (auto vector = dyn_cast<VectorType>(type))
        elements = std::max<uint64_t>(elements, vector.getNumElements());
  return llvm::divideCeil(elements, 2 * kLanes);
}

uint64_t tpal::getOwnCost(Operation *op) {
  return getScalarCost(op) * countMachineVectors(op);
}

bool tpal::isLibraryMath(Operation *op) {
  return isa<arith::RemFOp>(op) ||
         isa_and_present<math::MathDialect>(op->getDialect());
}

bool tpal::hasVectorForm(Operation *op) {
  return !isa<CallOpInterface>(op) &&
         (getScalarCost(op) <= 1 || isa<arith::DivFOp, math::SqrtOp>(op) ||
          op->hasAttr(kVectorMathAttrName)) &&
         llvm::none_of(op->getOperandTypes(), llvm::IsaPred<VectorType>);
}

bool tpal::looksVectorisable(Operation *loop) {
  Block &body = loop->getRegion(0).front();
  DenseSet<Value> varying{body.getArgument(getLoopRanges(loop).size() - 1)};
  DenseSet<Value> loaded;
  auto isIn = [](const DenseSet<Value> &set) {
    return [&](Value value) { return set.contains(value); };
  };
  for (Operation &op : body.without_terminator()) {
    if (isa<GuardOp, ViewOp>(op))
      continue;
    if (op.getNumRegions() || !hasVectorForm(&op))
      return false;
    ValueRange indices =
        llvm::TypeSwitch<Operation *, ValueRange>(&op)
            .Case<memref::LoadOp, memref::StoreOp>(
                [](auto access) { return access.getIndices(); })
            .Default(ValueRange());
    if (!indices.empty() && (llvm::any_of(indices.drop_back(), isIn(varying)) ||
                             loaded.contains(indices.back())))
      return false;
    if (!llvm::any_of(op.getOperands(), isIn(varying)))
      continue;
    varying.insert_range(op.getResults());
    if (isa<memref::LoadOp>(op) || llvm::any_of(op.getOperands(), isIn(loaded)))
      loaded.insert_range(op.getResults());
  }
  return true;
}

/// Returns how many iterations of a vectorised `loop` run at once. Indices are
/// mostly for addresses, which stay scalar.
static uint64_t countLanes(Operation *loop) {
  uint64_t widest = 32;
  for (Operation &op : loop->getRegion(0).getOps())
    for (Type type :
         llvm::concat<Type>(op.getOperandTypes(), op.getResultTypes()))
      if (type.isIntOrFloat())
        widest = std::max<uint64_t>(widest, type.getIntOrFloatBitWidth());
  return std::max<uint64_t>(kVectorBits / widest, 1);
}

//===----------------------------------------------------------------------===//
// EffortAnalysis
//===----------------------------------------------------------------------===//

EffortAnalysis::EffortAnalysis(Operation *module) {
  // Callees come first. A recursive function meets a callee with no estimate.
  const CallGraph callGraph(module);
  for (auto component = llvm::scc_begin(&callGraph); !component.isAtEnd();
       ++component) {
    for (const CallGraphNode *node : *component) {
      if (node->isExternal())
        continue;
      Region &body = *node->getCallableRegion();
      if (std::optional<Effort> effort = estimate(body, body.getParentOp()))
        functionEfforts[body.getParentOp()] = effort->fixed;
    }
  }
}

std::optional<Effort> EffortAnalysis::estimateIteration(Operation *loop) {
  return estimateBody(loop, loop);
}

std::optional<Effort> EffortAnalysis::estimateBody(Operation *loop,
                                                   Operation *outermost) {
  std::optional<Effort> effort = estimate(loop->getRegion(0), outermost);
  if (!effort)
    return std::nullopt;
  // The loop's own control counts as one.
  effort->fixed = SaturatingAdd<uint64_t>(effort->fixed, 1);
  if (looksVectorisable(loop))
    effort->fixed = std::max<uint64_t>(effort->fixed / countLanes(loop), 1);
  return effort;
}

static void multiply(Effort &effort, uint64_t factor) {
  effort.fixed = SaturatingMultiply(effort.fixed, factor);
  for (Effort::Loop &loop : effort.loops)
    multiply(loop.iteration, factor);
}

static bool isAvailableBefore(Value value, Operation *op) {
  return !op->isAncestor(value.getParentRegion()->getParentOp());
}

/// Returns a value from before `outermost` that `bound` hardly ever passes, on
/// the given `side`; null if none is known. A triangle thus counts as a square.
static Value widenBound(Value bound, Value LoopRange::*side,
                        Operation *outermost) {
  while (!isAvailableBefore(bound, outermost)) {
    APInt offset;
    if (matchPattern(bound, m_Op<arith::AddIOp>(matchers::m_Any(),
                                                m_ConstantInt(&offset))) &&
        offset.abs().ule(kNegligibleOffset)) {
      bound = bound.getDefiningOp()->getOperand(0);
      continue;
    }
    auto argument = dyn_cast<BlockArgument>(bound);
    if (!argument)
      return nullptr;
    SmallVector<LoopRange> ranges =
        getLoopRanges(argument.getOwner()->getParentOp());
    if (argument.getArgNumber() >= ranges.size())
      return nullptr;
    bound = ranges[argument.getArgNumber()].*side;
  }
  return bound;
}

std::optional<Effort> EffortAnalysis::estimateLoop(Operation *loop,
                                                   Operation *outermost) {
  std::optional<Effort> effort = estimateBody(loop, outermost);
  if (!effort)
    return std::nullopt;
  for (LoopRange range : getLoopRanges(loop)) {
    if (std::optional<uint64_t> trips = range.getMaxTripCount()) {
      multiply(*effort, *trips);
      continue;
    }
    // A formula would earn the loops around it a second, short copy.
    if (loop->hasAttr(kBriefAttrName))
      return std::nullopt;
    range.lower = widenBound(range.lower, &LoopRange::lower, outermost);
    range.upper = widenBound(range.upper, &LoopRange::upper, outermost);
    if (!range.lower || !range.upper ||
        !isAvailableBefore(range.step, outermost))
      return std::nullopt;
    effort = Effort{0, {{range, std::move(*effort)}}};
  }
  return effort;
}

std::optional<Effort> EffortAnalysis::estimate(Region &region,
                                               Operation *outermost) {
  if (!findBackwardBranches(region).empty())
    return std::nullopt;
  Effort total;
  for (Operation &op : region.getOps()) {
    std::optional<Effort> effort = estimate(&op, outermost);
    if (!effort)
      return std::nullopt;
    total.fixed = SaturatingAdd(total.fixed, effort->fixed);
    llvm::append_range(total.loops, effort->loops);
  }
  return total;
}

std::optional<Effort> EffortAnalysis::estimate(Operation *op,
                                               Operation *outermost) {
  if (!getLoopRanges(op).empty())
    return estimateLoop(op, outermost);
  if (isa<LoopLikeOpInterface, JoinOp>(op))
    return std::nullopt;
  // Serial code runs none of these.
  if (isa<DeferOp, GuardOp, ViewOp>(op))
    return Effort();
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto known = functionEfforts.find(call.resolveCallableInTable(&symbols));
    if (known == functionEfforts.end())
      return std::nullopt;
    return Effort{known->second, {}};
  }
  if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    BaseMemRefType type = copy.getSource().getType();
    if (!type.hasStaticShape())
      return std::nullopt;
    return Effort{type.getNumElements() / kLanes, {}};
  }

  // Only one region of a branch runs; all those of a reduction do.
  bool isBranch = isa<scf::IfOp, scf::IndexSwitchOp>(op);
  Effort total;
  for (Region &region : op->getRegions()) {
    std::optional<Effort> effort = estimate(region, outermost);
    if (!effort)
      return std::nullopt;
    total.fixed = isBranch ? std::max(total.fixed, effort->fixed)
                           : SaturatingAdd(total.fixed, effort->fixed);
    llvm::append_range(total.loops, effort->loops);
  }
  total.fixed = SaturatingAdd(total.fixed, getOwnCost(op));
  return total;
}

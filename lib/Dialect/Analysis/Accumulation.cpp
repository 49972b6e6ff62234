//===- Accumulation.cpp - Recognising reductions --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/Accumulation.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tpal;
using arith::FastMathFlags;

template <typename Op>
static bool is(OperationName name) {
  return name.getTypeID() == TypeID::get<Op>();
}

static bool isMonoidOperator(Operation *op) {
  return isa<arith::AddIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp,
             arith::XOrIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
             arith::MaxUIOp, arith::AddFOp, arith::MulFOp, arith::MinimumFOp,
             arith::MaximumFOp, arith::MinNumFOp, arith::MaxNumFOp,
             complex::AddOp, complex::MulOp>(op);
}

/// Returns the name of the operator that `op` applies to an accumulator, which
/// `isFirst` of its operands or else the second; or an empty string.
static StringRef getOperatorName(Operation *op, bool isFirst) {
  if (isMonoidOperator(op))
    return op->getName().getStringRef();
  if (isFirst && isa<arith::SubIOp>(op))
    return arith::AddIOp::getOperationName();
  if (isFirst && isa<arith::SubFOp>(op))
    return arith::AddFOp::getOperationName();
  if (isFirst && isa<arith::DivFOp>(op))
    return arith::MulFOp::getOperationName();
  if (isFirst && isa<complex::SubOp>(op))
    return complex::AddOp::getOperationName();
  return {};
}

/// Returns the name of the op that `select` spells as a compare and a select,
/// or an empty string. Floats do not qualify: a NaN makes them order-dependent.
static StringRef getMinMaxName(arith::SelectOp select) {
  auto compare = select.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!compare || !compare->hasOneUse())
    return {};
  auto arms = std::pair(select.getTrueValue(), select.getFalseValue());
  Value lhs = compare.getLhs(), rhs = compare.getRhs();
  bool picksLhs = arms == std::pair(lhs, rhs);
  if (!picksLhs && arms != std::pair(rhs, lhs))
    return {};

  StringRef minSigned = arith::MinSIOp::getOperationName();
  StringRef maxSigned = arith::MaxSIOp::getOperationName();
  StringRef minUnsigned = arith::MinUIOp::getOperationName();
  StringRef maxUnsigned = arith::MaxUIOp::getOperationName();
  switch (compare.getPredicate()) {
  case arith::CmpIPredicate::slt:
  case arith::CmpIPredicate::sle:
    return picksLhs ? minSigned : maxSigned;
  case arith::CmpIPredicate::sgt:
  case arith::CmpIPredicate::sge:
    return picksLhs ? maxSigned : minSigned;
  case arith::CmpIPredicate::ult:
  case arith::CmpIPredicate::ule:
    return picksLhs ? minUnsigned : maxUnsigned;
  case arith::CmpIPredicate::ugt:
  case arith::CmpIPredicate::uge:
    return picksLhs ? maxUnsigned : minUnsigned;
  default:
    return {};
  }
}

namespace {
/// The values that derive from an accumulator, and the ops that use them.
class Flow {
public:
  Flow(BlockArgument accumulator, OpOperand &updated) {
    values.insert(accumulator);
    for (unsigned next = 0; next < values.size(); ++next)
      for (OpOperand &use : values[next].getUses())
        if (&use != &updated)
          follow(use);
  }

  bool contains(Value value) const { return values.contains(value); }
  ArrayRef<Operation *> getUsers() const { return users.getArrayRef(); }

  /// Whether `op` hands the accumulator on along all its paths, unchanged and
  /// without looking at it.
  bool isForwardedBy(Operation *op) const;

  /// Returns the name of the operator with which `op` adds something to the
  /// accumulator, or an empty string.
  StringRef getOperatorAppliedBy(Operation *op) const;

private:
  void follow(OpOperand &use);
  /// For a branch or a loop. Poison stands where a path has no use for it.
  bool isPassedOnBy(Operation *op) const;
  unsigned count(ValueRange range) const {
    return llvm::count_if(range, [&](Value value) { return contains(value); });
  }

  SetVector<Value> values;
  SetVector<Operation *> users;
  /// What the branches and loops among the users make of their operands.
  RegionBranchSuccessorMapping flows;
};
} // namespace

void Flow::follow(OpOperand &use) {
  Operation *user = use.getOwner();
  // A terminator stands for its parent, unless it leaves the matched block.
  if (user->hasTrait<OpTrait::IsTerminator>() &&
      user->getBlock() != cast<BlockArgument>(values.front()).getOwner())
    user = user->getParentOp();
  bool isNew = users.insert(user);
  if (!isa<scf::ForOp, scf::IfOp, scf::WhileOp>(user))
    return values.insert_range(user->getResults());
  if (isNew)
    cast<RegionBranchOpInterface>(user).getSuccessorOperandInputMapping(flows);
  values.insert_range(flows.lookup(&use));
}

bool Flow::isPassedOnBy(Operation *op) const {
  SmallVector<Operation *> owners{op};
  for (Region &region : op->getRegions())
    if (!region.empty())
      owners.push_back(region.front().getTerminator());
  for (Operation *owner : owners)
    for (OpOperand &operand : owner->getOpOperands())
      if (contains(operand.get()) != (count(flows.lookup(&operand)) != 0) &&
          !operand.get().getDefiningOp<ub::PoisonOp>())
        return false;
  return true;
}

bool Flow::isForwardedBy(Operation *op) const {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([&](arith::SelectOp select) {
        return !contains(select.getCondition()) &&
               count(select.getOperands()) == 2;
      })
      .Case([&](arith::CmpIOp compare) {
        // Half of a minimum or maximum; its select is checked on its own.
        auto select = compare->hasOneUse()
                          ? dyn_cast<arith::SelectOp>(*compare->user_begin())
                          : nullptr;
        return select && select.getCondition() == compare &&
               !getMinMaxName(select).empty();
      })
      .Case<scf::ForOp, scf::IfOp, scf::WhileOp>(
          [&](Operation *) { return isPassedOnBy(op); })
      .Default(false);
}

StringRef Flow::getOperatorAppliedBy(Operation *op) const {
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return count(op->getOperands().drop_front()) == 1 ? getMinMaxName(select)
                                                      : StringRef();
  if (count(op->getOperands()) != 1)
    return {};
  if (isa<math::FmaOp>(op) && contains(op->getOperand(2)))
    return arith::AddFOp::getOperationName();
  return getOperatorName(op, contains(op->getOperand(0)));
}

std::optional<Accumulation> Accumulation::matchStep(Operation *op,
                                                    Value accumulator) {
  if (!op || llvm::count(op->getOperands(), accumulator) != 1 ||
      isa<TensorType>(accumulator.getType()))
    return std::nullopt;
  StringRef name = getOperatorName(op, op->getOperand(0) == accumulator);
  if (name.empty())
    return std::nullopt;
  return Accumulation(accumulator, OperationName(name, op->getContext()),
                      FastMathFlags::none, {op});
}

std::optional<Accumulation> Accumulation::match(BlockArgument accumulator,
                                                OpOperand &updated) {
  Type element = getElementTypeOrSelf(accumulator.getType());
  if (isa<TensorType, BaseMemRefType>(accumulator.getType()) ||
      !isa<IntegerType, IndexType, FloatType, ComplexType>(element))
    return std::nullopt;

  Flow flow(accumulator, updated);
  if (!flow.contains(updated.get()))
    return std::nullopt;

  StringRef combiner;
  FastMathFlags fastMath = FastMathFlags::fast;
  SmallVector<Operation *> steps;
  for (Operation *user : flow.getUsers()) {
    if (flow.isForwardedBy(user))
      continue;
    StringRef applied = flow.getOperatorAppliedBy(user);
    if (applied.empty() || (!combiner.empty() && applied != combiner))
      return std::nullopt;
    combiner = applied;
    steps.push_back(user);
    if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(user))
      fastMath = fastMath & flagged.getFastMathFlagsAttr().getValue();
  }
  if (steps.empty())
    return std::nullopt;
  return Accumulation(accumulator,
                      OperationName(combiner, accumulator.getContext()),
                      fastMath, std::move(steps));
}

std::optional<Accumulation> Accumulation::matchCombiner(Block &combiner) {
  Operation &first = combiner.front();
  if (!llvm::hasNItems(combiner, 2) || !isMonoidOperator(&first) ||
      !llvm::is_contained(first.getOperands(), combiner.getArgument(1)))
    return std::nullopt;
  return match(combiner.getArgument(0), combiner.back().getOpOperand(0));
}

static APInt getIntegerIdentity(OperationName combiner, unsigned width) {
  if (is<arith::MulIOp>(combiner))
    return APInt(width, 1);
  if (is<arith::AndIOp>(combiner) || is<arith::MinUIOp>(combiner))
    return APInt::getAllOnes(width);
  if (is<arith::MinSIOp>(combiner))
    return APInt::getSignedMaxValue(width);
  if (is<arith::MaxSIOp>(combiner))
    return APInt::getSignedMinValue(width);
  return APInt::getZero(width);
}

// Upstream's arith::getIdentityValue gives +0.0 for a sum, which loses the sign
// of a sum of negative zeros, and does not know `index`.
static APFloat getFloatIdentity(OperationName combiner, FloatType type,
                                FastMathFlags fastMath) {
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  if (is<arith::AddFOp>(combiner))
    return APFloat::getZero(semantics, /*Negative=*/true);
  if (is<arith::MulFOp>(combiner))
    return APFloat::getOne(semantics);

  bool skipsNaN =
      is<arith::MinNumFOp>(combiner) || is<arith::MaxNumFOp>(combiner);
  if (skipsNaN && !bitEnumContainsAll(fastMath, FastMathFlags::nnan))
    return APFloat::getQNaN(semantics);
  bool isMax =
      is<arith::MaximumFOp>(combiner) || is<arith::MaxNumFOp>(combiner);
  if (bitEnumContainsAll(fastMath, FastMathFlags::ninf) ||
      !APFloat::semanticsHasInf(semantics))
    return APFloat::getLargest(semantics, /*Negative=*/isMax);
  return APFloat::getInf(semantics, /*Negative=*/isMax);
}

Value Accumulation::createIdentity(OpBuilder &builder, Location loc) const {
  if (auto complexType = dyn_cast<ComplexType>(type)) {
    auto part = cast<FloatType>(complexType.getElementType());
    bool isProduct = is<complex::MulOp>(combiner);
    return complex::ConstantOp::create(
        builder, loc, type,
        builder.getArrayAttr(
            {builder.getFloatAttr(part, isProduct ? 1.0 : -0.0),
             builder.getFloatAttr(part, -0.0)}));
  }

  Type element = getElementTypeOrSelf(type);
  TypedAttr identity;
  if (auto floatType = dyn_cast<FloatType>(element)) {
    identity = builder.getFloatAttr(
        element, getFloatIdentity(combiner, floatType, fastMath));
  } else {
    unsigned width = element.isIndex() ? IndexType::kInternalStorageBitWidth
                                       : element.getIntOrFloatBitWidth();
    identity =
        builder.getIntegerAttr(element, getIntegerIdentity(combiner, width));
  }
  if (auto vectorType = dyn_cast<VectorType>(type))
    identity = DenseElementsAttr::get(vectorType, Attribute(identity));
  return arith::ConstantOp::create(builder, loc, identity);
}

Value Accumulation::createCombination(OpBuilder &builder, Location loc,
                                      Value lhs, Value rhs) const {
  OperationState state(loc, combiner, {lhs, rhs}, type);
  Operation *op = builder.create(state);
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
    op->setAttr(flagged.getFastMathAttrName(),
                builder.getAttr<arith::FastMathFlagsAttr>(fastMath));
  return op->getResult(0);
}

void Accumulation::isolateContribution() const {
  auto argument = cast<BlockArgument>(accumulator);
  auto builder = OpBuilder::atBlockBegin(argument.getOwner());
  argument.replaceAllUsesWith(createIdentity(builder, argument.getLoc()));
  for (Operation *step : steps) {
    dropOverflowFlags(step);
    // The identity is only known to satisfy the flags that all steps share.
    if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(step))
      step->setAttr(flagged.getFastMathAttrName(),
                    builder.getAttr<arith::FastMathFlagsAttr>(fastMath));
  }
}

/// Whether `op` makes a float that is not simply one of its operands.
static bool computesFloat(Operation *op) {
  bool makesFloat = llvm::any_of(op->getResultTypes(), [](Type type) {
    return isa<FloatType, ComplexType>(getElementTypeOrSelf(type));
  });
  return makesFloat && op->getNumRegions() == 0 &&
         !op->hasTrait<OpTrait::ConstantLike>() &&
         !isa<arith::BitcastOp, arith::ExtFOp, arith::MaximumFOp,
              arith::MaxNumFOp, arith::MinimumFOp, arith::MinNumFOp,
              arith::NegFOp, arith::SelectOp, complex::CreateOp, complex::ImOp,
              complex::ReOp, LLVM::ExtractValueOp, LLVM::SelectOp, math::AbsFOp,
              memref::LoadOp>(op);
}

bool tpal::mayRound(Region &combiner, SymbolTableCollection &symbols) {
  SetVector<Region *> regions;
  regions.insert(&combiner);
  auto visit = [&](Operation *op) {
    auto call = dyn_cast<CallOpInterface>(op);
    auto callee = dyn_cast_if_present<CallableOpInterface>(
        call ? call.resolveCallableInTable(&symbols) : nullptr);
    if (Region *body = callee ? callee.getCallableRegion() : nullptr)
      regions.insert(body);
    else if (computesFloat(op))
      return WalkResult::interrupt();
    return WalkResult::advance();
  };
  for (unsigned next = 0; next < regions.size(); ++next)
    if (regions[next]->walk(visit).wasInterrupted())
      return true;
  return false;
}

void tpal::dropOverflowFlags(Operation *op) {
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flagged.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(
                    op->getContext(), arith::IntegerOverflowFlags::none));
}

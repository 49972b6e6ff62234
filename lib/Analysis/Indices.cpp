//===- Indices.cpp - Integers as polynomials ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/Indices.h"

#include "TPAL/Dialect/Analysis/Accumulation.h"
#include "TPAL/Dialect/Analysis/Effort.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tpal;

using arith::CmpIPredicate;

/// A larger polynomial is no index, and repeated products would square its
/// size.
constexpr size_t kMaxDegree = 4, kMaxTerms = 24;
constexpr int64_t kMaxFactorBits = 32;
/// Conditions beyond these are ignored, which keeps each proof quick.
constexpr size_t kMaxFacts = 48;

static unsigned getWidth(Value value) {
  Type type = value.getType();
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

static bool isInteger(Value value) {
  return value.getType().isIntOrIndex() && getWidth(value) <= 64;
}

Value CallContext::getOperand(Value value) const {
  auto parameter = dyn_cast<BlockArgument>(value);
  return parameter && parameter.getOwner() == &callee.front()
             ? call.getOperand(parameter.getArgNumber())
             : nullptr;
}

Symbol IndexAnalysis::createSymbol(Value value, const CallContext *context) {
  bool isAvailable = isOutside(value, context);
  Operation *op = value.getDefiningOp();
  auto isInvariant = [&](Value operand) {
    return isInteger(operand) ? !symbols.varies(get(operand, context))
                              : isOutside(operand, context);
  };
  bool varies = !isAvailable &&
                !(op && op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
                  llvm::all_of(op->getOperands(), isInvariant));
  Symbol symbol = symbols.add({varies, /*counts=*/false, value, std::nullopt,
                               context, isAvailable && isInteger(value)});
  if (value.getType().isInteger(1))
    symbols[symbol].facts = {Polynomial::of(symbol),
                             1 - Polynomial::of(symbol)};
  return symbol;
}

Polynomial IndexAnalysis::get(OpFoldResult integer,
                              const CallContext *context) {
  auto value = dyn_cast<Value>(integer);
  if (auto constant = getConstantAPIntValue(integer);
      constant && constant->first.getBitWidth() <= 64)
    return constant->first.getBitWidth() == 1 ? constant->first.getBoolValue()
                                              : constant->first.getSExtValue();
  if (auto known = values.find({value, context}); known != values.end())
    return known->second;

  std::optional<Polynomial> result;
  if (isInteger(value))
    result = isa<OpResult>(value)
                 ? evaluate(cast<OpResult>(value), context)
                 : evaluate(cast<BlockArgument>(value), context);
  if (!result || result->getDegree() > kMaxDegree ||
      result->getTerms().size() > kMaxTerms)
    result = Polynomial::of(createSymbol(value, context));
  return values[{value, context}] = *result;
}

Symbol IndexAnalysis::getIterationNumber(unsigned dim) {
  Value inductionVar = scope->getRegion(0).getArgument(dim);
  get(inductionVar, nullptr);
  return iterationNumbers.lookup({inductionVar, nullptr});
}

Polynomial IndexAnalysis::evaluate(BlockArgument argument,
                                   const CallContext *context) {
  if (Value passed = context ? context->getOperand(argument) : nullptr;
      passed && !context->isBlurred)
    return get(passed, context->caller);
  Operation *loop = argument.getOwner()->getParentOp();
  SmallVector<LoopRange> ranges = getLoopRanges(loop);
  if (argument.getArgNumber() >= ranges.size())
    return Polynomial::of(createSymbol(argument, context));

  const LoopRange &range = ranges[argument.getArgNumber()];
  bool isOuter = isOutside(argument, context);
  Symbol number = symbols.add({/*varies=*/!isOuter, /*counts=*/!isOuter});
  iterationNumbers[{argument, context}] = number;
  symbols[number].facts = {Polynomial::of(number)};
  if (range.isUnsigned)
    return Polynomial::of(createSymbol(argument, context));

  // Only for the scope is a product with the step worth its cost: elsewhere the
  // number is the distance from the lower bound.
  Polynomial step = get(range.step, context);
  if (!step.getConstant() && (loop != scope || context))
    step = 1;
  Polynomial value = get(range.lower, context) + step * Polynomial::of(number);
  Polynomial room = get(range.upper, context) - 1 - value;
  symbols[number].facts.append({room, step - 1});
  if (!isOuter)
    return value;
  // A test can use the variable itself, but not the number.
  Symbol own = createSymbol(argument, context);
  addEquality(symbols[own].facts, Polynomial::of(own) - value);
  return Polynomial::of(own);
}

Polynomial IndexAnalysis::getSize(Value memref, unsigned dim,
                                  const CallContext *context) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (type && !type.isDynamicDim(dim))
    return type.getDimSize(dim);
  if (Value passed = context ? context->getOperand(memref) : nullptr;
      passed && !context->isBlurred)
    return getSize(passed, dim, context->caller);
  if (auto cast = memref.getDefiningOp<memref::CastOp>();
      cast && cast.getSource().getType().hasRank())
    return getSize(cast.getSource(), dim, context);
  if (auto reshape = memref.getDefiningOp<ReshapeOp>())
    return get(reshape.getSizes()[dim], context);
  if (type &&
      isa_and_present<memref::SubViewOp, memref::AllocOp, memref::AllocaOp>(
          memref.getDefiningOp())) {
    auto subview = memref.getDefiningOp<memref::SubViewOp>();
    ValueRange dynamic = subview ? ValueRange(subview.getSizes())
                                 : memref.getDefiningOp()->getOperands();
    return get(dynamic[type.getDynamicDimIndex(dim)], context);
  }

  auto [size, isNew] = sizes.try_emplace({{memref, context}, dim});
  if (isNew) {
    bool isAvailable = isOutside(memref, context);
    size->second = symbols.add({/*varies=*/!isAvailable, /*counts=*/false,
                                memref, dim, context, isAvailable});
    symbols[size->second].facts = {Polynomial::of(size->second)};
  }
  return Polynomial::of(size->second);
}

std::optional<Polynomial>
IndexAnalysis::evaluateCast(Operation *cast, const CallContext *context) {
  Value source = cast->getOperand(0), result = cast->getResult(0);
  if (!isInteger(source) || getWidth(source) > getWidth(result))
    return std::nullopt;
  Polynomial value = get(source, context);
  bool isUnsigned = isa<arith::ExtUIOp, arith::IndexCastUIOp>(cast);
  if (getWidth(source) == 1)
    return isUnsigned ? value : 0 - value;
  if (!isUnsigned || getWidth(source) == getWidth(result) ||
      symbols.imply(getFacts(cast->getBlock(), context), value))
    return value;
  Symbol symbol = createSymbol(result, context);
  auto most = static_cast<int64_t>(llvm::maxUIntN(getWidth(source)));
  symbols[symbol].facts = {Polynomial::of(symbol),
                           most - Polynomial::of(symbol)};
  return Polynomial::of(symbol);
}

std::optional<Polynomial>
IndexAnalysis::evaluateDivision(Operation *op, const CallContext *context) {
  int64_t divisor = get(op->getOperand(1), context).getConstant().value_or(-1);
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(op))
    divisor = divisor >= 0 && divisor < 63 ? int64_t{1} << divisor : -1;
  else if (isa<arith::AndIOp>(op))
    divisor =
        llvm::isMask_64(divisor) && divisor < INT64_MAX ? divisor + 1 : -1;
  if (divisor <= 0)
    return std::nullopt;

  Polynomial dividend = get(op->getOperand(0), context);
  bool isRemainder = isa<arith::AndIOp, arith::RemSIOp, arith::RemUIOp>(op);
  bool roundsDown =
      isa<arith::AndIOp, arith::FloorDivSIOp, arith::ShRSIOp>(op) ||
      (isa<arith::RemUIOp>(op) && llvm::isPowerOf2_64(divisor)) ||
      symbols.imply(getFacts(op->getBlock(), context), dividend);
  if (!roundsDown && !isa<arith::DivSIOp, arith::RemSIOp>(op)) {
    Symbol symbol = createSymbol(op->getResult(0), context);
    if (isRemainder)
      symbols[symbol].facts = {Polynomial::of(symbol),
                               divisor - 1 - Polynomial::of(symbol)};
    return Polynomial::of(symbol);
  }

  std::tuple key(dividend, divisor, roundsDown);
  bool isNew = !quotients.count(key);
  Symbol quotient =
      isNew ? symbols.add({symbols.varies(dividend)}) : quotients[key];
  Polynomial remainder = dividend - divisor * Polynomial::of(quotient);
  // Two signed divisions with the same dividend round alike, so may share it.
  if (isNew) {
    quotients[key] = quotient;
    symbols[quotient].facts = {remainder + (roundsDown ? 0 : divisor - 1),
                               divisor - 1 - remainder};
  }
  if (!isRemainder && isOutside(op->getResult(0), context)) {
    symbols[quotient].value = op->getResult(0);
    symbols[quotient].isAvailable = true;
  }
  return isRemainder ? remainder : Polynomial::of(quotient);
}

/// For a select, a minimum or a maximum.
std::optional<Polynomial>
IndexAnalysis::evaluateChoice(Operation *op, const CallContext *context) {
  const Facts &known = getFacts(op->getBlock(), context);
  Polynomial first = get(op->getOperands().take_back(2)[0], context);
  Polynomial second = get(op->getOperands().back(), context);
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    for (bool holds : {true, false}) {
      Facts supposed = known;
      addCondition(supposed, select.getCondition(), holds, context);
      if (symbols.areContradictory(supposed))
        return holds ? second : first;
    }
    if (getSignTest(select) && !isOutside(select, context)) {
      Symbol shift = createSymbol(select, context);
      symbols[shift].value = nullptr;
      symbols[shift].unwrapped = {second, known};
      return second + Polynomial::of(shift);
    }
    if (!(first - second).getConstant())
      return std::nullopt;
    return second + (first - second) * get(select.getCondition(), context);
  }

  if (isa<arith::MinUIOp, arith::MaxUIOp>(op) &&
      !(symbols.imply(known, first) && symbols.imply(known, second)))
    return std::nullopt;
  int64_t sign = isa<arith::MaxSIOp, arith::MaxUIOp>(op) ? 1 : -1;
  if (symbols.imply(known, (first - second) * sign))
    return first;
  if (symbols.imply(known, (second - first) * sign))
    return second;
  Symbol symbol = createSymbol(op->getResult(0), context);
  Polynomial extreme = Polynomial::of(symbol);
  symbols[symbol].facts = {(extreme - first) * sign, (extreme - second) * sign};
  if (sign < 0)
    symbols[symbol].candidates = {first, second};
  if (sign < 0 && symbols.imply(known, first) && symbols.imply(known, second))
    symbols[symbol].facts.push_back(extreme);
  return extreme;
}

std::optional<Polynomial> IndexAnalysis::evaluate(OpResult result,
                                                  const CallContext *context) {
  Operation *op = result.getOwner();
  auto operand = [&](unsigned number) {
    return get(op->getOperand(number), context);
  };
  if (getWidth(result) == 1)
    return std::nullopt;
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    auto type = dyn_cast<MemRefType>(dim.getSource().getType());
    std::optional<int64_t> index = dim.getConstantIndex();
    if (!type || !index || *index < 0 || *index >= type.getRank())
      return std::nullopt;
    return getSize(dim.getSource(), *index, context);
  }
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp,
          arith::IndexCastUIOp>(op))
    return evaluateCast(op, context);
  if (isa<arith::AndIOp, arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
          arith::RemSIOp, arith::RemUIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
    return evaluateDivision(op, context);
  if (isa<arith::MaxSIOp, arith::MaxUIOp, arith::MinSIOp, arith::MinUIOp,
          arith::SelectOp>(op))
    return evaluateChoice(op, context);
  if (auto scan = dyn_cast<ScanOp>(op);
      scan && result == scan.getAfter() && isCount(scan))
    return get(scan.getBefore(), context) + operand(0);

  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (!flags || (getWidth(result) < 64 && !flags.hasNoSignedWrap()))
    return std::nullopt;
  if (isa<arith::AddIOp>(op))
    return operand(0) + operand(1);
  if (isa<arith::SubIOp>(op))
    return operand(0) - operand(1);
  // A product with a huge constant is a hash, which does wrap.
  auto isHuge = [&](unsigned number) {
    return !llvm::isInt<kMaxFactorBits>(
        operand(number).getConstant().value_or(0));
  };
  if (isa<arith::MulIOp>(op) && !isHuge(0) && !isHuge(1))
    return operand(0) * operand(1);
  if (isa<arith::ShLIOp>(op))
    if (std::optional<int64_t> bits = operand(1).getConstant();
        bits && *bits >= 0 && *bits < kMaxFactorBits)
      return operand(0) * (int64_t{1} << *bits);
  return std::nullopt;
}

void IndexAnalysis::addCondition(Facts &facts, Value condition, bool holds,
                                 const CallContext *context) {
  addEquality(facts, get(condition, context) - holds);
  Operation *op = condition.getDefiningOp();
  if (holds ? isa_and_present<arith::AndIOp>(op)
            : isa_and_present<arith::OrIOp>(op)) {
    // A condition that shares its parts could else be met ever so often.
    if (facts.size() < kMaxFacts)
      for (Value part : op->getOperands())
        addCondition(facts, part, holds, context);
    return;
  }
  if (isa_and_present<arith::XOrIOp>(op) &&
      matchPattern(op->getOperand(1), m_One()))
    return addCondition(facts, op->getOperand(0), !holds, context);
  auto compare = dyn_cast_if_present<arith::CmpIOp>(op);
  if (!compare || !isInteger(compare.getLhs()) ||
      getWidth(compare.getLhs()) == 1)
    return;

  Polynomial lhs = get(compare.getLhs(), context);
  Polynomial rhs = get(compare.getRhs(), context);
  auto addOrder = [&](const Polynomial &less, const Polynomial &greater,
                      int64_t gap, bool isUnsigned) {
    if (isUnsigned && !symbols.imply(facts, greater))
      return;
    facts.push_back(greater - less - gap);
    if (isUnsigned)
      facts.push_back(less);
  };
  CmpIPredicate predicate =
      holds ? compare.getPredicate()
            : arith::invertPredicate(compare.getPredicate());
  bool isUnsigned = predicate >= CmpIPredicate::ult;
  switch (predicate) {
  case CmpIPredicate::eq:
    return addEquality(facts, lhs - rhs);
  case CmpIPredicate::ne:
    if (symbols.imply(facts, lhs - rhs))
      facts.push_back(lhs - rhs - 1);
    else if (symbols.imply(facts, rhs - lhs))
      facts.push_back(rhs - lhs - 1);
    return;
  case CmpIPredicate::slt:
  case CmpIPredicate::ult:
    return addOrder(lhs, rhs, 1, isUnsigned);
  case CmpIPredicate::sle:
  case CmpIPredicate::ule:
    return addOrder(lhs, rhs, 0, isUnsigned);
  case CmpIPredicate::sgt:
  case CmpIPredicate::ugt:
    return addOrder(rhs, lhs, 1, isUnsigned);
  case CmpIPredicate::sge:
  case CmpIPredicate::uge:
    return addOrder(rhs, lhs, 0, isUnsigned);
  }
}

const Facts &IndexAnalysis::getFacts(Block *block, const CallContext *context) {
  if (auto known = blockFacts.find({block, context}); known != blockFacts.end())
    return known->second;
  Operation *parent = block->getParentOp();
  Facts facts;
  if (!isa<FunctionOpInterface>(parent) && parent->getBlock())
    facts = getFacts(parent->getBlock(), context);
  else if (context)
    facts = getFacts(context->call->getBlock(), context->caller);

  if (auto branch = dyn_cast<scf::IfOp>(parent);
      branch && facts.size() < kMaxFacts)
    addCondition(facts, branch.getCondition(), block == branch.thenBlock(),
                 context);
  for (unsigned dim : llvm::seq(getLoopRanges(parent).size())) {
    Value inductionVar = block->getArgument(dim);
    get(inductionVar, context);
    facts.push_back(
        Polynomial::of(iterationNumbers.lookup({inductionVar, context})));
  }
  return blockFacts[{block, context}] = facts;
}

bool tpal::isCount(Operation *op) {
  if (!isa<memref::AtomicRMWOp, ScanOp, UpdateOp>(op) ||
      !isInteger(op->getOperand(0)) || getWidth(op->getOperand(0)) < 32)
    return false;
  if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op))
    return atomic.getKind() == arith::AtomicRMWKind::addi;
  std::optional<Accumulation> known =
      Accumulation::matchCombiner(op->getRegion(0).front());
  return known && isa<arith::AddIOp>(op->getRegion(0).front().front());
}

arith::CmpIOp tpal::getSignTest(Value value) {
  auto select = value.getDefiningOp<arith::SelectOp>();
  auto compare =
      select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  return compare && compare.getPredicate() == CmpIPredicate::slt &&
                 matchPattern(compare.getRhs(), m_Zero()) &&
                 compare.getLhs() == select.getFalseValue()
             ? compare
             : nullptr;
}

//===- Updates.cpp - Updates and scans, alike -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Updates.h"

#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace mlir::tpal;

Update Update::create(OpBuilder &builder, Location loc, bool isScan,
                      Value value, Value array, ValueRange indices,
                      function_ref<Value(OpBuilder &, Value, Value)> combine) {
  Type type = value.getType();
  Operation *op =
      isScan ? ScanOp::create(builder, loc, type, type, value, array, indices,
                              nullptr)
             : UpdateOp::create(builder, loc, value, array, indices, nullptr)
                   .getOperation();
  OpBuilder::InsertionGuard guard(builder);
  Block *body =
      builder.createBlock(&op->getRegion(0), {}, {type, type}, {loc, loc});
  YieldOp::create(builder, loc,
                  combine(builder, body->getArgument(0), body->getArgument(1)));
  return Update(op);
}

Update Update::create(OpBuilder &builder, Location loc, bool isScan,
                      Value value, Value array, ValueRange indices,
                      const Accumulation &accumulation) {
  return create(builder, loc, isScan, value, array, indices,
                [&](OpBuilder &nested, Value lhs, Value rhs) {
                  return accumulation.createCombination(nested, loc, lhs, rhs);
                });
}

bool Update::combinesLike(Update other) const {
  if (commutes() && other.commutes())
    return getCombiner().front().front().getName() ==
           other.getCombiner().front().front().getName();
  return OperationEquivalence::isRegionEquivalentTo(
      &getCombiner(), &other.getCombiner(),
      OperationEquivalence::IgnoreLocations);
}

bool Update::multipliesFloats() const {
  Block &body = getCombiner().front();
  return llvm::hasNItems(body, 2) &&
         isa<arith::MulFOp, complex::MulOp>(body.front());
}

TypedAttr Update::getDeclaredIdentity() const {
  auto scan = dyn_cast<ScanOp>(op);
  return scan ? scan.getIdentityAttr() : cast<UpdateOp>(op).getIdentityAttr();
}

bool Update::hasIdentity() const {
  Type type = getValue().getType();
  return (type.isIntOrIndexOrFloat() || isa<ComplexType>(type)) &&
         (commutes() || getDeclaredIdentity());
}

Value Update::createIdentity(OpBuilder &builder) const {
  if (std::optional<Accumulation> known = match())
    return known->createIdentity(builder, op->getLoc());
  return arith::ConstantOp::create(builder, op->getLoc(),
                                   getDeclaredIdentity());
}

Value Update::createCombination(OpBuilder &builder, Value lhs,
                                Value rhs) const {
  return cloneBody(builder, getCombiner().front(), {lhs, rhs}).front();
}

void Update::replaceWithAtomic() {
  if (!getValue().getType().isIntOrFloat())
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  ValueRange indices = op->getOperands().drop_front(2);
  if (isa<arith::AddIOp>(getCombiner().front().front())) {
    memref::AtomicRMWOp::create(builder, arith::AtomicRMWKind::addi, getValue(),
                                getArray().get(), indices);
  } else {
    auto atomic =
        memref::GenericAtomicRMWOp::create(builder, getArray().get(), indices);
    builder.setInsertionPointToStart(&atomic.body().front());
    memref::AtomicYieldOp::create(
        builder,
        createCombination(builder, atomic.getCurrentValue(), getValue()));
  }
  op->erase();
}

Value tpal::createContribution(OpBuilder &builder, Operation *step,
                               Value accumulator) {
  Value other = step->getOperand(step->getOperand(0) == accumulator);
  Location loc = step->getLoc();
  if (isa<arith::SubFOp>(step))
    return arith::NegFOp::create(builder, loc, other);
  if (isa<complex::SubOp>(step))
    return complex::NegOp::create(builder, loc, other);
  if (isa<arith::DivFOp>(step))
    return arith::DivFOp::create(
        builder, loc,
        arith::ConstantOp::create(builder, loc,
                                  builder.getOneAttr(other.getType())),
        other);
  if (!isa<arith::SubIOp>(step))
    return other;
  Value zero = arith::ConstantOp::create(builder, loc,
                                         builder.getZeroAttr(other.getType()));
  return builder.createOrFold<arith::SubIOp>(loc, zero, other);
}

/// Returns the op that defines `value` if that does not come ahead of `op`,
/// which is in its block or in one within that.
static Operation *getLateDefinition(Value value, Operation *op) {
  Operation *definition = value.getDefiningOp();
  return definition && definition->getBlock() == op->getBlock() &&
                 !definition->isBeforeInBlock(op)
             ? definition
             : nullptr;
}

bool tpal::canHoist(Value value, Operation *op) {
  SetVector<Operation *> late;
  if (Operation *definition = getLateDefinition(value, op))
    late.insert(definition);
  for (unsigned next = 0; next < late.size(); ++next) {
    if (late[next] == op || late[next]->getNumRegions() != 0 ||
        !isPure(late[next]))
      return false;
    for (Value operand : late[next]->getOperands())
      if (Operation *definition = getLateDefinition(operand, op))
        late.insert(definition);
  }
  return true;
}

void tpal::hoist(Value value, Operation *op) {
  if (Operation *definition = getLateDefinition(value, op)) {
    for (Value operand : definition->getOperands())
      hoist(operand, op);
    definition->moveBefore(op);
  }
}

std::unique_ptr<Footprint>
tpal::inlineAccesses(Operation *loop, SymbolTableCollection &symbols,
                     function_ref<bool(const Access &)> matches) {
  constexpr unsigned kMaxInlinedCalls = 32;
  for (unsigned count = 0;;) {
    auto footprint = std::make_unique<Footprint>(loop, symbols);
    llvm::MapVector<func::CallOp, func::FuncOp> calls;
    for (const Access &access : footprint->getAccesses()) {
      if (!access.context || !matches(access))
        continue;
      const CallContext *outermost = access.context;
      while (outermost->caller)
        outermost = outermost->caller;
      func::FuncOp callee = outermost->callee;
      if (access.context->isBlurred || !callee.getBody().hasOneBlock() ||
          callee.getNoInline() || outermost->call.getNoInline() ||
          holdsStackAllocation(callee.front()))
        return footprint;
      calls[outermost->call] = callee;
    }
    count += calls.size();
    if (calls.empty() || count > kMaxInlinedCalls)
      return footprint;
    for (auto [call, callee] : calls)
      inlineCall(call, callee);
  }
}

ParOp tpal::makeBinary(ParOp par) {
  unsigned count = par.getNumRegions();
  if (count == 2)
    return par;
  IRRewriter rewriter(par);
  Location loc = par.getLoc();
  auto outer = ParOp::create(rewriter, loc, par.getResultTypes(), 2);
  auto takeBranches = [&](Region &half, unsigned first, unsigned end) {
    if (end - first == 1)
      return half.takeBody(par.getRegion(first));
    SmallVector<Type> types;
    for (unsigned branch : llvm::seq(first, end))
      llvm::append_range(types, par.getYield(branch).getOperandTypes());
    rewriter.createBlock(&half);
    auto inner = ParOp::create(rewriter, loc, types, end - first);
    inner->setAttr(kGeneratedAttrName, rewriter.getUnitAttr());
    for (unsigned branch : llvm::seq(first, end))
      inner.getRegion(branch - first).takeBody(par.getRegion(branch));
    YieldOp::create(rewriter, loc, inner.getResults());
    makeBinary(inner);
  };
  outer->setDiscardableAttrs(par->getDiscardableAttrDictionary());
  takeBranches(outer.getRegion(0), 0, count / 2);
  takeBranches(outer.getRegion(1), count / 2, count);
  rewriter.replaceOp(par, outer);
  return outer;
}

InFlightDiagnostic tpal::remarkSerial(Operation *op) {
  return isa<ParOp>(op) ? emitRemark(op->getLoc(), "'tpal.par' stays serial: ")
                        : remarkSerial(op->getLoc());
}

std::string tpal::describe(const Access &access) {
  if (std::string quoted = quoteSource(access.op->getLoc()); !quoted.empty())
    return quoted;
  std::string text = ("the '" + getWrittenName(access.op) + "'").str();
  if (auto place = access.op->getLoc()->findInstanceOf<FileLineColLoc>())
    text += (" at " + Twine(place.getLine()) + ":" + Twine(place.getColumn()))
                .str();
  return text;
}

std::string tpal::quoteSource(Location loc) {
  auto source = loc->findInstanceOf<NameLoc>();
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!source || !place || !source.getName().strref().starts_with("`"))
    return {};
  return (source.getName().strref() + " on line " + Twine(place.getLine()))
      .str();
}

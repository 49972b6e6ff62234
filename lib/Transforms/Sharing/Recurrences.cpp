//===- Recurrences.cpp - Bring reductions into known forms ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %n = scf.if %x > %m { %k = load %at[%i] ... }   =>   select %x > %m, ...
//   %found = select %hit, true, %found              =>   %found | %hit
//   tpal.check (tpal.fits add %s, %x); %s + %x      =>   %s + %x in i128
//
//===----------------------------------------------------------------------===//

#include "Recurrences.h"

#include "Dependents.h"
#include "TPAL/Dialect/Analysis/Accumulation.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "Updates.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tpal;

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

static bool canSpeculate(scf::IfOp branch, RangeTest *test) {
  auto isBlocked = [](Operation *op) {
    return !isa<CheckOp, memref::LoadOp, scf::IfOp, scf::YieldOp>(op) &&
           (op->getNumRegions() != 0 || !isPure(op));
  };
  auto mayFail = [&](Operation *op) {
    if (auto check = dyn_cast<CheckOp>(op))
      return !test->assume(check.getCondition());
    auto load = dyn_cast<memref::LoadOp>(op);
    OpBuilder builder(op);
    for (auto [dim, index] :
         llvm::enumerate(load ? load.getIndices() : ValueRange()))
      if (!test->assumeBelow(index, builder.createOrFold<memref::DimOp>(
                                        op->getLoc(), load.getMemref(), dim)))
        return true;
    return false;
  };
  return !contains(branch, isBlocked) && !(test && contains(branch, mayFail));
}

static void replaceWithSelects(scf::IfOp branch) {
  IRRewriter rewriter(branch);
  SmallVector<Value> taken = inlineBody(rewriter, *branch.thenBlock()), others;
  if (branch.elseBlock())
    others = inlineBody(rewriter, *branch.elseBlock());
  SmallVector<Value> results;
  for (auto [first, second] : llvm::zip_equal(taken, others))
    results.push_back(rewriter.createOrFold<arith::SelectOp>(
        branch.getLoc(), branch.getCondition(), first, second));
  rewriter.replaceOp(branch, results);
}

void tpal::speculateBranches(scf::ForOp loop, RangeTest *test) {
  SetVector<Operation *> branches;
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    // A branch on a scan has an effect, so it is not among these.
    Dependents dependents(loop, carried);
    for (Operation *user : dependents.getUsers())
      if (auto branch = dyn_cast<scf::IfOp>(user);
          branch && !branches.contains(branch) && canSpeculate(branch, test))
        branch.walk([&](scf::IfOp nested) { branches.insert(nested); });
  }
  for (Operation *branch : branches)
    replaceWithSelects(cast<scf::IfOp>(branch));
}

//===----------------------------------------------------------------------===//
// Flags
//===----------------------------------------------------------------------===//

/// Whether an iteration that starts with `flag` at `bit` surely ends so.
static bool keeps(scf::ForOp loop, BlockArgument flag, bool bit,
                  const Dependents &dependents) {
  // What control flow merges is taken to be `bit`, until a source denies that.
  DenseSet<Value> denied;
  DenseMap<Value, std::optional<bool>> known;
  auto get = [&](Value value) -> std::optional<bool> {
    if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
      return constant.isOne();
    bool isMerged = value == flag || (dependents.contains(value) &&
                                      !dependents.getSources(value).empty());
    return isMerged && !denied.contains(value) ? bit : known.lookup(value);
  };
  auto evaluate = [&](Operation *op) -> std::optional<bool> {
    std::optional<bool> first = get(op->getOperand(0));
    std::optional<bool> second = get(op->getOperand(1));
    if (isa<arith::SelectOp>(op)) {
      std::optional<bool> third = get(op->getOperand(2));
      return first == true     ? second
             : first == false  ? third
             : second == third ? second
                               : std::nullopt;
    }
    if (isa<arith::XOrIOp>(op))
      return first && second ? std::optional(*first != *second) : std::nullopt;
    bool decisive = isa<arith::OrIOp>(op);
    if (first == decisive || second == decisive)
      return decisive;
    return first == second ? first : std::nullopt;
  };
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    loop.walk([&](Operation *op) {
      if (llvm::is_contained(dependents.getUsers(), op))
        known[op->getResult(0)] = evaluate(op);
    });
    for (Value value : dependents.getValues())
      for (OpOperand *source : dependents.getSources(value))
        if (get(source->get()) != bit)
          hasChanged |= denied.insert(value).second;
  }
  return get(loop.getTiedLoopYieldedValue(flag)->get()) == bit;
}

void tpal::normalizeFlag(scf::ForOp loop, BlockArgument flag) {
  Dependents dependents(loop, flag);
  if (!flag.getType().isInteger(1) ||
      !llvm::all_of(dependents.getUsers(), [](Operation *user) {
        return isa<arith::AndIOp, arith::OrIOp, arith::SelectOp, arith::XOrIOp>(
                   user) &&
               user->getResult(0).getType().isInteger(1);
      }))
    return;
  for (bool bit : {true, false}) {
    if (flag.use_empty() || !keeps(loop, flag, bit, dependents))
      continue;
    ImplicitLocOpBuilder builder(flag.getLoc(), loop);
    flag.replaceAllUsesWith(createBool(builder, flag.getLoc(), !bit));
    OpOperand &next = *loop.getTiedLoopYieldedValue(flag);
    builder.setInsertionPoint(next.getOwner());
    next.set(bit ? Value(arith::OrIOp::create(builder, flag, next.get()))
                 : arith::AndIOp::create(builder, flag, next.get()));
    return;
  }
}

//===----------------------------------------------------------------------===//
// Checked arithmetic
//===----------------------------------------------------------------------===//

/// Builds a product of two wide integers that sticks just outside the range of
/// `narrow`. No factor but zero brings it back, so this is associative.
static Value createSaturatingProduct(ImplicitLocOpBuilder &builder, Value lhs,
                                     Value rhs, unsigned narrow) {
  Type type = lhs.getType();
  auto fold = FoldOp::create(builder, type, ValueRange{lhs, rhs});
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&fold.getCombiner(), {}, {type, type},
                                    {fold.getLoc(), fold.getLoc()});
  APInt most = APInt::getOneBitSet(2 * narrow, narrow - 1) + 1;
  Value product = arith::MulIOp::create(builder, body->getArgument(0),
                                        body->getArgument(1));
  product = arith::MinSIOp::create(
      builder, product, arith::ConstantIntOp::create(builder, type, most));
  product = arith::MaxSIOp::create(
      builder, product, arith::ConstantIntOp::create(builder, type, -most));
  YieldOp::create(builder, product);
  return fold.getResult(0);
}

/// Gives `carried`, and all that `accumulation` makes of it, twice the bits.
static void widen(scf::ForOp loop, BlockArgument carried,
                  const Accumulation &accumulation, Location loc,
                  StringAttr message) {
  Type narrow = carried.getType();
  unsigned width = narrow.getIntOrFloatBitWidth();
  Type wide = IntegerType::get(loop.getContext(), 2 * width);
  auto extend = [&](OpOperand &operand) {
    OpBuilder builder(operand.getOwner());
    if (operand.get().getType() == narrow)
      operand.set(
          builder.createOrFold<arith::ExtSIOp>(loc, wide, operand.get()));
  };
  Dependents dependents(loop, carried);
  for (Value value : dependents.getValues())
    value.setType(wide);
  for (Value value : dependents.getValues())
    for (OpOperand *source : dependents.getSources(value))
      extend(*source);
  extend(*loop.getTiedLoopInit(carried));
  for (Operation *step : accumulation.getSteps()) {
    bool isFirst = dependents.contains(step->getOperand(0));
    llvm::for_each(step->getOpOperands(), extend);
    ImplicitLocOpBuilder builder(step->getLoc(), step);
    if (isa<arith::MulIOp>(step))
      IRRewriter(builder).replaceOp(
          step, createSaturatingProduct(builder, step->getOperand(!isFirst),
                                        step->getOperand(isFirst), width));
  }

  Value result = loop.getTiedLoopResult(carried);
  result.setType(wide);
  ImplicitLocOpBuilder builder(loc, loop->getNextNode());
  auto low = arith::TruncIOp::create(builder, narrow, result);
  result.replaceAllUsesExcept(low, low);
  Value fits =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, result,
                            arith::ExtSIOp::create(builder, wide, low));
  CheckOp::create(builder, fits, message, ValueRange());
}

void tpal::widenCheckedArithmetic(scf::ForOp loop) {
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    Dependents dependents(loop, carried);
    auto isPlainCheck = [](Operation *op) {
      return isa<CheckOp>(op) && op->getNumOperands() == 1;
    };
    SmallVector<Operation *> tests;
    SmallVector<std::pair<OpOperand *, Value>> detached;
    for (Operation *user : dependents.getUsers()) {
      if (!isa<FitsOp>(user) || user->use_empty() ||
          !llvm::all_of(user->getUsers(), isPlainCheck))
        continue;
      tests.push_back(user);
      for (OpOperand &operand : user->getOpOperands())
        detached.emplace_back(&operand, operand.get());
    }
    if (tests.empty())
      continue;

    for (auto [operand, value] : detached)
      operand->set(loop.getTiedLoopInit(carried)->get());
    auto accumulation =
        Accumulation::match(carried, *loop.getTiedLoopYieldedValue(carried));
    for (auto [operand, value] : detached)
      operand->set(value);
    // A step that has no test must go on wrapping.
    if (!accumulation ||
        !llvm::all_of(accumulation->getSteps(), [&](Operation *step) {
          return llvm::any_of(tests, [&](Operation *test) {
            return cast<FitsOp>(test).describes(step);
          });
        }))
      continue;

    auto first = cast<CheckOp>(*tests.front()->user_begin());
    Location loc = first.getLoc();
    StringAttr message = first.getMessageAttr();
    for (Operation *test : tests) {
      for (Operation *check : llvm::make_early_inc_range(test->getUsers()))
        check->erase();
      test->erase();
    }
    widen(loop, carried, *accumulation, loc, message);
  }
}

//===----------------------------------------------------------------------===//
// Elements of arrays
//===----------------------------------------------------------------------===//

static bool loadsTargetOf(Value value, memref::StoreOp store) {
  auto load = value.getDefiningOp<memref::LoadOp>();
  return load && load->getOperands() == store->getOperands().drop_front();
}

/// Returns `condition ? candidate : old` as a maximum or a minimum, or null.
static Value createExtreme(ImplicitLocOpBuilder &builder, Value condition,
                           Value candidate, Value old) {
  Operation *compare = condition.getDefiningOp();
  if (!isa_and_present<arith::CmpFOp, arith::CmpIOp>(compare) ||
      !llvm::is_contained(compare->getOperands(), candidate) ||
      !llvm::is_contained(compare->getOperands(), old))
    return nullptr;
  auto real = dyn_cast<arith::CmpFOp>(compare);
  StringRef name =
      real ? stringifyEnum(real.getPredicate())
           : stringifyEnum(cast<arith::CmpIOp>(compare).getPredicate());
  if (!llvm::is_contained({"gt", "ge", "lt", "le"}, name.drop_front()) ||
      (real && name[0] != 'o'))
    return nullptr;
  bool isMax = (name[1] == 'g') == (compare->getOperand(0) == candidate);
  using Kind = arith::AtomicRMWKind;
  Kind kind = real             ? (isMax ? Kind::maximumf : Kind::minimumf)
              : name[0] == 's' ? (isMax ? Kind::maxs : Kind::mins)
                               : (isMax ? Kind::maxu : Kind::minu);
  // A comparison passes over a NaN.
  if (real)
    candidate = arith::SelectOp::create(
        builder,
        arith::CmpFOp::create(builder, arith::CmpFPredicate::ORD, candidate,
                              candidate),
        candidate,
        arith::getIdentityValue(kind, old.getType(), builder,
                                builder.getLoc()));
  return arith::getReductionOp(kind, builder, builder.getLoc(), old, candidate);
}

/// Returns `trunc(ext(old) + x)` as `old + trunc(x)`, or null.
static Value createNarrowSum(ImplicitLocOpBuilder &builder,
                             memref::StoreOp store) {
  auto narrow = store.getValue().getDefiningOp<arith::TruncFOp>();
  Operation *step = narrow ? narrow.getIn().getDefiningOp() : nullptr;
  if (!isa_and_present<arith::AddFOp, arith::SubFOp>(step))
    return nullptr;
  for (Value operand : step->getOperands()) {
    auto wide = operand.getDefiningOp<arith::ExtFOp>();
    if (wide && loadsTargetOf(wide.getIn(), store) &&
        Accumulation::matchStep(step, wide))
      return arith::AddFOp::create(
          builder, wide.getIn(),
          arith::TruncFOp::create(builder, narrow.getType(),
                                  createContribution(builder, step, wide)));
  }
  return nullptr;
}

/// Erases `op` and what only it uses, if nothing uses it.
static void eraseIfDead(Operation *op) {
  if (!op || !op->use_empty() || !isPure(op))
    return;
  SetVector<Operation *> producers;
  for (Value operand : op->getOperands())
    producers.insert(operand.getDefiningOp());
  op->erase();
  // One that is erased early must not be met again.
  for (Operation *each : llvm::filter_to_vector(
           producers, [](Operation *own) { return own && own->use_empty(); }))
    eraseIfDead(each);
}

void tpal::normalizeUpdate(memref::StoreOp store) {
  Value stored = store.getValue();
  auto branch = dyn_cast<scf::IfOp>(store->getParentOp());
  bool isAlone =
      branch && !branch.elseBlock() &&
      llvm::hasSingleElement(branch.thenBlock()->without_terminator());
  ImplicitLocOpBuilder builder(store.getLoc(),
                               isAlone ? branch.getOperation() : store);
  Value plain;
  if (isAlone) {
    Operation *compare = branch.getCondition().getDefiningOp();
    for (Value old : compare ? compare->getOperands() : ValueRange())
      if (loadsTargetOf(old, store) &&
          old.getParentBlock() == branch->getBlock() &&
          std::all_of(old.getDefiningOp()->getIterator(), branch->getIterator(),
                      [](Operation &op) {
                        return isa<CheckOp, memref::LoadOp>(op) ||
                               isMemoryEffectFree(&op);
                      }))
        plain = createExtreme(builder, branch.getCondition(), stored, old);
    if (plain) {
      store->moveBefore(branch);
      branch.erase();
      store.getValueMutable().assign(plain);
      eraseIfDead(compare);
    }
    return;
  }
  auto select = stored.getDefiningOp<arith::SelectOp>();
  plain = select && loadsTargetOf(select.getFalseValue(), store)
              ? createExtreme(builder, select.getCondition(),
                              select.getTrueValue(), select.getFalseValue())
              : createNarrowSum(builder, store);
  if (plain) {
    store.getValueMutable().assign(plain);
    eraseIfDead(stored.getDefiningOp());
  }
}

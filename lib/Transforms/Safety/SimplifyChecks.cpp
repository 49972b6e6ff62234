//===- SimplifyChecks.cpp - Checks that cannot fail -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   scf.for %i = 0 to %n {                    scf.for %i = 0 to %n {
//     %j = select %i < 0, %i + %n, %i           %x = load %a[%i]
//     tpal.check %j <u %n                =>   }
//     %x = load %a[%j]
//   }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/Passes.h"

#include "TPAL/Analysis/DistinctBuffers.h"
#include "TPAL/Analysis/Ranges.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"

#include <map>

namespace mlir::tpal {
#define GEN_PASS_DEF_SIMPLIFYCHECKSPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// Returns `value` as another one plus a small constant.
static std::pair<Value, int64_t> splitOffset(Value value) {
  Operation *op = value.getDefiningOp();
  APInt constant;
  if (isa_and_present<arith::IndexCastOp>(op) &&
      (op->getOperand(0).getType().isInteger(64) ||
       value.getType().isInteger(64)))
    return splitOffset(op->getOperand(0));
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op) ||
      !value.getType().isInteger(64) ||
      !matchPattern(op->getOperand(1), m_ConstantInt(&constant)) ||
      !constant.isSignedIntN(16))
    return {value, 0};
  auto [base, offset] = splitOffset(op->getOperand(0));
  return {base,
          offset +
              (isa<arith::AddIOp>(op) ? constant : -constant).getSExtValue()};
}

/// Whether `compare` is `index <u size`, for an index that a loop keeps below
/// that size.
static bool followsFromLoop(arith::CmpIOp compare, const Ranges &ranges) {
  if (compare.getPredicate() != arith::CmpIPredicate::ult ||
      !compare.getLhs().getType().isIntOrIndex())
    return false;
  auto isModest = [&](Value value) {
    ConstantIntRanges range = ranges.get(value);
    return range.smin().isNonNegative() && range.smax().isSignedIntN(63);
  };
  auto [variable, shift] = splitOffset(compare.getLhs());
  scf::ForOp loop = scf::getForInductionVarOwner(variable);
  if (!loop || loop.getUnsignedCmp() || !isModest(compare.getLhs()) ||
      !isModest(compare.getRhs()))
    return false;
  auto [end, endShift] = splitOffset(loop.getUpperBound());
  auto [size, sizeShift] = splitOffset(compare.getRhs());
  return end == size && endShift + shift <= sizeShift;
}

/// Replaces `op` with a simpler one, if the ranges of its operands allow that.
/// Returns whether it was a condition.
static bool simplify(Operation *op, const Ranges &ranges) {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrIndex() ||
      op->hasTrait<OpTrait::ConstantLike>() || isa<ub::PoisonOp>(op))
    return false;
  Value result = op->getResult(0);
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto isNatural = [&](Value each) {
    return ranges.get(each).smin().isNonNegative();
  };
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    if (APInt known; matchPattern(select.getCondition(), m_ConstantInt(&known)))
      result.replaceAllUsesWith(op->getOperand(known.isOne() ? 1 : 2));
  } else if (isa<arith::DivSIOp, arith::RemSIOp>(op) &&
             llvm::all_of(op->getOperands(), isNatural)) {
    result.replaceAllUsesWith(isa<arith::DivSIOp>(op)
                                  ? builder.createOrFold<arith::DivUIOp>(
                                        op->getOperand(0), op->getOperand(1))
                                  : builder.createOrFold<arith::RemUIOp>(
                                        op->getOperand(0), op->getOperand(1)));
  }
  if (!result.getType().isInteger(1))
    return false;
  std::optional<APInt> known = ranges.get(result).getConstantValue();
  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!known && !(compare && followsFromLoop(compare, ranges)))
    return false;
  result.replaceAllUsesWith(
      createBool(builder, op->getLoc(), !known || known->isOne()));
  return true;
}

//===----------------------------------------------------------------------===//
// Repeats
//===----------------------------------------------------------------------===//

/// So many loads are remembered past a store, which keeps the time linear.
constexpr unsigned kMaxKeptLoads = 32;

namespace {
/// Removes the checks and loads that an earlier one has made already.
class RepeatRemover {
public:
  explicit RepeatRemover(ModuleOp root)
      : root(root), buffers(root, /*isWholeProgram=*/false) {}

  /// Returns how many.
  unsigned run();

private:
  /// The values of elements, by their memrefs and indices.
  using Loads = std::map<SmallVector<void *>, Value>;
  void visit(Block &block, Loads loads);
  void noteWrite(Operation *writer, Loads &loads);

  ModuleOp root;
  DistinctBuffers buffers;
  /// The ops that may write, themselves or in their regions.
  DenseSet<Operation *> writers;
  DenseSet<Value> checked;
  unsigned numRemoved = 0;
};
} // namespace

/// A linalg op has both effects of its own and those of its region.
static bool mayWriteItself(Operation *op) {
  if (!isa<MemoryEffectOpInterface>(op))
    return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  return !isa<CheckOp>(op) &&
         hasEffect<MemoryEffects::Write, MemoryEffects::Free>(op);
}

unsigned RepeatRemover::run() {
  root->walk([&](Operation *op) {
    if (writers.contains(op) || mayWriteItself(op))
      writers.insert_range(std::array{op, op->getParentOp()});
  });
  visit(root->getRegion(0).front(), {});
  return numRemoved;
}

static SmallVector<void *> getKey(ValueRange element) {
  return llvm::map_to_vector(element, std::mem_fn(&Value::getAsOpaquePointer));
}

void RepeatRemover::noteWrite(Operation *writer, Loads &loads) {
  auto store = dyn_cast<memref::StoreOp>(writer);
  if (!store || loads.size() > kMaxKeptLoads)
    return loads.clear();
  for (auto each = loads.begin(); each != loads.end();)
    each = buffers.areDistinct(Value::getFromOpaquePointer(each->first.front()),
                               store.getMemref())
               ? std::next(each)
               : loads.erase(each);
  loads[getKey(store->getOperands().drop_front())] = store.getValue();
}

void RepeatRemover::visit(Block &block, Loads loads) {
  SmallVector<Value> own;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    bool isRepeat = false;
    if (auto check = dyn_cast<CheckOp>(op)) {
      isRepeat = !checked.insert(check.getCondition()).second;
      if (!isRepeat)
        own.push_back(check.getCondition());
    } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
      auto [known, isNew] = loads.try_emplace(getKey(op.getOperands()), load);
      isRepeat = !isNew;
      if (isRepeat)
        load.replaceAllUsesWith(known->second);
    }
    if (isRepeat) {
      op.erase();
      ++numRemoved;
      continue;
    }
    // Only a branch surely runs its region once, and ahead of its own writes.
    for (Region &region : op.getRegions())
      if (region.hasOneBlock())
        visit(region.front(), isa<scf::IfOp>(op) ? loads : Loads());
    if (writers.contains(&op))
      noteWrite(&op, loads);
  }
  for (Value condition : own)
    checked.erase(condition);
}

//===----------------------------------------------------------------------===//
// Values that are only passed round
//===----------------------------------------------------------------------===//

/// Has the loops and branches pass poison in place of each value that nothing
/// ever looks at. The canonicalizer, which sees no cycles, does the rest.
static void dropUnusedCycles(Operation *root) {
  RegionBranchSuccessorMapping flows;
  root->walk([&](Operation *op) {
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
      cast<RegionBranchOpInterface>(op).getSuccessorOperandInputMapping(flows);
  });
  DenseMap<Value, SmallVector<Value>> sources;
  SetVector<Value> used;
  root->walk([&](Operation *op) {
    bool isPlain = op->getNumRegions() == 0 &&
                   !op->hasTrait<OpTrait::IsTerminator>() &&
                   isMemoryEffectFree(op);
    for (OpOperand &operand : op->getOpOperands()) {
      auto flow = flows.find(&operand);
      if (flow == flows.end() && !isPlain) {
        used.insert(operand.get());
        continue;
      }
      for (Value value :
           isPlain ? ValueRange(op->getResults()) : ValueRange(flow->second))
        sources[value].push_back(operand.get());
    }
  });
  for (unsigned next = 0; next < used.size(); ++next)
    used.insert_range(sources.lookup(used[next]));

  root->walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands()) {
      auto flow = flows.find(&operand);
      if (flow == flows.end() || llvm::any_of(flow->second, [&](Value each) {
            return used.contains(each);
          }))
        continue;
      OpBuilder builder(op);
      operand.set(
          ub::PoisonOp::create(builder, op->getLoc(), operand.get().getType()));
    }
  });
}

namespace {
struct SimplifyChecksPass
    : tpal::impl::SimplifyChecksPassBase<SimplifyChecksPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    Ranges ranges(module);
    module.walk<WalkOrder::PreOrder>(
        [&](Operation *op) { numSettled += simplify(op, ranges); });
    // What was computed from a repeated load is then a repeat too.
    IRRewriter rewriter(module);
    while (unsigned count = RepeatRemover(module).run()) {
      numRepeated += count;
      DominanceInfo dominance;
      eliminateCommonSubExpressions(rewriter, dominance, module);
    }
    dropUnusedCycles(module);
  }
};
} // namespace

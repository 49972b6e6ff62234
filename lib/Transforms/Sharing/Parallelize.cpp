//===- Parallelize.cpp - Parallelism that is not promised -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   scf.for %i = 0 to %n {             scf.parallel (%i) = 0 to %n {
//     tpal.wanted                        tpal.guard { %keys, %counts apart }
//     %k = load %keys[%i]         =>     %k = load %keys[%i]
//     %c = load %counts[%k]              tpal.update 1, %counts[%k] by addi
//     store %c + 1, %counts[%k]        }
//   }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Sharing/Passes.h"

#include "Carried.h"
#include "Dependents.h"
#include "Recurrences.h"
#include "TPAL/Dialect/Analysis/Marks.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Sharing/Assumptions.h"
#include "Updates.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_PARALLELIZEPASS
#include "TPAL/Transforms/Sharing/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

namespace {
/// A quiet wish is a front end's and not the user's. It gets no remark, and
/// does not change the order of atomics.
enum class Wish { None, Quiet, Plain, Speculative, Promise };
} // namespace

static Wish getWish(Operation *op) {
  Wish wish = Wish::None;
  for (Region &region : op->getRegions())
    for (WantedOp each : region.getOps<WantedOp>())
      wish = std::max(wish, each.getIndependent()   ? Wish::Promise
                            : each.getSpeculative() ? Wish::Speculative
                            : each.getQuiet()       ? Wish::Quiet
                                                    : Wish::Plain);
  return wish;
}

/// Erases the `tpal.wanted` ops that stand directly in `op`.
static void eraseWish(Operation *op) {
  for (Region &region : op->getRegions())
    for (WantedOp each : llvm::make_early_inc_range(region.getOps<WantedOp>()))
      each.erase();
}

/// Inlines the folds within `root` that cannot be reductions, so that proofs
/// see what they compute.
static void inlineOtherFolds(Operation *root) {
  DenseSet<Operation *> kept;
  root->walk([&](scf::ForOp loop) {
    if (getWish(loop) == Wish::None)
      return;
    Dependents dependents(loop, loop.getRegionIterArgs());
    kept.insert_range(dependents.getUsers());
  });
  root->walk([&](FoldOp fold) {
    if (!kept.contains(fold))
      replaceWithRegions(fold, fold.getOperands());
  });
}

static void reportCarried(scf::ForOp loop, BlockArgument carried) {
  Location made = loop.getTiedLoopYieldedValue(carried)->get().getLoc();
  InFlightDiagnostic remark =
      remarkSerial(loop)
      << "each iteration needs a value that the last one yields";
  if (std::string source = quoteSource(made); !source.empty())
    remark << ", from " << source;
  remark.attachNote(made) << "the value is made here";
}

/// Whether both accesses store one and the same value.
static bool storeAlike(const Access &first, const Access &second,
                       const IndexAnalysis &indices) {
  auto left = dyn_cast<memref::StoreOp>(first.op);
  auto right = dyn_cast<memref::StoreOp>(second.op);
  if (!left || !right)
    return false;
  Attribute constant, other;
  if (matchPattern(left.getValue(), m_Constant(&constant)))
    return matchPattern(right.getValue(), m_Constant(&other)) &&
           constant == other;
  return left.getValue() == right.getValue() && !second.context &&
         indices.isOutside(left.getValue(), first.context);
}

static OperandRange getElement(Operation *writer) {
  return writer->getOperands().drop_front();
}

/// Whether `store` writes an element's next value, which has other uses too.
static bool sharesNextValue(memref::StoreOp store) {
  Operation *step = store.getValue().getDefiningOp();
  return step && !store.getValue().hasOneUse() &&
         llvm::any_of(step->getOperands(), [&](Value old) {
           auto load = old.getDefiningOp<memref::LoadOp>();
           return load && load->getOperands() == getElement(store);
         });
}

static bool isLoadedLater(Operation *writer) {
  OperandRange element = getElement(writer);
  return llvm::any_of(element.front().getUsers(), [&](Operation *user) {
    Operation *holder = writer->getBlock()->findAncestorOpInBlock(*user);
    return isa<memref::LoadOp>(user) && user->getOperands() == element &&
           holder && writer->isBeforeInBlock(holder);
  });
}

/// Whether what a store or an update writes is looked at afterwards.
static bool isReadBack(Operation *writer) {
  auto store = dyn_cast<memref::StoreOp>(writer);
  return (store && sharesNextValue(store)) || isLoadedLater(writer);
}

static void reportConflict(Operation *op, const Access &writer,
                           const Access &other) {
  StringRef part = isa<ParOp>(op) ? "branch" : "iteration";
  InFlightDiagnostic remark = remarkSerial(op) << describe(writer);
  if (!writer.root && &writer == &other)
    remark << " may have effects whose order matters";
  else if (writer.op == other.op)
    remark << " may write the same element in another " << part;
  else
    remark << " may write what " << describe(other)
           << (other.kind == Access::Read ? " reads" : " writes")
           << " in another " << part;
  remark.attachNote(writer.op->getLoc()) << "this may write it";
  if (writer.op != other.op)
    remark.attachNote(other.op->getLoc())
        << (other.kind == Access::Read ? "this may read it"
                                       : "and so may this");
}

/// Whether iterations that the serial loop never reaches may run too. Reports
/// it if not.
static bool changesNothing(const Footprint &footprint) {
  for (const Access &access : footprint.getAccesses()) {
    if (access.kind == Access::Read || access.op->hasAttr(kHintAttrName))
      continue;
    remarkSerial(footprint.getScope())
        << "it may end early, and " << describe(access) << " has an effect";
    return false;
  }
  return true;
}

/// Moves the ops that compute `value` from the block of `scope` to ahead of it.
static void hoistOutOf(Value value, Operation *scope) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getParentOp() != scope)
    return;
  for (Value operand : op->getOperands())
    hoistOutOf(operand, scope);
  op->moveBefore(scope);
}

/// A test that scans an array runs only for the first promotion. That comes
/// before any task, so the tasks only read what it has found.
static Value createRememberedTest(ImplicitLocOpBuilder &builder,
                                  const Assumptions &assumptions,
                                  const Footprint &footprint) {
  if (assumptions.ascents.empty())
    return createTest(builder, assumptions, footprint);
  ImplicitLocOpBuilder ahead(builder.getLoc(), footprint.getScope());
  Value hasPassed =
      memref::AllocaOp::create(ahead, MemRefType::get({}, ahead.getI1Type()));
  memref::StoreOp::create(
      ahead, arith::ConstantIntOp::create(ahead, 0, /*width=*/1), hasPassed);
  Value known = memref::LoadOp::create(builder, hasPassed);
  auto recall = [&]() -> SmallVector<Value> { return {known}; };
  auto test = [&]() -> SmallVector<Value> {
    Value holds = createTest(builder, assumptions, footprint);
    memref::StoreOp::create(builder, holds, hasPassed);
    return {holds};
  };
  return createIf(builder, builder.getLoc(), known, recall, test).front();
}

namespace {
struct ParallelizePass : tpal::impl::ParallelizePassBase<ParallelizePass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!contains(module, llvm::IsaPred<FoldOp, WantedOp>))
      return markAllAnalysesPreserved();
    module.walk(expandAppend);
    inlineOtherFolds(module);
    SymbolTableCollection tables;
    symbols = &tables;
    visitWithin(module);
    llvm::for_each(std::exchange(serial, {}), serializePar);
    inlineOtherFolds(module);
  }

private:
  /// Goes outside in: an outer loop may make scans of what an inner one
  /// carries.
  void visitWithin(Operation *parent);
  /// These return the op that holds the body afterwards, if any.
  Operation *visit(scf::ForOp loop);
  Operation *visit(ParOp par);

  /// Returns the footprint of `op` if its parts are independent, or else
  /// reports why not.
  std::unique_ptr<Footprint> prove(Operation *op, Assumptions &assumptions);
  /// Turns a store, and the load whose value it combines with another, into an
  /// update or a scan.
  bool raiseToUpdate(memref::StoreOp store, DistinctBuffers &buffers);

  SymbolTableCollection *symbols = nullptr;
  /// That of the op being visited.
  Wish wish = Wish::None;
  SmallVector<ParOp> serial;
};
} // namespace

bool ParallelizePass::raiseToUpdate(memref::StoreOp store,
                                    DistinctBuffers &buffers) {
  normalizeUpdate(store);
  Operation *step = store.getValue().getDefiningOp();
  memref::LoadOp load;
  for (Value operand : step ? step->getOperands() : ValueRange())
    if (auto each = operand.getDefiningOp<memref::LoadOp>();
        each && each->getBlock() == store->getBlock() &&
        each->getOperands() == store->getOperands().drop_front())
      load = each;
  auto accumulation = load ? Accumulation::matchStep(step, load) : std::nullopt;
  if (!accumulation)
    return false;

  // An update takes the place of the store, and a scan that of the load.
  bool isScan = !load->hasOneUse() || !step->hasOneUse();
  for (Operation *op = load->getNextNode(); op != store;
       op = op->getNextNode()) {
    auto read = dyn_cast<memref::LoadOp>(op);
    auto write = dyn_cast<memref::StoreOp>(op);
    Value array = read ? read.getMemref() : write ? write.getMemref() : nullptr;
    if (!isMemoryEffectFree(op) && !isa<CheckOp>(op) && !(!isScan && read) &&
        !(array && buffers.areDistinct(array, store.getMemref())))
      return false;
  }
  Value other = step->getOperand(step->getOperand(0) == load.getResult());
  if (isScan && !canHoist(other, load))
    return false;
  if (isScan)
    hoist(other, load);
  OpBuilder builder(isScan ? load.getOperation() : store);
  Operation *update =
      Update::create(builder, store.getLoc(), isScan,
                     createContribution(builder, step, load), store.getMemref(),
                     store.getIndices(), *accumulation)
          .getOperation();
  store.erase();
  if (isScan)
    step->getResult(0).replaceAllUsesWith(update->getResult(1));
  step->erase();
  if (isScan)
    load.replaceAllUsesWith(update->getResult(0));
  load.erase();
  return true;
}

std::unique_ptr<Footprint> ParallelizePass::prove(Operation *op,
                                                  Assumptions &assumptions) {
  DistinctBuffers buffers(getOperation(), /*isWholeProgram=*/false);
  // The arrays on which nothing is left to do but to trust a promise.
  DenseSet<Value> trusted;
  while (true) {
    auto footprint = std::make_unique<Footprint>(op, *symbols);
    if (wish == Wish::Speculative && !changesNothing(*footprint))
      return nullptr;
    auto isHarmless = [&](const Access &first, const Access &second) {
      if (wish == Wish::Promise && (first.root != second.root || !first.root ||
                                    trusted.contains(first.root)))
        return true;
      if (first.kind == Access::Atomic && second.kind == Access::Atomic)
        return wish != Wish::Quiet;
      return first.root && first.root == second.root &&
             ((first.isOrdered() && second.isOrdered()) ||
              storeAlike(first, second, footprint->indices));
    };
    assumptions = {};
    std::optional<Dependences::Conflict> conflict =
        Dependences(*footprint, buffers).findConflict(assumptions, isHarmless);
    if (!conflict) {
      if (wish == Wish::Promise)
        assumptions = {};
      return footprint;
    }

    if (wish == Wish::Quiet)
      return nullptr;
    auto [writer, other] = *conflict;
    SetVector<Operation *> stores;
    for (const Access &access : footprint->getAccesses())
      if (access.root && access.root == writer->root && !access.isInPart &&
          isa<memref::StoreOp>(access.op))
        stores.insert(access.op);
    auto raise = [&](Operation *store) {
      return raiseToUpdate(cast<memref::StoreOp>(store), buffers);
    };
    // If a promise covers other stores to the array, it covers these too.
    if (wish == Wish::Promise && !llvm::all_of(stores, isReadBack))
      stores.remove_if(isReadBack);
    if (llvm::count_if(stores, raise) != 0)
      continue;
    if (wish != Wish::Promise) {
      reportConflict(op, *writer, *other);
      return nullptr;
    }
    // A view would hide the elements that the iterations use as their own.
    SetVector<Operation *> updates;
    for (const Access &access : footprint->getAccesses())
      if (access.root == writer->root && isa<UpdateOp>(access.op) &&
          Update(access.op).commutes() && !isReadBack(access.op))
        updates.insert(access.op);
    trusted.insert(writer->root);
    for (Operation *update : updates)
      Update(update).replaceWithAtomic();
  }
}

Operation *ParallelizePass::visit(scf::ForOp original) {
  if (getLoopRanges(original).empty()) {
    remarkSerial(original) << "its counter has more than 64 bits";
    return original;
  }
  // The attempt is made on a copy, in a scope that holds the cells of its
  // scans.
  ImplicitLocOpBuilder builder(original.getLoc(), original);
  scf::ForOp loop;
  SmallVector<Value> results =
      createAllocaScope(builder, original.getLoc(), [&] {
        loop = cast<scf::ForOp>(builder.clone(*original));
        return SmallVector<Value>(loop.getResults());
      });
  Operation *scope = loop->getParentOp();
  inlineHelpers(loop, *symbols);

  SmallVector<CarriedReduction> reductions;
  Assumptions assumptions;
  std::unique_ptr<Footprint> footprint;
  // Under a branch on a carried value, an iteration may do what it would not.
  RangeTest test(loop);
  speculateBranches(loop, wish == Wish::Promise ? nullptr : &test);
  widenCheckedArithmetic(loop);
  BlockArgument carried = untieCarriedValues(loop, reductions);
  if (carried && wish != Wish::Quiet)
    reportCarried(original,
                  original.getBody()->getArgument(carried.getArgNumber()));
  // A scan would regroup a sum that is no reduction.
  if (!carried &&
      (wish != Wish::Quiet || !contains(loop, llvm::IsaPred<ScanOp>)))
    footprint = prove(loop, assumptions);
  if (!footprint) {
    reductions.clear();
    scope->erase();
    ++numOrdered;
    if (wish != Wish::Speculative)
      return original;
    IRRewriter(original).replaceOp(original, original.getInitArgs());
    return nullptr;
  }

  if (!assumptions.empty())
    addGuard(*loop.getBody(), /*weight=*/nullptr,
             [&](ImplicitLocOpBuilder &test, Value) {
               return createRememberedTest(test, assumptions, *footprint);
             });
  ++numParallel;
  scf::ParallelOp parallel = convertToParallel(loop, reductions);
  reductions.clear();
  if (Value holds = test.getTest()) {
    hoistOutOf(holds, scope);
    original.walk(eraseWish);
    chooseBetween(holds, scope, original);
  } else {
    original.replaceAllUsesWith(results);
    original.erase();
  }
  if (scope->getRegion(0).getOps<memref::AllocaOp>().empty())
    replaceWithRegions(scope);
  return parallel;
}

Operation *ParallelizePass::visit(ParOp par) {
  // Each half is then wanted too.
  if (par.getNumRegions() > 2) {
    for (Region &branch : par.getBranches()) {
      auto builder = OpBuilder::atBlockBegin(&branch.front());
      WantedOp::create(builder, par.getLoc(), wish == Wish::Promise,
                       /*quiet=*/false, /*speculative=*/false);
    }
    par = makeBinary(par);
    eraseWish(par);
  }
  Assumptions assumptions;
  std::unique_ptr<Footprint> footprint = prove(par, assumptions);
  if (!footprint) {
    ++numOrdered;
    // The branches are still to be visited.
    serial.push_back(par);
    return par;
  }
  if (!assumptions.empty())
    addGuard(*par.getBody(1), /*weight=*/nullptr,
             [&](ImplicitLocOpBuilder &test, Value) {
               return createTest(test, assumptions, *footprint);
             });
  ++numParallel;
  return par;
}

void ParallelizePass::visitWithin(Operation *parent) {
  for (Region &region : parent->getRegions()) {
    // A loop may be replaced by several ops.
    for (Operation *op :
         llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
      wish = getWish(op);
      if (onlyPromised ? wish == Wish::Promise : wish != Wish::None) {
        eraseWish(op);
        if (auto loop = dyn_cast<scf::ForOp>(op))
          op = visit(loop);
        else if (auto par = dyn_cast<ParOp>(op))
          op = visit(par);
      }
      if (op)
        visitWithin(op);
    }
  }
}

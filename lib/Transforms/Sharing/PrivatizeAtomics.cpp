//===- PrivatizeAtomics.cpp - Atomics as reducers -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                                     scf.if (long, and %h lies apart) {
//   scf.parallel (%i) {                 %own = zeros
//     atomic_rmw addi 1, %h[%k]   =>    scf.parallel (%i) { update %own[%k] }
//   }                                   for each %own[%j] != 0: atomic_rmw
//                                     } else { the loop as it was }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Sharing/Passes.h"

#include "Arrays.h"
#include "TPAL/Dialect/Analysis/Marks.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Sharing/Assumptions.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_PRIVATIZEATOMICSPASS
#include "TPAL/Transforms/Sharing/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

using arith::AtomicRMWKind;

/// The work, in estimated operations, that pays for one element of a private
/// array; that is about two atomics. Allocating it is like so many more.
constexpr uint64_t kWorkPerElement = 64, kOverheadElements = 32;
/// What an iteration of unknown effort is taken to be: little but its atomic.
constexpr uint64_t kLeastEffort = 32;

static bool isUnobservedAtomic(Operation *op) {
  auto atomic = dyn_cast<memref::AtomicRMWOp>(op);
  // A hint's loads are in no footprint, but they wait for it.
  return atomic && atomic->use_empty() && !op->hasAttr(kHintAttrName) &&
         atomic.getKind() != AtomicRMWKind::assign &&
         atomic.getKind() != AtomicRMWKind::mulf;
}

/// Whether the loop uses the array of `first` only for atomics like it. Adds
/// the arrays that must lie elsewhere.
static bool isOnlyUpdated(const Access &first, Footprint &footprint,
                          Dependences &dependences, Assumptions &assumptions) {
  auto atomic = cast<memref::AtomicRMWOp>(first.op);
  return first.capture &&
         llvm::all_of(footprint.getAccesses(), [&](const Access &access) {
           if (access.root != first.root)
             return dependences.separateArrays(first.root, access.root,
                                               assumptions);
           return !access.context && access.capture == first.capture &&
                  isUnobservedAtomic(access.op) &&
                  cast<memref::AtomicRMWOp>(access.op).getKind() ==
                      atomic.getKind();
         });
}

namespace {
/// The atomics on one array.
struct Target {
  Value array;
  AtomicRMWKind kind;
  SetVector<Operation *> atomics;
};
} // namespace

/// Builds the version of `loop` that updates private arrays.
static SmallVector<Value> createPrivateVersion(ImplicitLocOpBuilder &builder,
                                               scf::ParallelOp loop,
                                               ArrayRef<Target> targets) {
  IRMapping mapping;
  for (const Target &target : targets)
    mapping.map(target.array, createLike(builder, target.array));
  Operation *copy = builder.clone(*loop, mapping);

  for (const Target &target : targets) {
    Operation *update = nullptr;
    for (Operation *original : target.atomics) {
      auto atomic = cast<memref::AtomicRMWOp>(mapping.lookup(original));
      OpBuilder nested(atomic);
      update = Update::create(
                   nested, atomic.getLoc(), /*isScan=*/false, atomic.getValue(),
                   atomic.getMemref(), atomic.getIndices(),
                   [&](OpBuilder &combiner, Value lhs, Value rhs) {
                     return arith::getReductionOp(target.kind, combiner,
                                                  atomic.getLoc(), lhs, rhs);
                   })
                   .getOperation();
      atomic.erase();
    }
    Value own = mapping.lookup(target.array);
    ImplicitLocOpBuilder ahead(loop.getLoc(), copy);
    Value identity = Update(update).createIdentity(ahead);
    createFill(ahead, own, identity);
    forEachChanged(builder, own, identity,
                   [&](Value element, ValueRange indices) {
                     memref::AtomicRMWOp::create(builder, target.kind, element,
                                                 target.array, indices);
                   });
    destroyLike(builder, own);
  }
  return copy->getResults();
}

namespace {
struct PrivatizeAtomicsPass
    : tpal::impl::PrivatizeAtomicsPassBase<PrivatizeAtomicsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!contains(module, isUnobservedAtomic))
      return markAllAnalysesPreserved();
    SymbolTableCollection symbols;
    SmallVector<scf::ParallelOp> loops;
    module.walk<WalkOrder::PreOrder>(
        [&](scf::ParallelOp loop) { loops.push_back(loop); });
    // A second version of each inner loop too would square the code.
    DenseSet<Operation *> done;
    for (scf::ParallelOp loop : loops) {
      if (done.contains(loop) || !privatize(loop, symbols))
        continue;
      loop.walk([&](scf::ParallelOp inner) { done.insert(inner); });
      ++numLoops;
    }
  }

private:
  bool privatize(scf::ParallelOp loop, SymbolTableCollection &symbols);
};
} // namespace

bool PrivatizeAtomicsPass::privatize(scf::ParallelOp loop,
                                     SymbolTableCollection &symbols) {
  auto isCandidate = [](const Access &access) {
    return isUnobservedAtomic(access.op);
  };
  std::unique_ptr<Footprint> footprint =
      inlineAccesses(loop, symbols, isCandidate);
  DistinctBuffers buffers(getOperation(), /*isWholeProgram=*/false);
  Dependences dependences(*footprint, buffers);
  Assumptions assumptions;
  llvm::MapVector<Value, Target> byArray;
  for (const Access &access :
       llvm::make_filter_range(footprint->getAccesses(), isCandidate)) {
    Assumptions tried = assumptions;
    if (!byArray.contains(access.capture) &&
        !isOnlyUpdated(access, *footprint, dependences, tried))
      continue;
    assumptions = tried;
    Target &target = byArray[access.capture];
    target.array = access.capture;
    target.kind = cast<memref::AtomicRMWOp>(access.op).getKind();
    target.atomics.insert(access.op);
  }
  if (byArray.empty())
    return false;
  SmallVector<Target> targets(llvm::make_second_range(byArray));

  Location loc = loop.getLoc();
  ImplicitLocOpBuilder builder(loc, loop);
  IndexBuilder index(builder, loc);
  std::optional<Effort> effort =
      getAnalysis<EffortAnalysis>().estimateIteration(loop);
  Value work = effort ? index.effort(*effort, DescriptorAttr::kMaxEffort)
                      : index.constant(kLeastEffort);
  for (const LoopRange &range : getLoopRanges(loop))
    work = index.saturatingMul(work, index.tripCount(range));
  Value elements = index.constant(kOverheadElements);
  for (const Target &target : targets)
    elements = index.add(elements, createElementCount(builder, target.array));
  Value pays =
      index.less(index.mul(elements, index.constant(kWorkPerElement)), work);
  if (matchPattern(pays, m_Zero()))
    return false;

  auto no = [&]() -> SmallVector<Value> { return {pays}; };
  auto test = [&]() -> SmallVector<Value> {
    return {createTest(builder, assumptions, *footprint)};
  };
  Value isFaster = assumptions.empty()
                       ? pays
                       : createIf(builder, loc, pays, test, no).front();
  // The loop itself stays, in a branch that may be dead.
  auto branch = scf::IfOp::create(builder, loop.getResultTypes(), isFaster,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  loop.replaceAllUsesWith(branch);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(builder, createPrivateVersion(builder, loop, targets));
  builder.setInsertionPointToStart(branch.elseBlock());
  loop->moveBefore(scf::YieldOp::create(builder, loop.getResults()));
  return true;
}

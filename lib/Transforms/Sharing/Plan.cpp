//===- Plan.cpp - How stolen tasks share each output ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal;

constexpr StringLiteral kDeferralAttrName = "tpal.deferral";

Deferral tpal::getDeferral(Operation *op) {
  auto level = op->getAttrOfType<IntegerAttr>(kDeferralAttrName);
  return level ? static_cast<Deferral>(level.getInt()) : Deferral::Never;
}

bool tpal::raiseDeferral(Operation *op, Deferral deferral) {
  if (deferral <= getDeferral(op))
    return false;
  op->setAttr(kDeferralAttrName,
              Builder(op).getI8IntegerAttr(llvm::to_underlying(deferral)));
  return true;
}

std::optional<Update> Output::getCommonUpdate() const {
  if (llvm::any_of(ops, llvm::IsaPred<func::CallOp>))
    return std::nullopt;
  Update first(ops.front());
  if (llvm::all_of(
          ops, [&](Operation *op) { return Update(op).combinesLike(first); }))
    return first;
  return std::nullopt;
}

std::optional<SmallVector<Operation *>> tpal::findDeferredOps(Operation *op) {
  SetVector<Operation *> members;
  members.insert(op);
  for (unsigned next = 0; next < members.size(); ++next) {
    for (Operation *user : members[next]->getUsers()) {
      Operation *member = op->getBlock()->findAncestorOpInBlock(*user);
      if (!member || member->hasTrait<OpTrait::IsTerminator>() ||
          contains(member, [](Operation *nested) {
            return !isMemoryEffectFree(nested) &&
                   !isa<cf::AssertOp, CheckOp, memref::StoreOp, scf::IfOp>(
                       nested);
          }))
        return std::nullopt;
      members.insert(member);
    }
  }
  // They will stand together at the last of them, past whatever is in between.
  SmallVector<Operation *> ordered;
  for (Operation *next = op; ordered.size() < members.size();
       next = next->getNextNode()) {
    if (members.contains(next))
      ordered.push_back(next);
    else if (!isMemoryEffectFree(next))
      return std::nullopt;
  }
  return ordered;
}

namespace {
class Planner {
public:
  Planner(Plan &plan, SymbolTableCollection &symbols, DistinctBuffers &buffers)
      : plan(plan), scope(plan.footprint.getScope()),
        accesses(plan.footprint.getAccesses()), symbols(symbols),
        dependences(plan.footprint, buffers) {}

  /// Returns the obstacle.
  std::string run();

private:
  std::string addOutputs(const Access &first);
  bool canLog(ArrayRef<Output> scanned, Assumptions &assumptions);
  bool canSumFirst(const Output &output);
  std::optional<Slice> findFirstPass(ArrayRef<Output> scanned,
                                     Assumptions &assumptions);

  Plan &plan;
  Operation *scope;
  ArrayRef<Access> accesses;
  SymbolTableCollection &symbols;
  Dependences dependences;
};
} // namespace

/// Adds those with the root of `first`. Returns the obstacle.
std::string Planner::addOutputs(const Access &first) {
  auto own = llvm::make_filter_range(accesses, [&](const Access &access) {
    return access.root == first.root;
  });
  bool isIndependent = true;
  llvm::MapVector<Value, Output> outputs;
  for (const Access &access : own) {
    if (!access.isOrdered())
      continue;
    for (const Access &other : own) {
      if (other.isOrdered())
        isIndependent = isIndependent && dependences.areSeparate(access, other);
      else if (!dependences.areSeparate(access, other))
        return describe(other) + " may meet the element that " +
               describe(access) + " updates";
    }
    Output &output = outputs[access.capture];
    output.array = access.capture;
    output.ops.insert(access.op);
    output.hasScans |= access.kind == Access::Scan;
  }

  for (Output &output : llvm::make_second_range(outputs)) {
    output.isIndependent = isIndependent;
    bool needsView =
        !isIndependent || llvm::any_of(output.ops, [](Operation *op) {
          return getDeferral(op) != Deferral::Never;
        });
    if (!needsView)
      continue;
    if (!isa_and_present<MemRefType>(output.array ? output.array.getType()
                                                  : nullptr))
      return describe(first) + " updates an array that is not passed in as a "
                               "ranked memref";
    for (const Access &other : own)
      if (!isIndependent && !other.isOrdered() && other.capture == output.array)
        return describe(other) + " uses the memref that " + describe(first) +
               " updates";
    // Two views of one array merge one after the other.
    std::optional<Update> update = output.getCommonUpdate();
    if (!isIndependent && outputs.size() > 1 &&
        (output.hasScans || !update || !update->commutes() ||
         !update->combinesLike(Update(first.op))))
      return describe(first) + " updates an array in order, which is also "
                               "updated through another view";
    plan.outputs.push_back(output);
  }
  return {};
}

bool Planner::canLog(ArrayRef<Output> scanned, Assumptions &assumptions) {
  DenseSet<Operation *> stores;
  for (const Output &output : scanned) {
    for (Operation *op : output.ops) {
      std::optional<SmallVector<Operation *>> deferred = findDeferredOps(op);
      if (!deferred)
        return false;
      for (Operation *member : *deferred)
        member->walk([&](memref::StoreOp store) { stores.insert(store); });
    }
  }
  // A deferred store must outlive the iteration, and nothing there may look at
  // it.
  auto isDeferred = [&](const Access &access) {
    return stores.contains(access.op);
  };
  for (const Access &store : llvm::make_filter_range(accesses, isDeferred))
    for (const Access &other : accesses)
      if (other.root != store.root || !isDeferred(other))
        if (!dependences.separateArrays(store.root, other.root, assumptions) &&
            (!store.root || other.root))
          return false;
  return llvm::none_of(plan.footprint.getPrivateWrites(),
                       [&](Operation *op) { return stores.contains(op); });
}

bool Planner::canSumFirst(const Output &output) {
  std::optional<Update> update = output.getCommonUpdate();
  if (!update || update->multipliesFloats())
    return false;
  bool isNested = false;
  for (Operation *op : output.ops) {
    if (getDeferral(op) != Deferral::Never || !scope->isProperAncestor(op))
      return false;
    for (Operation *parent = op->getParentOp(); parent != scope;
         parent = parent->getParentOp())
      isNested |= isa<ParOp, scf::ParallelOp>(parent);
  }
  auto type = cast<MemRefType>(output.array.getType());
  bool isOneChain =
      type.hasStaticShape() && type.getNumElements() == 1 && !isNested;
  return mayRound(update->getCombiner(), symbols)
             ? update->hasIdentity() && isOneChain
             : update->hasIdentity() || isOneChain;
}

std::optional<Slice> Planner::findFirstPass(ArrayRef<Output> scanned,
                                            Assumptions &assumptions) {
  auto loop = dyn_cast<scf::ParallelOp>(scope);
  if (!loop || loop.getNumLoops() != 1 ||
      !llvm::all_of(scanned,
                    [&](const Output &each) { return canSumFirst(each); }) ||
      !llvm::all_of(getReduceOp(loop).getReductions(), [](Region &reduction) {
        return Accumulation::matchCombiner(reduction.front()).has_value();
      }))
    return std::nullopt;
  SetVector<Operation *> ops;
  for (const Output &output : scanned)
    ops.insert_range(output.ops);
  // It may be reached by a call of the loop's own function too.
  if (llvm::any_of(accesses, [&](const Access &access) {
        return access.context && ops.contains(access.op);
      }))
    return std::nullopt;
  return Slice::find(plan.footprint, ops.getArrayRef(), dependences,
                     assumptions);
}

std::string Planner::run() {
  DenseSet<Value> roots;
  for (const Access &access : accesses) {
    if (!access.isOrdered())
      continue;
    if (!access.root)
      return "nothing tells which array " + describe(access) + " updates";
    if (roots.insert(access.root).second)
      if (std::string obstacle = addOutputs(access); !obstacle.empty())
        return obstacle;
  }

  auto scanned = llvm::filter_to_vector(plan.outputs, [](const Output &output) {
    return output.hasScans && !output.isIndependent;
  });
  if (scanned.empty())
    return {};
  Assumptions forLogs;
  bool logs = canLog(scanned, forLogs);
  plan.slice = findFirstPass(scanned, plan.assumptions);
  if (logs && (!plan.slice || !plan.slice->isCheap())) {
    plan.slice.reset();
    plan.assumptions = forLogs;
  }
  if (logs || plan.slice)
    return {};
  return describe(*llvm::find_if(accesses,
                                 [&](const Access &access) {
                                   return access.kind == Access::Scan &&
                                          scanned.front().ops.contains(
                                              access.op);
                                 })) +
         " has values that cannot be computed ahead, and results that are not "
         "only stored";
}

Plan::Plan(Operation *scope, SymbolTableCollection &symbols,
           DistinctBuffers &buffers)
    : footprint(scope, symbols) {
  obstacle = Planner(*this, symbols, buffers).run();
}

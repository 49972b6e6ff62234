//===- BufferFlow.cpp - Where a buffer may go -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream's BufferViewFlowAnalysis lets every operand of a call reach every
// result. A dense operand of a sparse kernel would then seem to be freed along
// with the kernel's result, and an array that is only read to be written.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/BufferFlow.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Analysis/SliceWalk.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tpal;

OpResult tpal::getParResult(OpOperand &use) {
  auto yield = dyn_cast<YieldOp>(use.getOwner());
  auto par = yield ? dyn_cast<ParOp>(yield->getParentOp()) : nullptr;
  if (!par)
    return nullptr;
  unsigned branch = yield->getParentRegion()->getRegionNumber();
  return par.getBranchResults(branch)[use.getOperandNumber()];
}

OpOperand &tpal::getYieldOperand(OpResult result) {
  auto par = cast<ParOp>(result.getOwner());
  unsigned branch = 0, index = result.getResultNumber();
  while (index >= par.getYield(branch).getNumOperands())
    index -= par.getYield(branch++).getNumOperands();
  return par.getYield(branch)->getOpOperand(index);
}

SmallVector<Value> tpal::getForwardedValues(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument ? !argument.getOwner()->isEntryBlock()
               : isa<SelectLikeOpInterface>(value.getDefiningOp()))
    return getControlFlowPredecessors(value).value_or(SmallVector<Value>());
  // For a region, that function would miscount by its induction variables.
  RegionBranchInverseSuccessorMapping mapping;
  if (auto branch = dyn_cast<RegionBranchOpInterface>(
          argument ? argument.getOwner()->getParentOp()
                   : value.getDefiningOp()))
    branch.getSuccessorInputOperandMapping(mapping);
  return llvm::map_to_vector(mapping.lookup(value),
                             [](OpOperand *operand) { return operand->get(); });
}

bool tpal::leaksAddress(Operation *op) {
  return isa<memref::ExtractAlignedPointerAsIndexOp>(op) &&
         !llvm::all_of(op->getUsers(), llvm::IsaPred<arith::CmpIOp>);
}

static StringAttr getAccess(func::FuncOp external, unsigned index) {
  return external.getArgAttrOfType<StringAttr>(index, "bufferization.access");
}

bool tpal::onlyReads(func::FuncOp external, unsigned index) {
  StringAttr access = getAccess(external, index);
  return (access && access == "read") ||
         external.getArgAttr(index, "llvm.readonly") ||
         external.getName().starts_with("printMemref");
}

static bool mayRetainBuffer(Operation *op) {
  auto isNumber = [](Type type) {
    return type.isIntOrIndexOrFloat() || isa<ComplexType, VectorType>(type);
  };
  auto holdsNumbers = [&](Type type) {
    return isNumber(getElementTypeOrSelf(type));
  };
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    if (!function.isExternal())
      return function.isPublic() &&
             !llvm::all_of(function.getArgumentTypes(), holdsNumbers);
    return !llvm::all_of(function.getArgumentTypes(), isNumber) ||
           !llvm::all_of(function.getResultTypes(), isNumber);
  }
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return !holdsNumbers(global.getType());
  return leaksAddress(op) || llvm::any_of(op->getResultTypes(), [&](Type type) {
           return type.getDialect().getNamespace() == "llvm" ||
                  type.getDialect().getNamespace() == "ptr";
         });
}

bool tpal::mayRetainBuffers(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return mayRetainBuffer(op) ? WalkResult::interrupt()
                                   : WalkResult::advance();
      })
      .wasInterrupted();
}

BufferFlow::BufferFlow(ModuleOp module) : module(module), symbols(module) {
  module.walk([&](Operation *op) {
    if (func::FuncOp callee = getCallee(op))
      calls[callee].push_back(cast<func::CallOp>(op));
    else if (auto branch = dyn_cast<RegionBranchOpInterface>(op))
      branch.getSuccessorOperandInputMapping(regionFlow);
  });
}

func::FuncOp BufferFlow::getCallee(Operation *op) const {
  auto call = dyn_cast<func::CallOp>(op);
  return call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
}

ArrayRef<func::CallOp> BufferFlow::getCalls(func::FuncOp function) const {
  auto found = calls.find(function);
  if (found == calls.end())
    return {};
  return found->second;
}

SmallVector<Value> BufferFlow::getAliases(OpOperand &use) const {
  Operation *user = use.getOwner();
  unsigned index = use.getOperandNumber();
  if (auto flow = regionFlow.find(&use); flow != regionFlow.end())
    return flow->second;
  if (OpResult result = getParResult(use))
    return {result};
  if (auto view = dyn_cast<ViewOp>(user->getParentOp());
      view && isa<YieldOp>(user))
    return {view, view.getMerge().getArgument(0)};
  if (auto branch = dyn_cast<BranchOpInterface>(user)) {
    if (auto argument = branch.getSuccessorBlockArgument(index))
      return {*argument};
    return {};
  }
  if (isa<memref::DistinctObjectsOp>(user))
    return {user->getResult(index)};
  if (func::FuncOp callee = getCallee(user); callee && !callee.isExternal())
    return {};
  SmallVector<Value> aliases;
  for (Value result : user->getResults())
    if (isa<BaseMemRefType>(result.getType()) &&
        (isa<memref::ReallocOp>(user) ||
         !hasEffect<MemoryEffects::Allocate>(user, result)))
      aliases.push_back(result);
  return aliases;
}

bool BufferFlow::losesTrack(OpOperand &use) const {
  Operation *user = use.getOwner();
  if (isa<CallOpInterface>(user))
    return !getCallee(user);
  // A reduction's values pass between tasks.
  if (isa<scf::ParallelOp, scf::ReduceOp, UnrealizedConversionCastOp>(user) ||
      leaksAddress(user))
    return true;
  if (regionFlow.contains(&use))
    return isa<LoopOp>(user) || isa<LoopOp>(user->getParentOp());
  if (user->hasTrait<OpTrait::IsTerminator>())
    return !isa<func::ReturnOp, BranchOpInterface>(user) &&
           !getParResult(use) && !isa<ViewOp>(user->getParentOp());
  auto canHoldIt = [&](Type type) {
    auto container = dyn_cast<BaseMemRefType>(type);
    return container && container.getElementType() == use.get().getType();
  };
  return llvm::any_of(user->getOperandTypes(), canHoldIt) ||
         isa<ForkOp, JoinOp, JrallocOp, LoopOp, MarkOp>(user) ||
         !isa<MemoryEffectOpInterface, memref::GenericAtomicRMWOp,
              memref::PrefetchOp, memref::ReallocOp>(user);
}

DenseSet<Value> BufferFlow::findRetained(bool externalsRetain) const {
  // Such a function returns to a caller that is not known.
  DenseSet<Operation *> mentioned;
  module->walk([&](Operation *op) {
    if (!isa<func::CallOp>(op))
      op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
        mentioned.insert(symbols.lookup(name.getAttr()));
      });
  });

  return findSources([&](OpOperand &use) {
    Operation *user = use.getOwner();
    unsigned index = use.getOperandNumber();
    if (auto exit = dyn_cast<func::ReturnOp>(user))
      return mentioned.contains(exit.getParentOp());
    func::FuncOp callee = getCallee(user);
    if (callee && callee.isExternal())
      return externalsRetain && !getAccess(callee, index) &&
             !onlyReads(callee, index);
    return losesTrack(use);
  });
}

DenseSet<Value> BufferFlow::findHeld() const {
  if (!module->walk([](HoldOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return {};
  return findSources(
      [](OpOperand &use) { return isa<HoldOp>(use.getOwner()); });
}

DenseSet<Value>
BufferFlow::findSources(function_ref<bool(OpOperand &)> isWanted) const {
  DenseMap<Value, SmallVector<Value>> sources;
  SetVector<Value> found;
  auto visit = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    unsigned index = use.getOperandNumber();
    SmallVector<Value> targets = getAliases(use);
    if (auto exit = dyn_cast<func::ReturnOp>(user))
      for (func::CallOp call : getCalls(exit.getParentOp()))
        targets.push_back(call.getResult(index));
    else if (func::FuncOp callee = getCallee(user);
             callee && !callee.isExternal())
      targets.push_back(callee.getArgument(index));
    for (Value target : targets)
      sources[target].push_back(use.get());
    if (isWanted(use))
      found.insert(use.get());
  };
  module->walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (isa<BaseMemRefType>(use.get().getType()))
        visit(use);
  });
  for (unsigned next = 0; next < found.size(); ++next)
    found.insert_range(sources.lookup(found[next]));
  return {found.begin(), found.end()};
}

//===- Effects.cpp - What ops do to memory --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/Effects.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::tpal;

bool tpal::mayChangeTensors(Operation &op) {
  if (isa<cf::AssertOp, CheckOp>(op))
    return false;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured ? !structured.hasPureTensorSemantics()
                    : !isMemoryEffectFree(&op);
}

Value tpal::getViewedBuffer(Value memref) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>())
    memref = view.getViewSource();
  return memref;
}

static bool isAllocatedIn(Region &region, Value memref) {
  Value buffer = getViewedBuffer(memref);
  Operation *definition = buffer.getDefiningOp();
  return definition && region.isAncestor(buffer.getParentRegion()) &&
         hasEffect<MemoryEffects::Allocate>(definition, buffer);
}

namespace {
class EffectFinder {
public:
  explicit EffectFinder(SymbolTableCollection &symbols) : symbols(symbols) {}

  Operation *find(Region &region, function_ref<bool(Operation *)> isExempt) {
    Operation *found = nullptr;
    region.walk([&](Operation *op) {
      if ((isExempt && isExempt(op)) || !isOrdered(op, region))
        return WalkResult::advance();
      found = op;
      return WalkResult::interrupt();
    });
    return found;
  }

private:
  bool isOrdered(Operation *op, Region &scope);
  bool isOrdered(CallOpInterface call);

  SymbolTableCollection &symbols;
  /// The search ends at the first effect, so these have shown none so far.
  SmallPtrSet<Operation *, 4> callees;
};
} // namespace

bool EffectFinder::isOrdered(CallOpInterface call) {
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call.resolveCallableInTable(&symbols));
  if (!callee)
    return true;
  if (callee.isExternal())
    return !callee->hasAttr("llvm.readnone");
  return callees.insert(callee).second && find(callee.getFunctionBody(), {});
}

bool EffectFinder::isOrdered(Operation *op, Region &scope) {
  if (auto call = dyn_cast<CallOpInterface>(op))
    return isOrdered(call);
  if (isa<cf::AssertOp, CheckOp, PoolAddOp, PoolMarkOp, PoolReleaseOp,
          PoolTakeOp, PrpptOp>(op))
    return false;
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface)
    return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();

  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  return llvm::any_of(effects, [&](MemoryEffects::EffectInstance &effect) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
           !(effect.getValue() && isAllocatedIn(scope, effect.getValue()));
  });
}

Operation *tpal::findOrderedEffect(Region &region,
                                   SymbolTableCollection &symbols,
                                   function_ref<bool(Operation *)> isExempt) {
  return EffectFinder(symbols).find(region, isExempt);
}

bool tpal::hasDistinctElements(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !type.isStrided())
    return false;
  if (type.getLayout().isIdentity() ||
      (type.getRank() <= 1 && type.isLastDimUnitStride()))
    return true;
  Operation *view = memref.getDefiningOp();
  if (auto slice = dyn_cast_if_present<memref::SubViewOp>(view))
    return llvm::all_of(slice.getStaticStrides(),
                        [](int64_t step) { return step > 0; }) &&
           hasDistinctElements(slice.getSource());
  return isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp, memref::TransposeOp>(view) &&
         hasDistinctElements(view->getOperand(0));
}

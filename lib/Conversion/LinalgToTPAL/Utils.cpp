//===- Utils.cpp - Shared by the input passes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Utils.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::tpal;

static bool usesType(Operation *root, function_ref<bool(Type)> matches) {
  auto any = [&](TypeRange types) { return llvm::any_of(types, matches); };
  auto visit = [&](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    bool found =
        function
            ? any(function.getArgumentTypes()) || any(function.getResultTypes())
            : any(op->getOperandTypes()) || any(op->getResultTypes());
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

bool tpal::usesTensors(Operation *root) {
  return usesType(root, llvm::IsaPred<TensorType>);
}

bool tpal::usesSparseTensors(Operation *root) {
  return usesType(root, [](Type type) {
    return sparse_tensor::getSparseTensorEncoding(type) != nullptr;
  });
}

bool tpal::mayChangeTensors(Operation &op) {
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
  if (isa<cf::AssertOp, PrpptOp>(op))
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

InFlightDiagnostic tpal::remarkSerial(Location loc) {
  return emitRemark(loc, "loop stays serial: ");
}

InFlightDiagnostic tpal::remarkSerial(Location loc, ArrayRef<unsigned> dims) {
  InFlightDiagnostic remark = remarkSerial(loc);
  remark << (dims.size() == 1 ? "dimension d" : "dimensions d");
  llvm::interleave(dims, remark, ", d");
  remark << ": ";
  return remark;
}

SmallVector<Value> tpal::createIndices(ImplicitLocOpBuilder &builder,
                                       AffineMap map,
                                       ArrayRef<Value> position) {
  SmallVector<Value> indices;
  for (AffineExpr index : map.getResults()) {
    SmallVector<OpFoldResult> operands(position.size(),
                                       builder.getIndexAttr(0));
    for (auto [dim, variable] : llvm::enumerate(position))
      if (index.isFunctionOfDim(dim))
        operands[dim] = variable;
    indices.push_back(getValueOrCreateConstantIndexOp(
        builder, builder.getLoc(),
        affine::makeComposedFoldedAffineApply(
            builder, builder.getLoc(),
            AffineMap::get(position.size(), 0, index), operands)));
  }
  return indices;
}

void tpal::buildIf(ImplicitLocOpBuilder &builder, Value condition,
                   function_ref<void()> buildThen,
                   function_ref<void()> buildElse) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? buildThen() : buildElse();
  OpBuilder::InsertionGuard guard(builder);
  auto branch = scf::IfOp::create(builder, condition, /*withElseRegion=*/true);
  builder.setInsertionPointToStart(branch.thenBlock());
  buildThen();
  builder.setInsertionPointToStart(branch.elseBlock());
  buildElse();
}

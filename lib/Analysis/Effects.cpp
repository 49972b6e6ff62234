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
  while (true) {
    if (auto view = memref.getDefiningOp<ViewLikeOpInterface>())
      memref = view.getViewSource();
    else if (auto transpose = memref.getDefiningOp<memref::TransposeOp>())
      memref = transpose.getIn();
    else
      return memref;
  }
}

bool tpal::hasDistinctElements(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !type.isStrided())
    return false;
  if (type.getLayout().isIdentity() ||
      (type.getRank() <= 1 && type.isLastDimUnitStride()))
    return true;
  Operation *view = memref.getDefiningOp();
  if (auto promise = dyn_cast_if_present<memref::DistinctObjectsOp>(view))
    return hasDistinctElements(
        promise.getOperand(cast<OpResult>(memref).getResultNumber()));
  if (auto slice = dyn_cast_if_present<memref::SubViewOp>(view))
    return llvm::all_of(slice.getStaticStrides(),
                        [](int64_t step) { return step > 0; }) &&
           hasDistinctElements(slice.getSource());
  return isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp, memref::TransposeOp>(view) &&
         hasDistinctElements(view->getOperand(0));
}

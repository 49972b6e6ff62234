//===- CheckBufferizable.cpp - Tensor ops that have no lowering -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Validation/Passes.h"

#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Interfaces/CallInterfaces.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CHECKBUFFERIZABLEPASS
#include "TPAL/Transforms/Validation/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

static bool isDenseTensor(Type type) {
  return isa<TensorType>(type) && !sparse_tensor::getSparseTensorEncoding(type);
}

static LogicalResult checkBufferizable(Operation *op) {
  if (auto view = dyn_cast<bufferization::ToTensorOp>(op);
      view && !view.getRestrict())
    return refuse(op) << "while other tensors may view its memref; add "
                         "'restrict' if none does, or else copy the memref";
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  if (llvm::none_of(types, isDenseTensor) ||
      isa<bufferization::BufferizableOpInterface>(op) ||
      isa_and_present<sparse_tensor::SparseTensorDialect>(op->getDialect()))
    return success();

  if (isa<CallOpInterface>(op))
    return refuse(op)
           << "on tensors; pass memrefs, or call the function by name";
  if (llvm::any_of(types, llvm::IsaPred<UnrankedTensorType>))
    return refuse(op) << "on a tensor of unknown rank; 'tensor.cast' it to a "
                         "ranked one";
  return refuse(op) << "on tensors; write it with 'linalg.generic'";
}

namespace {
struct CheckBufferizablePass
    : tpal::impl::CheckBufferizablePassBase<CheckBufferizablePass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    auto visit = [](Operation *op) {
      return WalkResult(checkBufferizable(op));
    };
    if (getOperation().walk<WalkOrder::PreOrder>(visit).wasInterrupted())
      signalPassFailure();
  }
};
} // namespace

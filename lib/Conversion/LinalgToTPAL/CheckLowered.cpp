//===- CheckLowered.cpp - Report what was not lowered ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Later stages assume loops on memrefs. An op that is still on tensors would
// fail there, with a message about something that the user never wrote.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/LinalgToTPAL/Passes.h"

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CHECKLOWEREDPASS
#include "TPAL/Conversion/LinalgToTPAL/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static bool isLowered(Operation *op) {
  static constexpr StringRef inputDialects[] = {
      "affine", "bufferization", "linalg", "sparse_tensor", "tensor"};
  return !llvm::is_contained(inputDialects,
                             op->getName().getDialectNamespace()) &&
         llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

namespace {
struct CheckLoweredPass : tpal::impl::CheckLoweredPassBase<CheckLoweredPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isLowered(op))
        return WalkResult::advance();
      op->emitOpError("cannot be lowered to loops on memrefs");
      signalPassFailure();
      return WalkResult::interrupt();
    });
  }
};
} // namespace

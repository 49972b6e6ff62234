//===- FinalizeLLVM.cpp - The end of the pipeline -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_FINALIZELLVMPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

/// Reports the ops that are not in the LLVM dialect. A cast is usually only the
/// consequence of another, so it is named only if nothing else is.
static LogicalResult checkLowered(ModuleOp module) {
  Operation *cast = nullptr;
  bool found = false;
  module.getBodyRegion().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa_and_present<LLVM::LLVMDialect>(op->getDialect()))
      return WalkResult::advance();
    if (isa<UnrealizedConversionCastOp>(op)) {
      cast = cast ? cast : op;
    } else {
      emitError(op->getLoc()) << "cannot lower '" << op->getName()
                              << "' to the LLVM dialect; lower it first, with "
                                 "tpal-opt, or write it with other ops";
      found = true;
      return WalkResult::interrupt();
    }
    return WalkResult::skip();
  });
  if (cast && !found)
    return emitError(cast->getLoc())
           << "cannot lower a cast from (" << cast->getOperandTypes()
           << ") to (" << cast->getResultTypes() << ") to the LLVM dialect";
  return failure(found);
}

namespace {
struct FinalizeLLVMPass : tpal::impl::FinalizeLLVMPassBase<FinalizeLLVMPass> {
  void runOnOperation() override {
    if (failed(checkLowered(getOperation())))
      return signalPassFailure();
    // Left over if every loop turned out too short to be a region.
    getOperation()->removeAttr(tpal::DescriptorAttr::name);
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (function.isPrivate() && !function.isExternal() &&
          function.getLinkage() == LLVM::Linkage::External &&
          !function->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName()))
        function.setLinkage(LLVM::Linkage::Internal);
  }
};
} // namespace

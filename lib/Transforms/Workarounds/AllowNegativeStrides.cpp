//===- AllowNegativeStrides.cpp - Addresses in reversed views -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream computes the address of an element without unsigned wrap, which is
// poison in a view that has a negative stride.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_ALLOWNEGATIVESTRIDESPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

/// Clears the flag in the sums and products that make up an index.
static void allowWrap(Value index) {
  auto op = index.getDefiningOp<LLVM::IntegerOverflowFlagsInterface>();
  if (!op || !op.hasNoUnsignedWrap())
    return;
  op.setOverflowFlags(
      bitEnumClear(op.getOverflowFlags(), LLVM::IntegerOverflowFlags::nuw));
  llvm::for_each(op->getOperands(), allowWrap);
}

namespace {
struct AllowNegativeStridesPass
    : tpal::impl::AllowNegativeStridesPassBase<AllowNegativeStridesPass> {
  void runOnOperation() override {
    getOperation()->walk([](LLVM::GEPOp address) {
      address.setNoWrapFlags(
          bitEnumClear(address.getNoWrapFlags(), LLVM::GEPNoWrapFlags::nuw));
      llvm::for_each(address.getDynamicIndices(), allowWrap);
    });
  }
};
} // namespace

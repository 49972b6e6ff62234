//===- TrackAllocations.cpp - What a failed call must free ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/Passes.h"

#include "TPAL/Analysis/BufferFlow.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_TRACKALLOCATIONSPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Whoever else is shown such a buffer can neither keep it nor free it.
static bool isFreedInItsBlock(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    if (auto cast = dyn_cast<memref::CastOp>(user))
      return cast->getBlock() == buffer.getParentBlock() &&
             isFreedInItsBlock(cast);
    return isa<memref::DeallocOp>(user) &&
           user->getBlock() == buffer.getParentBlock();
  });
}

namespace {
struct TrackAllocationsPass
    : tpal::impl::TrackAllocationsPassBase<TrackAllocationsPass> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    DenseSet<Value> retained;
    if (!all && mayRetainBuffers(module))
      retained = BufferFlow(module).findRetained(/*externalsRetain=*/true);
    module.walk([&](memref::AllocOp alloc) {
      if (!retained.contains(alloc) || isFreedInItsBlock(alloc))
        alloc->setAttr(kTrackedAttrName, UnitAttr::get(&getContext()));
    });
  }
};
} // namespace

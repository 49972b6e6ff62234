//===- LowerAllocations.cpp - Buffers from the call's heap ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %m = memref.alloc() {tpal.tracked}   =>   %p = tpal_alloc(%bytes)
//   memref.dealloc %m                         tpal_free(%p)
//
//===----------------------------------------------------------------------===//

#include "RuntimeABI.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERALLOCATIONSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Lowers allocations as upstream does, but for the function that they call.
static LogicalResult lowerAllocs(ModuleOp module, ArrayRef<Operation *> allocs,
                                 RuntimeFunction function,
                                 RuntimeABI &runtime) {
  if (allocs.empty())
    return success();
  MLIRContext *context = module.getContext();
  LowerToLLVMOptions options(context);
  options.useGenericFunctions = true;
  LLVMTypeConverter converter(context, options);
  RewritePatternSet patterns(context);
  SymbolTableCollection symbols;
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns, &symbols);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect>();
  if (failed(applyPartialConversion(allocs, target, std::move(patterns))))
    return failure();

  constexpr StringLiteral kGeneric = "_mlir_memref_to_llvm_alloc";
  module.walk([&](LLVM::CallOp call) {
    if (call.getCallee() != kGeneric)
      return;
    IRRewriter rewriter(call);
    rewriter.replaceOp(call, runtime.createCall(rewriter, call.getLoc(),
                                                function, call.getOperands()));
  });
  if (Operation *declaration = module.lookupSymbol(kGeneric))
    declaration->erase();
  return success();
}

static void lowerToCall(Operation *op, RuntimeABI &runtime) {
  IRRewriter rewriter(op);
  Location loc = op->getLoc();
  auto getPointer = [&](Value memref) -> Value {
    Value descriptor = createCast(rewriter, loc, memref,
                                  runtime.convertType(memref.getType()));
    if (isa<UnrankedMemRefType>(memref.getType()))
      return LLVM::LoadOp::create(
          rewriter, loc, runtime.getPointerType(),
          UnrankedMemRefDescriptor(descriptor).memRefDescPtr(rewriter, loc));
    Value pointer = MemRefDescriptor(descriptor).allocatedPtr(rewriter, loc);
    return rewriter.createOrFold<LLVM::AddrSpaceCastOp>(
        loc, runtime.getPointerType(), pointer);
  };
  auto call = [&](RuntimeFunction function, ValueRange operands) {
    return runtime.createCall(rewriter, loc, function, operands);
  };
  Value result =
      llvm::TypeSwitch<Operation *, Value>(op)
          .Case([&](memref::DeallocOp dealloc) {
            return call(RuntimeFunction::Free, getPointer(dealloc.getMemref()));
          })
          .Case([&](PoolMarkOp) { return call(RuntimeFunction::PoolMark, {}); })
          .Case([&](PoolAddOp add) {
            return call(RuntimeFunction::PoolAdd, getPointer(add.getBuffer()));
          })
          .Case([&](PoolTakeOp take) {
            return call(RuntimeFunction::PoolTake,
                        {take.getMark(), getPointer(take.getBuffer())});
          })
          .Case([&](PoolReleaseOp release) {
            Value mark = release.getMark();
            for (Value kept : release.getKept())
              mark = call(RuntimeFunction::PoolKeep, {mark, getPointer(kept)});
            return call(RuntimeFunction::PoolRelease, mark);
          });
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

/// The pool is asked about memrefs that only other paths have made.
static void replaceWithNull(Operation *poison, RuntimeABI &runtime) {
  IRRewriter rewriter(poison);
  Location loc = poison->getLoc();
  Type type = poison->getResult(0).getType();
  Value null = LLVM::ZeroOp::create(rewriter, loc, runtime.convertType(type));
  rewriter.replaceOp(poison, createCast(rewriter, loc, null, type));
}

namespace {
struct LowerAllocationsPass
    : tpal::impl::LowerAllocationsPassBase<LowerAllocationsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    RuntimeABI runtime(module);
    SmallVector<Operation *> tracked, untracked;
    WalkResult walk = module.walk([&](Operation *op) {
      if (isa<ub::PoisonOp>(op) &&
          isa<MemRefType>(op->getResult(0).getType())) {
        replaceWithNull(op, runtime);
        return WalkResult::advance();
      }
      if (isa<memref::AllocOp>(op))
        (op->hasAttr(kTrackedAttrName) ? tracked : untracked).push_back(op);
      if (!isa<memref::DeallocOp, PoolAddOp, PoolMarkOp, PoolReleaseOp,
               PoolTakeOp>(op))
        return WalkResult::advance();
      if (failed(runtime.checkStorable(op, op->getOperandTypes())))
        return WalkResult::interrupt();
      lowerToCall(op, runtime);
      return WalkResult::advance();
    });
    if (walk.wasInterrupted() ||
        failed(lowerAllocs(module, tracked, RuntimeFunction::Alloc, runtime)) ||
        failed(lowerAllocs(module, untracked, RuntimeFunction::AllocUntracked,
                           runtime)) ||
        runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace

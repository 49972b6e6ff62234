//===- Sparsify.cpp - Sparse tensors to loops and buffers -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream's sparsifier in two halves. The first turns
//
//   linalg.matvec ins(%csr, %x) outs(%y)
//
// into serial loops over `sparse_tensor.positions` and `coordinates`, which
// still tell what the loops may assume. The second replaces those by buffers.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Sparse/Passes.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Bufferization/ExternalResults.h"
#include "TPAL/Transforms/Utils.h"
#include "TPAL/Transforms/Workarounds/Canonicalize.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Dialect/SparseTensor/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERSPARSESTORAGEPASS
#define GEN_PASS_DEF_SPARSIFYPASS
#include "TPAL/Transforms/Sparse/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

namespace {
struct SparsifyPass : tpal::impl::SparsifyPassBase<SparsifyPass> {
  static OpPassManager getPipeline() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createSparseReinterpretMapPass(ReinterpretMapScope::kAll));
    pm.addPass(createSparsificationPass(SparsificationOptions(
        SparseParallelizationStrategy::kNone, /*enableRT=*/false)));
    pm.nest("func.func").addPass(createStageSparseOperationsPass());
    pm.addPass(createLowerSparseOpsToForeachPass(/*enableRT=*/false,
                                                 /*enableConvert=*/true));
    pm.addPass(
        createSparseReinterpretMapPass(ReinterpretMapScope::kExceptGeneric));
    pm.nest("func.func").addPass(createLowerForeachToSCFPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (!usesSparseTensors(getOperation()))
      return;
    // The sparsifier canonicalizes loops.
    RewritePatternSet guards(&getContext());
    populateLoopGuardPatterns(guards);
    walkAndApplyPatterns(getOperation(), std::move(guards));

    OpPassManager pipeline = getPipeline();
    if (failed(runPipeline(pipeline, getOperation())))
      return signalPassFailure();
    getOperation().walk([&](linalg::LinalgOp op) {
      if (!sparse_tensor::hasAnySparseOperand(op))
        return;
      emitError(op.getLoc(),
                "the sparsifier cannot lower this kernel; convert its operands "
                "to one order of dimensions, or to dense tensors");
      signalPassFailure();
    });
  }
};

struct LowerSparseStoragePass
    : tpal::impl::LowerSparseStoragePassBase<LowerSparseStoragePass> {
  static OpPassManager getCodegen() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createSparseTensorCodegenPass(
        /*createSparseDeallocs=*/true, /*enableBufferInitialization=*/false));
    pm.addPass(
        createSparseBufferRewritePass(/*enableBufferInitialization=*/false));
    pm.addPass(createStorageSpecifierToLLVMPass());
    return pm;
  }

  static OpPassManager getReallocExpansion() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(memref::createExpandReallocPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<TPALDialect>();
    getCodegen().getDependentDialects(registry);
    getReallocExpansion().getDependentDialects(registry);
  }

  /// Runs `pipeline`, and pools the buffers that it allocates.
  LogicalResult runAndPool(OpPassManager pipeline, bool areGrown) {
    constexpr StringLiteral kOld = "tpal.old";
    ModuleOp module = getOperation();
    OpBuilder builder(module);
    module.walk(
        [&](memref::AllocOp op) { op->setAttr(kOld, builder.getUnitAttr()); });
    if (failed(runPipeline(pipeline, module)))
      return failure();
    module.walk([&](memref::AllocOp op) {
      builder.setInsertionPointAfter(op);
      if (!op->removeAttr(kOld))
        PoolAddOp::create(builder, op.getLoc(), op, areGrown);
    });
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!usesSparseTensors(module))
      return;
    // The program's own reallocations go first, so that they are not pooled.
    OpPassManager own = getReallocExpansion();
    ExternalResults externals(module);
    if (failed(runPipeline(own, module)) ||
        failed(runAndPool(getCodegen(), /*areGrown=*/false)) ||
        failed(runAndPool(getReallocExpansion(), /*areGrown=*/true)))
      return signalPassFailure();
    externals.addToPool();
  }
};
} // namespace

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

#include "TPAL/Transforms/Utils.h"
#include "TPAL/Transforms/Workarounds/Canonicalize.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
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
      emitError(op.getLoc(), "the sparsifier cannot lower this kernel");
      signalPassFailure();
    });
  }
};

struct LowerSparseStoragePass
    : tpal::impl::LowerSparseStoragePassBase<LowerSparseStoragePass> {
  static OpPassManager getPipeline() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createSparseTensorCodegenPass(
        /*createSparseDeallocs=*/true, /*enableBufferInitialization=*/false));
    pm.addPass(
        createSparseBufferRewritePass(/*enableBufferInitialization=*/false));
    pm.addPass(createStorageSpecifierToLLVMPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (!usesSparseTensors(getOperation()))
      return;
    OpPassManager pipeline = getPipeline();
    if (failed(runPipeline(pipeline, getOperation())))
      signalPassFailure();
  }
};
} // namespace

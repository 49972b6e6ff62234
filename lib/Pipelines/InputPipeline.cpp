//===- InputPipeline.cpp - The way into the pipeline ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Pipelines/Pipeline.h"

#include "TPAL/Conversion/LinalgToSCF/Passes.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Transforms/Bufferization/Passes.h"
#include "TPAL/Transforms/Graph/Passes.h"
#include "TPAL/Transforms/Legalization/Passes.h"
#include "TPAL/Transforms/Safety/Passes.h"
#include "TPAL/Transforms/Sharing/Passes.h"
#include "TPAL/Transforms/Sparse/Passes.h"
#include "TPAL/Transforms/Tiling/Passes.h"
#include "TPAL/Transforms/Validation/Passes.h"
#include "TPAL/Transforms/Workarounds/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void tpal::buildInputPipeline(OpPassManager &pm,
                              const PipelineOptions &options) {
  std::string cpu = options.cpu;
  bool isStrict = options.floatingPoint == FloatingPoint::Strict;
  pm.addPass(createDropTransformScriptsPass());
  pm.addPass(createCheckInputPass());
  if (!options.isVetted) {
    pm.addPass(createInlineResourcesPass());
    pm.addPass(createImportDialectsPass());
    pm.addPass(createLowerGlobalsPass());
    // These come while the ops are still those that the user wrote.
    pm.addPass(createCheckShapesPass());
    pm.addPass(createGuardOverlapPass({options.wholeProgram}));
  } else {
    pm.addPass(createSimplifyChecksPass());
    pm.addPass(createCanonicalizePass());
    pm.addPass(createCSEPass());
    pm.addPass(createFuseTemporariesPass());
  }
  // Bufferization knows scf.parallel to be parallel, but not affine.parallel.
  pm.addPass(createLowerAffinePass());
  if (options.check && !options.isVetted)
    pm.addPass(createCheckIndicesPass());
  pm.addPass(createDecomposeOpsPass());
  if (!options.wholeProgram)
    pm.addPass(createProtectArgumentsPass());
  // The shapes and layouts of its operands decide how a float sum is grouped.
  if (!isStrict) {
    pm.addPass(createSimplifyGraphPass());
    pm.addPass(createFoldOperandsPass());
  }
  pm.addPass(createFuseElementwisePass());
  pm.addPass(createFoldConstantsPass());
  if (!isStrict)
    pm.addPass(createChooseLayoutsPass());
  pm.addPass(createFuseRowsPass());
  pm.addPass(createPlaceResultsPass());
  pm.addPass(createStructureControlFlowPass());
  pm.addPass(createCheckBufferizablePass());

  // Nothing between these may merge or move tensors, or the copies would no
  // longer be the right ones.
  pm.addPass(createInsertTensorCopiesPass());
  pm.addPass(createSparsifyPass());
  pm.addPass(createRaiseSparseLoopsPass());
  pm.addPass(createLowerSparseStoragePass());
  pm.addPass(createBufferizePass());
  pm.addPass(createForallToParallelLoopPass());
  pm.addPass(createFreeBuffersPass());
  pm.addPass(createConvertBufferizationToMemRefPass());

  // A tile that was updated in place is now copied onto itself; that folds.
  pm.addPass(createCSEPass());
  pm.addPass(createCanonicalizePass());
  // A check would hinder fusion, and the divisions of tiles need none.
  if (!options.isVetted)
    pm.addPass(createCheckDivisionsPass());
  // Here the only parallel loops are the user's.
  if (options.check) {
    pm.addPass(createParallelizePass({/*onlyPromised=*/true}));
    pm.addPass(createDetectRacesPass());
  }
  pm.addPass(createTileContractionsPass({cpu, isStrict}));
  pm.addPass(createTileTransposesPass({cpu, isStrict}));
  if (!options.isVetted && !options.check)
    pm.addPass(createOutlineLayersPass());
  pm.addPass(createLinalgToParallelPass());
  pm.addPass(createLowerVectorsPass());

  // These follow subviews, and want what is invariant to stand outside its
  // loop.
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCSEPass());
  pm.addPass(createLoopInvariantCodeMotionPass());
  pm.addPass(createParallelizePass());
  pm.addPass(createPrivatizeAtomicsPass());
  // A filter or a scan gets two copies of its body, which must agree.
  pm.addPass(createVectorizeMathPass({cpu, isStrict}));
  pm.addPass(createShareOutputsPass({options.maxStrip}));

  // Views are expanded rather than folded into their accesses, which would put
  // a division in every access through a memref.collapse_shape.
  pm.addPass(createExpandViewsPass());
  pm.addPass(memref::createExpandReallocPass());
  pm.addPass(createSplitDynamicDimsPass());
  pm.addPass(createExpandMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCanonicalizePass());
  // By now, the buffers that only tiles had needed are gone.
  pm.addPass(createReuseBuffersPass());
  pm.addPass(createOrderFloatsPass({cpu, isStrict}));
  pm.addPass(createEmulateNarrowFloatsPass());
  pm.addPass(createCSEPass());
  pm.addPass(createLoopInvariantCodeMotionPass());
  pm.addPass(createCheckLoweredPass());
}

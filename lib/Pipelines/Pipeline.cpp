//===- Pipeline.cpp - The one lowering pipeline ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Pipelines/Pipeline.h"

#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Transforms/Legalization/Passes.h"
#include "TPAL/Transforms/Safety/Passes.h"
#include "TPAL/Transforms/Sharing/Passes.h"
#include "TPAL/Transforms/Workarounds/Passes.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tpal;

/// Lowers what is left with upstream's conversions.
static void addUpstreamLowering(OpPassManager &pm) {
  pm.addPass(memref::createExpandOpsPass());
  pm.addPass(createExchangeFloatBitsPass());
  pm.addPass(createLowerAtomicsPass());
  pm.addPass(createWidenAccessesPass());
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(math::createMathExpandOpsPass({{"clampf"}}));
  pm.addPass(createCallVectorMathPass());
  pm.addPass(createCallLibmPass());
  pm.addPass(createWidenExponentsPass());
  pm.addPass(createConvertMathToFuncs({/*minWidthOfFPowIExponent=*/33}));
  // An LLVM intrinsic where there is one, since those vectorise; else libm.
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createConvertMathToLibmPass());
  pm.addPass(createConvertVectorToLLVMPass());
  pm.addPass(createSCFToControlFlowPass());
  addConversionToLLVM(pm);
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createExpandBitcastsPass());
  pm.addPass(createAllowNegativeStridesPass());
}

void tpal::buildPipeline(OpPassManager &pm, const PipelineOptions &options) {
  buildInputPipeline(pm, options);
  buildLoweringPipeline(pm, options);
}

void tpal::buildLoweringPipeline(OpPassManager &pm,
                                 const PipelineOptions &options) {
  pm.addPass(createTrackAllocationsPass({options.isVetted}));
  pm.addPass(createInlineHelpersPass());
  // The elision is annotated too, so that its reductions have the same bits.
  pm.addPass(
      createAnnotatePass({options.interruptible, options.cpu,
                          options.floatingPoint == FloatingPoint::Strict}));
  if (options.serial || options.check) {
    pm.addPass(createFixOrderPass());
    pm.addPass(createElidePass());
  } else {
    pm.addPass(createAttachDescriptorPass());
    pm.addPass(createStripMinePass(
        {options.stripEffort, options.maxStrip, options.serialEffort}));
    pm.addPass(createFixOrderPass());
    if (options.isMetered)
      pm.addPass(createMarkExtraWorkPass());
    pm.addPass(createOutlinePass({options.wholeProgram}));
    pm.addPass(createOutlineParPass());
  }
  pm.addPass(createDeclareIndependentPass());
  pm.addPass(createOptimizeChecksPass());
  pm.addPass(createSumInLanesPass());
  pm.addPass(createScopeAllocasPass());
  if (!options.isVetted)
    pm.addPass(createCheckAllocationsPass());
  pm.addPass(createLowerOverlapsPass());
  pm.addPass(createLowerLogsPass());
  pm.addPass(createLowerAssemblyPass({options.serial || options.check}));
  pm.addPass(createLowerAssertsPass());
  pm.addPass(createPackInvariantsPass());
  pm.addPass(createConvertTPALToLLVMPass({options.interruptible}));
  pm.addPass(createLowerContainersPass());
  pm.addPass(createLowerAllocationsPass());
  pm.addPass(createSymbolDCEPass());
  addUpstreamLowering(pm);
  if (!options.hostCatchesFailures)
    pm.addPass(createCatchFailuresPass({options.interruptible}));
  pm.addPass(createGroupAccessesPass());
  pm.addPass(createFinalizeLLVMPass());
}

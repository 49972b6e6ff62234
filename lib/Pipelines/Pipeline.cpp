//===- Pipeline.cpp - The one lowering pipeline ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Pipelines/Pipeline.h"

#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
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
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(math::createMathExpandOpsPass({{"clampf"}}));
  // An LLVM intrinsic where there is one, since those vectorise; else libm.
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(createConvertMathToLibmPass());
  pm.addPass(createConvertVectorToLLVMPass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertToLLVMPass());
  // Some folds create constants without telling that conversion.
  pm.addPass(createArithToLLVMConversionPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
}

void tpal::buildPipeline(OpPassManager &pm, const PipelineOptions &options) {
  buildInputPipeline(pm);
  buildLoweringPipeline(pm, options);
}

void tpal::buildLoweringPipeline(OpPassManager &pm,
                                 const PipelineOptions &options) {
  pm.addPass(createInlineHelpersPass());
  // The elision is annotated too, so that its reductions vectorise alike.
  pm.addPass(createAnnotatePass({options.interruptible}));
  if (options.serial) {
    pm.addPass(createElidePass());
  } else {
    pm.addPass(createAttachDescriptorPass());
    pm.addPass(createStripMinePass(
        {options.stripEffort, options.maxStrip, options.serialEffort}));
    pm.addPass(createOutlinePass({options.wholeProgram}));
    pm.addPass(createOutlineParPass());
  }
  pm.addPass(createDeclareIndependentPass());
  pm.addPass(createScopeAllocasPass());
  pm.addPass(createLowerAssertsPass({options.interruptible}));
  pm.addPass(createConvertTPALToLLVMPass({options.interruptible}));
  pm.addPass(createSymbolDCEPass());
  addUpstreamLowering(pm);
  pm.addPass(createGroupAccessesPass());
  pm.addPass(createFinalizeLLVMPass());
}

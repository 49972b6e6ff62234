//===- InputPipeline.cpp - The way into the pipeline ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/LinalgToTPAL/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void tpal::buildInputPipeline(OpPassManager &pm) {
  pm.addPass(createForallToParallelLoopPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCanonicalizerPass());
}

void tpal::registerInputExternalModels(DialectRegistry &registry) {}

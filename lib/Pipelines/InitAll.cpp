//===- InitAll.cpp - Registration for tools -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/InitAll.h"

#include "TPAL/Conversion/LinalgToTPAL/Passes.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Pipelines/Pipeline.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

void tpal::registerTPALDialect(DialectRegistry &registry) {
  registry.insert<TPALDialect>();
  registerInputExternalModels(registry);
}

void tpal::registerTPALPasses() {
  registerLinalgToTPALPasses();
  registerTPALDialectTransformsPasses();
  registerTPALToLLVMPasses();
  PassPipelineRegistration<PipelineOptions>(
      "tpal-pipeline", "Lower parallel programs to heartbeat-scheduled LLVM",
      buildPipeline);
  PassPipelineRegistration<>(
      "tpal-input-pipeline",
      "Bring linalg, tensors and other parallel loops to scf.parallel",
      buildInputPipeline);
}

void tpal::registerAllDialects(DialectRegistry &registry) {
  mlir::registerAllDialects(registry);
  registerAllExtensions(registry);
  registerTPALDialect(registry);
}

void tpal::registerAllPasses() {
  mlir::registerAllPasses();
  registerTPALPasses();
}

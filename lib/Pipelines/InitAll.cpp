//===- InitAll.cpp - Registration for tools -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/InitAll.h"

#include "TPAL/Conversion/LinalgToTPAL/Passes.h"
#include "TPAL/Dialect/TPALOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

void tpal::registerAllDialects(DialectRegistry &registry) {
  mlir::registerAllDialects(registry);
  registerAllExtensions(registry);
  registry.insert<TPALDialect>();
  registerInputExternalModels(registry);
}

void tpal::registerAllPasses() {
  mlir::registerAllPasses();
  registerLinalgToTPALPasses();
  PassPipelineRegistration<>(
      "tpal-input-pipeline",
      "Bring linalg, tensors and other parallel loops to scf.parallel",
      buildInputPipeline);
}

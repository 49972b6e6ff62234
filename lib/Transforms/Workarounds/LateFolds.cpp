//===- LateFolds.cpp - Constants that the conversion leaves ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void tpal::addConversionToLLVM(OpPassManager &pm) {
  pm.addPass(createConvertToLLVMPass());
  // Some folds create constants without telling that conversion.
  pm.addPass(createArithToLLVMConversionPass());
}

//===- tpal-opt.cpp - mlir-opt with the tpal dialect and passes -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Tool.h"
#include "TPAL/InitAll.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;

/// Upstream's driver, with files read and written as the other tools do.
static LogicalResult run(int argc, char **argv, DialectRegistry &registry) {
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "TPAL optimizer driver\n", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return MlirOptMain(argc, argv, input, output, registry);

  llvm::InitLLVM init(argc, argv);
  std::unique_ptr<llvm::MemoryBuffer> source = tpal::readInput(input);
  if (!source)
    return failure();
  if (output == "-")
    return MlirOptMain(llvm::outs(), std::move(source), registry, config);
  std::string result;
  llvm::raw_string_ostream stream(result);
  if (failed(MlirOptMain(stream, std::move(source), registry, config)))
    return failure();
  return tpal::writeOutput(output, result);
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  tpal::registerAllDialects(registry);
  tpal::registerAllPasses();
  return asMainReturnCode(run(argc, argv, registry));
}

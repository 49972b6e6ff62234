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

#include <csignal>

using namespace mlir;

/// Upstream's driver, with files read and written as the other tools do.
static LogicalResult run(int argc, char **argv, DialectRegistry &registry) {
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "TPAL optimizer driver\n", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return MlirOptMain(argc, argv, input, output, registry);

  llvm::InitLLVM init(argc, argv, /*InstallPipeSignalExitHandler=*/false);
  std::signal(SIGPIPE, SIG_IGN);
  // Some passes print to standard output too, so that is not held back.
  std::string held;
  llvm::raw_string_ostream holder(held);
  raw_ostream &stream =
      output == "-" ? static_cast<raw_ostream &>(llvm::outs()) : holder;
  if (failed(tpal::compileOrExit([&, path = input] {
        auto source = tpal::readSource(path, registry);
        return source ? MlirOptMain(stream, std::move(source), registry, config)
                      : failure();
      })))
    return failure();
  return tpal::writeOutput(output, held);
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  tpal::registerAllDialects(registry);
  tpal::registerAllPasses();
  return asMainReturnCode(run(argc, argv, registry));
}

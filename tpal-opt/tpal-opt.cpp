//===- tpal-opt.cpp - mlir-opt with the tpal dialect and passes -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/Assembly/Reader.h"
#include "TPAL/Driver/Reader/Guard.h"
#include "TPAL/Driver/Reader/Parse.h"
#include "TPAL/Driver/Tool.h"
#include "TPAL/InitAll.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

#include <csignal>

using namespace mlir;

/// Reports what makes `source` invalid, if anything does.
static LogicalResult check(llvm::MemoryBufferRef source,
                           const DialectRegistry &registry) {
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source), SMLoc());
  SourceMgrDiagnosticHandler printer(sources, &context);
  return success(static_cast<bool>(tpal::parseModule(sources, &context)));
}

/// Returns assembly as MLIR, which is all that upstream's driver reads. Returns
/// null after reporting an error.
static std::unique_ptr<llvm::MemoryBuffer>
convertAssembly(std::unique_ptr<llvm::MemoryBuffer> source,
                const MlirOptMainConfig &config) {
  StringRef marker = config.inputSplitMarker();
  SmallVector<StringRef> parts{source->getBuffer()};
  if (!marker.empty())
    parts.pop_back_val().split(parts, marker);
  // Under its own name, messages would quote this text for the source.
  std::string name = (source->getBufferIdentifier() + " as MLIR").str();

  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler printer(sources, &context);
  std::optional<SourceMgrDiagnosticVerifierHandler> verifier;
  if (config.shouldVerifyDiagnostics())
    verifier.emplace(sources, &context, config.verifyDiagnosticsLevel());

  std::string text;
  llvm::raw_string_ostream stream(text);
  bool isValid = true;
  auto convert = [&](StringRef part) {
    if (auto module = tpal::readAssembly(part, sources, &context))
      module->print(stream, OpPrintingFlags().enableDebugInfo());
    else
      isValid = false;
  };
  llvm::interleave(parts, convert, [&] { stream << '\n' << marker << '\n'; });
  if (verifier ? failed(verifier->verify()) : !isValid)
    return nullptr;
  return llvm::MemoryBuffer::getMemBufferCopy(text, name);
}

static LogicalResult optimize(llvm::MemoryBufferRef source, raw_ostream &stream,
                              DialectRegistry &registry,
                              const MlirOptMainConfig &config) {
  LogicalResult result = failure();
  std::optional<std::string> crash = tpal::runGuarded([&] {
    result = MlirOptMain(stream, llvm::MemoryBuffer::getMemBuffer(source),
                         registry, config);
  });
  if (!crash)
    return result;
  // Upstream's driver verifies as it parses, and cannot say where it crashed.
  if (config.inputSplitMarker().empty() && failed(check(source, registry)))
    return failure();
  return tpal::reportError("the compiler gave up: " + *crash);
}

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
  tpal::compileOrExit([&, path = input] {
    std::unique_ptr<llvm::MemoryBuffer> source =
        tpal::readSource(path, registry);
    if (source && tpal::isAssembly(*source))
      source = convertAssembly(std::move(source), config);
    return source ? optimize(*source, stream, registry, config) : failure();
  });
  return tpal::writeOutput(output, held);
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  tpal::registerAllDialects(registry);
  tpal::registerAllPasses();
  return asMainReturnCode(run(argc, argv, registry));
}

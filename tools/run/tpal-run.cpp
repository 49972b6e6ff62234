//===- tpal-run.cpp - Lowers, compiles and runs a program -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator.h"
#include "TPAL/Driver/Program.h"
#include "TPAL/Driver/Start.h"
#include "TPAL/Driver/Tool.h"
#include "TPAL/Target/CodeGen/JIT.h"
#include "tpal/tpal.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::tpal;
namespace cl = llvm::cl;

namespace {
struct Options {
  cl::OptionCategory category{"tpal-run options"};
  ProgramOptions program{category};
  cl::opt<unsigned> cores{
      "simulate", cl::desc("Run on this many virtual cores, and report"),
      cl::value_desc("cores"), cl::cat(category)};
  cl::opt<std::string> costs{
      "simulate-costs",
      cl::desc("Change the simulator's costs, in nanoseconds"),
      cl::value_desc("name=value,..."), cl::cat(category)};
  cl::opt<std::string> dumpLLVM{"dump-llvm",
                                cl::desc("Write the optimised LLVM IR here"),
                                cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> dumpObject{"dump-object",
                                  cl::desc("Write the object file here"),
                                  cl::value_desc("file"), cl::cat(category)};

  bool isSimulated() const { return cores.getNumOccurrences() != 0; }
};
} // namespace

static JITOptions getJITOptions(const Options &options) {
  JITOptions jit;
  jit.pointForm = options.program.pointForm;
  jit.cpu = options.program.cpu;
  jit.tellDebugger = true;
  jit.isMetered = options.isSimulated();
  if (jit.isMetered)
    jit.sharedLibraries.push_back(getSimulatorPath());
  llvm::append_range(jit.sharedLibraries, options.program.sharedLibraries);
  llvm::append_range(jit.sharedLibraries, getRunnerUtilities());
  if (!options.dumpLLVM.empty())
    jit.inspectModule = [&](const llvm::Module &optimized) {
      return writeOutput(options.dumpLLVM, llvm::to_string(optimized));
    };
  if (!options.dumpObject.empty())
    jit.inspectObject = [&](StringRef object) {
      return writeOutput(options.dumpObject, object);
    };
  return jit;
}

/// Returns the program's exit status.
static FailureOr<int> run(const Options &options) {
  const char *variable = std::getenv("TPAL_TRACE");
  std::string trace = variable ? variable : "";
  tpal_simulation simulation{options.cores, options.costs.c_str(),
                             trace.c_str()};
  if (!options.isSimulated() && options.costs.getNumOccurrences())
    return reportError("--simulate-costs needs --simulate");
  if (options.isSimulated() ? failed(prepareSimulator(simulation))
                            : !tpal_settings_are_valid())
    return failure();
  if (failed(checkDistinct(options.program.input, options.dumpLLVM)) ||
      failed(checkDistinct(options.program.input, options.dumpObject)))
    return failure();
  std::unique_ptr<Program> program;
  EntryPoint entry = {};
  std::unique_ptr<JITModule> code;
  compileOrExit([&] {
    program = Program::read(options.program);
    std::optional<EntryPoint> exported =
        program ? program->exportEntry() : std::nullopt;
    if (!exported ||
        failed(program->lower(/*isWholeProgram=*/true, options.isSimulated())))
      return failure();
    entry = *exported;
    code = JITModule::create(program->getModule(), getJITOptions(options));
    return success(code != nullptr);
  });
  void *address = code->lookup(options.program.entry);
  if (!address)
    return reportError("the entry point is hidden");

  llvm::setBugReportMsg("The program that tpal-run was running crashed.\n");
  if (options.isSimulated())
    return simulate(simulation, address, entry);
  return tpal_start(address, entry.hasStatus, entry.needsLargeStack);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  parseCommandLine(argc, argv, options.category,
                   "Runs an MLIR program on all cores, with no grain size\n");
  return run(options).value_or(1);
}

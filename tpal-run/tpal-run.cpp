//===- tpal-run.cpp - Lowers, compiles and runs a program -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/InitAll.h"
#include "TPAL/Pipelines/Pipeline.h"
#include "TPAL/Target/JIT.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "tpal/tpal.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Support/thread.h"

#include <sys/resource.h>

using namespace mlir;
using namespace mlir::tpal;
namespace cl = llvm::cl;

namespace {
struct Options {
  cl::OptionCategory category{"tpal-run options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input file>"),
                             cl::init("-"), cl::cat(category)};
  cl::opt<std::string> entry{"e", cl::desc("The function to run"),
                             cl::value_desc("name"), cl::init("main"),
                             cl::cat(category)};
  cl::list<std::string> sharedLibs{
      "shared-libs", cl::desc("Libraries that define external symbols"),
      cl::CommaSeparated, cl::cat(category)};
  cl::opt<PointForm> pointForm{
      "prppt", cl::desc("The form of a promotion point"),
      cl::init(PointForm::Rollforward), cl::cat(category),
      cl::values(clEnumValN(PointForm::Rollforward, "rollforward",
                            "A nop, and a twin of the code (default)"),
                 clEnumValN(PointForm::Poll, "poll", "A test of a flag"))};
  cl::opt<bool> serial{"serial", cl::desc("Run the serial elision"),
                       cl::cat(category)};
  cl::opt<uint64_t> stripEffort{
      "strip-effort",
      cl::desc("The work between two points, in estimated operations"),
      cl::init(kEffortFromDescriptor), cl::cat(category)};
  cl::opt<uint64_t> serialEffort{
      "serial-effort",
      cl::desc("The work up to which a loop runs without points"),
      cl::init(kEffortFromDescriptor), cl::cat(category)};
  cl::opt<uint64_t> maxStrip{"max-strip",
                             cl::desc("The most iterations in a strip"),
                             cl::cat(category)};
  cl::opt<bool> remarks{
      "remarks", cl::desc("Report on every loop, not only those left serial"),
      cl::cat(category)};
  cl::opt<std::string> dumpLLVM{"dump-llvm",
                                cl::desc("Write the optimised LLVM IR here"),
                                cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> dumpObject{"dump-object",
                                  cl::desc("Write the object file here"),
                                  cl::value_desc("file"), cl::cat(category)};
};
} // namespace

static LogicalResult reportError(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "tpal-run") << message << '\n';
  return failure();
}

template <typename Contents>
static LogicalResult dump(StringRef path, const Contents &contents) {
  if (path.empty())
    return success();
  llvm::Error error = llvm::writeToOutput(path, [&](raw_ostream &stream) {
    stream << contents;
    return llvm::Error::success();
  });
  return error ? reportError(toString(std::move(error))) : success();
}

/// Checks the entry point and exports it. Returns whether it has a result.
static FailureOr<bool> exportEntry(ModuleOp module, const Options &options) {
  auto entry = dyn_cast_if_present<FunctionOpInterface>(
      SymbolTable::lookupSymbolIn(module, options.entry));
  if (!entry)
    return emitError(module.getLoc())
           << "there is no function '" << options.entry
           << "' to run; name the entry point with -e";
  if (entry.isExternal())
    return emitError(entry.getLoc(), "the entry point has no body");
  ArrayRef<Type> results = entry.getResultTypes();
  if (entry.getNumArguments() != 0 || results.size() > 1 ||
      (results.size() == 1 && !results.front().isInteger(32)))
    return emitError(entry.getLoc(),
                     "the entry point must take no arguments, and return "
                     "nothing or an i32 exit status");
  SymbolTable::setSymbolVisibility(entry, SymbolTable::Visibility::Public);
  return !results.empty();
}

static std::unique_ptr<JITModule> compile(ModuleOp module,
                                          const Options &options) {
  PipelineOptions pipeline;
  pipeline.serial = options.serial.getValue();
  pipeline.wholeProgram = true;
  pipeline.stripEffort = options.stripEffort.getValue();
  pipeline.serialEffort = options.serialEffort.getValue();
  pipeline.maxStrip = options.maxStrip.getValue();
  PassManager pm(module.getContext());
  buildPipeline(pm, pipeline);
  if (failed(pm.run(module)))
    return nullptr;

  JITOptions jit;
  jit.pointForm = options.pointForm;
  llvm::append_range(jit.sharedLibraries, options.sharedLibs);
  jit.sharedLibraries.insert(jit.sharedLibraries.end(), {TPAL_RUNNER_UTILS});
  jit.inspectModule = [&](const llvm::Module &optimized) {
    return dump(options.dumpLLVM, optimized);
  };
  jit.inspectObject = [&](StringRef object) {
    return dump(options.dumpObject, object);
  };
  return JITModule::create(module, jit);
}

/// Marks make the frames of a parallel recursion larger than the serial ones,
/// so it gets a multiple of the stack limit. Returns nothing if this stack will
/// do.
static std::optional<unsigned> chooseStackSize(ModuleOp module) {
  constexpr uint64_t kGrowth = 8, kLargest = uint64_t{1} << 31;
  const CallGraph calls(module);
  bool isRecursive = false;
  for (auto cycle = llvm::scc_begin(&calls); !cycle.isAtEnd(); ++cycle)
    isRecursive |= cycle.hasCycle();
  rlimit limit;
  if (!isRecursive || getrlimit(RLIMIT_STACK, &limit) != 0 ||
      limit.rlim_cur >= kLargest)
    return std::nullopt;
  return std::min<uint64_t>(limit.rlim_cur * kGrowth, kLargest);
}

static int call(void *entry, bool hasStatus) {
  int status = 0;
  if (hasStatus)
    status = reinterpret_cast<int (*)()>(entry)();
  else
    reinterpret_cast<void (*)()>(entry)();
  const char *message = tpal_take_error();
  if (!message)
    return status;
  std::fflush(stdout);
  llvm::errs() << message << '\n';
  return 1;
}

/// Returns the program's exit status.
static FailureOr<int> run(const Options &options) {
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> file =
      openInputFile(options.input, &error);
  if (!file)
    return reportError(error);
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(file), SMLoc());

  DialectRegistry registry;
  tpal::registerAllDialects(registry);
  // The compiler's threads would otherwise sit beside the program's workers.
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgrDiagnosticHandler printer(*sources, &context);
  ScopedDiagnosticHandler filter(&context, [&](Diagnostic &diagnostic) {
    return success(!options.remarks &&
                   diagnostic.getSeverity() == DiagnosticSeverity::Remark &&
                   !StringRef(diagnostic.str()).contains("stays serial"));
  });

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  FailureOr<bool> hasStatus = exportEntry(*module, options);
  if (failed(hasStatus))
    return failure();
  std::optional<unsigned> stackSize =
      options.serial ? std::nullopt : chooseStackSize(*module);
  std::unique_ptr<JITModule> program = compile(*module, options);
  if (!program)
    return failure();
  void *entry = program->lookup(options.entry);
  if (!entry)
    return reportError("the entry point has internal linkage");

  llvm::setBugReportMsg("The program that tpal-run was running crashed.\n");
  int status = 1;
  auto callEntry = [&] { status = call(entry, *hasStatus); };
  if (stackSize)
    llvm::thread(stackSize, callEntry).join();
  else
    callEntry();
  return status;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(
      argc, argv, "Runs an MLIR program on all cores, with no grain size\n");
  // LLVM gives up in this way on, say, an intrinsic that the host lacks.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    (void)reportError(Twine("cannot generate code: ") + reason);
    std::_Exit(1);
  });
  if (!tpal_settings_are_valid())
    return 1;
  return run(options).value_or(1);
}

//===- Backend.cpp - LLVM's optimiser and back end ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend.h"

#include "AvoidGathers.h"
#include "BitTests.h"
#include "Meter.h"
#include "RecursiveTasks.h"
#include "TPAL/Target/Rollforward/Rollforward.h"
#include "tpal/vector_math.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"

using namespace mlir;
using namespace mlir::tpal;

/// Tells the vectorisers of the runtime's elementary functions.
static llvm::TargetLibraryInfoImpl
describeLibraries(const llvm::TargetMachine &machine) {
#define TPAL_OPERANDS_1 "v"
#define TPAL_OPERANDS_2 "vv"
#define TPAL_FORM(name, operands, type, lanes)                                 \
  {TPAL_VECTOR_MATH_PREFIX #name "_" type,                                     \
   TPAL_VECTOR_MATH_PREFIX #name "_v" #lanes type,                             \
   llvm::ElementCount::getFixed(lanes),                                        \
   /*Masked=*/false,                                                           \
   "_ZGV_LLVM_N" #lanes TPAL_OPERANDS_##operands,                              \
   /*Conv=*/std::nullopt},
#define TPAL_NARROW(name, operands, error)                                     \
  TPAL_FORM(name, operands, "f32", 8) TPAL_FORM(name, operands, "f64", 4)
#define TPAL_WIDE(name, operands, error)                                       \
  TPAL_FORM(name, operands, "f32", 16) TPAL_FORM(name, operands, "f64", 8)
  static const llvm::VecDesc kNarrow[] = {
      TPAL_FOR_EACH_VECTOR_FUNCTION(TPAL_NARROW)};
  static const llvm::VecDesc kWide[] = {
      TPAL_FOR_EACH_VECTOR_FUNCTION(TPAL_WIDE)};

  llvm::TargetLibraryInfoImpl libraries(machine.getTargetTriple());
  if (!machine.getTargetTriple().isX86())
    return libraries;
  libraries.addVectorizableFunctions(kNarrow);
  if (machine.getMCSubtargetInfo()->checkFeatures("+avx512f"))
    libraries.addVectorizableFunctions(kWide);
  return libraries;
}

namespace {
/// The vectoriser comments, unasked, on the loops whose widths we have set.
struct RemarkSilencer : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    const auto *remark =
        dyn_cast<llvm::OptimizationRemarkAnalysis>(&diagnostic);
    return remark && remark->shouldAlwaysPrint();
  }
};
} // namespace

void tpal::optimize(llvm::Module &module, llvm::TargetMachine &machine,
                    const CodeGenOptions &options) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  llvm::PassBuilder builder(&machine, tuning);
  functions.registerPass(
      [&] { return llvm::TargetLibraryAnalysis(describeLibraries(machine)); });
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  // No back end takes the matrix intrinsics.
  builder.registerVectorizerStartEPCallback(
      [](llvm::FunctionPassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(llvm::LowerMatrixIntrinsicsPass());
      });

  const llvm::Triple &triple = machine.getTargetTriple();
  bool isX86 =
      triple.getArch() == llvm::Triple::x86_64 && triple.isOSBinFormatELF();
  if (isX86)
    builder.registerOptimizerEarlyEPCallback(
        [&](llvm::ModulePassManager &passes, auto...) {
          passes.addPass(AvoidGathersPass(machine.getTargetFeatureString()));
        });

  llvm::ModulePassManager passes =
      builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3);
  passes.addPass(llvm::createModuleToFunctionPassAdaptor(MarkBitTestsPass()));
  bool hasNops = isX86 && options.pointForm == PointForm::Rollforward;
  if (options.isMetered) {
    passes.addPass(MeterPass(hasNops));
  } else if (isX86) {
    passes.addPass(RecursiveTasksPass());
    if (hasNops)
      passes.addPass(PollsToNopsPass());
  }
  module.getContext().setDiagnosticHandler(std::make_unique<RemarkSilencer>());
  passes.run(module, modules);
  for (llvm::Function &function : module.getFunctionDefs()) {
    // A debugger or a profiler may stop a thread anywhere.
    function.setUWTableKind(llvm::UWTableKind::Async);
    // A large frame could else step over the guard page, into another stack.
    if (!function.hasFnAttribute("probe-stack"))
      function.addFnAttr("probe-stack", "inline-asm");
  }
}

namespace {
/// Keeps the back end's errors, such as those in a program's inline assembly.
struct ErrorCollector : llvm::DiagnosticHandler {
  explicit ErrorCollector(std::string &errors) : stream(errors) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() != llvm::DS_Error)
      return false;
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
    return true;
  }

  llvm::raw_string_ostream stream;
};
} // namespace

llvm::Expected<SmallVector<char, 0>> tpal::emit(llvm::Module &module,
                                                llvm::TargetMachine &machine,
                                                llvm::CodeGenFileType type) {
  SmallVector<char, 0> code;
  std::string errors;
  {
    // Assembly is flushed only when the passes are destroyed.
    llvm::raw_svector_ostream stream(code);
    llvm::legacy::PassManager passes;
    if (machine.addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr, type))
      return llvm::createStringError("this target cannot emit such a file");

    llvm::LLVMContext &context = module.getContext();
    std::unique_ptr<llvm::DiagnosticHandler> usual =
        context.getDiagnosticHandler();
    context.setDiagnosticHandler(std::make_unique<ErrorCollector>(errors));
    passes.run(module);
    context.setDiagnosticHandler(std::move(usual));
  }
  if (!errors.empty())
    return llvm::createStringError(errors);
  return code;
}

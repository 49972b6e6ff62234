//===- CodeGen.cpp - From the LLVM dialect to machine code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Target/CodeGen/CodeGen.h"

#include "Meter.h"
#include "RecursiveTasks.h"
#include "TPAL/Target/Rollforward/Rollforward.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"

using namespace mlir;
using namespace mlir::tpal;
using llvm::orc::JITTargetMachineBuilder;

static llvm::Expected<JITTargetMachineBuilder> describeHost() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  auto builder = JITTargetMachineBuilder::detectHost();
  if (!builder)
    return builder;
  // In the large model calls are absolute, and would lead out of the twin.
  builder->setCodeModel(llvm::CodeModel::Small)
      .setRelocationModel(llvm::Reloc::PIC_)
      .setCodeGenOptLevel(llvm::CodeGenOptLevel::Aggressive);
  llvm::MCTargetOptions &assembly = builder->getOptions().MCOptions;
  assembly.AsmVerbose = true;
  // The GNU assembler takes a file's directory apart only in DWARF 5.
  assembly.MCUseDwarfDirectory = llvm::MCTargetOptions::DisableDwarfDirectory;
  return builder;
}

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(StringRef cpu, bool isForLinker) {
  auto builder = describeHost();
  if (!builder)
    return builder.takeError();
  if (isForLinker)
    builder->getOptions().EmulatedTLS = false;
  auto host = builder->createTargetMachine();
  if (!host || cpu == "native")
    return host;

  const llvm::MCSubtargetInfo &known = *(*host)->getMCSubtargetInfo();
  if (!known.isCPUStringValid(cpu))
    return llvm::createStringError(
        "'" + cpu + "' is not a known CPU; these are: native, " +
        llvm::join(llvm::map_range(known.getAllProcessorDescriptions(),
                                   [](const llvm::SubtargetSubTypeKV &each) {
                                     return StringRef(each.Key);
                                   }),
                   ", "));
  return builder->setCPU(cpu.str()).setFeatures("").createTargetMachine();
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
tpal::createHostMachine(StringRef cpu) {
  auto machine = createMachine(cpu, /*isForLinker=*/false);
  if (!machine || cpu == "native")
    return machine;
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  for (const llvm::SubtargetFeatureKV &feature :
       (*machine)->getMCSubtargetInfo()->getEnabledProcessorFeatures())
    if (auto known = host.find(feature.Key);
        known != host.end() && !known->second)
      return llvm::createStringError("this machine cannot run code for '" +
                                     cpu + "': it lacks " + feature.Key);
  return machine;
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
tpal::createMachineFor(StringRef cpu) {
  return createMachine(cpu, /*isForLinker=*/true);
}

static void optimize(llvm::Module &module, llvm::TargetMachine &machine,
                     PointForm form, bool isMetered) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  llvm::PassBuilder builder(&machine, tuning);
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

  llvm::ModulePassManager passes =
      builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3);
  const llvm::Triple &triple = machine.getTargetTriple();
  bool isX86 =
      triple.getArch() == llvm::Triple::x86_64 && triple.isOSBinFormatELF();
  bool hasNops = isX86 && form == PointForm::Rollforward;
  if (isMetered) {
    passes.addPass(MeterPass(hasNops));
  } else if (isX86) {
    passes.addPass(RecursiveTasksPass());
    if (hasNops)
      passes.addPass(PollsToNopsPass());
  }
  passes.run(module, modules);
  for (llvm::Function &function : module.getFunctionDefs()) {
    // A debugger or a profiler may stop a thread anywhere.
    function.setUWTableKind(llvm::UWTableKind::Async);
    // A large frame could else step over the guard page, into another stack.
    if (!function.hasFnAttribute("probe-stack"))
      function.addFnAttr("probe-stack", "inline-asm");
  }
}

/// The back end would give up on them, and not say where.
static LogicalResult refuseScalableVectors(ModuleOp module) {
  auto isScalable = [](Type type) {
    return isa<VectorType>(type) && cast<VectorType>(type).isScalable();
  };
  auto visit = [&](Operation *op) -> WalkResult {
    if (!isa<LLVM::vscale>(op) &&
        llvm::none_of(op->getResultTypes(), isScalable))
      return WalkResult::advance();
    return emitError(op->getLoc(), "this CPU has no scalable vectors; use "
                                   "vectors of a fixed length");
  };
  return failure(module.walk(visit).wasInterrupted());
}

std::unique_ptr<llvm::Module>
tpal::buildLLVMModule(ModuleOp module, llvm::LLVMContext &context,
                      llvm::TargetMachine &machine, PointForm form,
                      bool isMetered) {
  if (machine.getTargetTriple().isX86() &&
      failed(refuseScalableVectors(module)))
    return nullptr;
  // Translation picks alignments and folds sizes, so it must know the target.
  MLIRContext *mlirContext = module.getContext();
  module->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(mlirContext,
                      machine.createDataLayout().getStringRepresentation()));
  module->setAttr(
      LLVM::LLVMDialect::getTargetTripleAttrName(),
      StringAttr::get(mlirContext, machine.getTargetTriple().str()));
  registerBuiltinDialectTranslation(*mlirContext);
  registerLLVMDialectTranslation(*mlirContext);
  bool hasError = false;
  ScopedDiagnosticHandler watcher(mlirContext, [&](Diagnostic &diagnostic) {
    hasError |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
    return failure();
  });
  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(module, context);
  if (result)
    optimize(*result, machine, form, isMetered);
  else if (!hasError)
    emitError(module.getLoc(), "LLVM's verifier refuses this program; its "
                               "reasons are on standard error");
  return result;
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

static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emit(llvm::Module &module, llvm::TargetMachine &machine,
     llvm::CodeGenFileType type,
     function_ref<llvm::Error(SmallVectorImpl<char> &)> appendTwin) {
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

  if (module.getNamedValue(kDescriptorSymbol))
    if (llvm::Error error = appendTwin(code))
      return error;
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(code), /*RequiresNullTerminator=*/false);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tpal::emitObject(llvm::Module &module, llvm::TargetMachine &machine) {
  return emit(module, machine, llvm::CodeGenFileType::ObjectFile,
              appendTwinToObject);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tpal::emitAssembly(llvm::Module &module, llvm::TargetMachine &machine) {
  return emit(module, machine, llvm::CodeGenFileType::AssemblyFile,
              appendTwinToAssembly);
}

std::unique_ptr<llvm::MemoryBuffer>
tpal::emitLLVM(llvm::Module &module, llvm::TargetMachine &machine) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration() || function.hasFnAttribute("target-cpu"))
      continue;
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    if (StringRef features = machine.getTargetFeatureString();
        !features.empty() && !function.hasFnAttribute("target-features"))
      function.addFnAttr("target-features", features);
  }
  return llvm::MemoryBuffer::getMemBufferCopy(llvm::to_string(module));
}

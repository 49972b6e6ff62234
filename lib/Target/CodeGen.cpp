//===- CodeGen.cpp - From the LLVM dialect to machine code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Target/CodeGen.h"

#include "RecursiveTasks.h"
#include "Rollforward.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::tpal;

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> tpal::createHostMachine() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  auto builder = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!builder)
    return builder.takeError();
  // In the large model calls are absolute, and would lead out of the twin.
  return builder->setCodeModel(llvm::CodeModel::Small)
      .setRelocationModel(llvm::Reloc::PIC_)
      .setCodeGenOptLevel(llvm::CodeGenOptLevel::Aggressive)
      .createTargetMachine();
}

static void optimize(llvm::Module &module, llvm::TargetMachine &machine,
                     PointForm form) {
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

  llvm::ModulePassManager passes =
      builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3);
  const llvm::Triple &triple = machine.getTargetTriple();
  if (triple.getArch() == llvm::Triple::x86_64 && triple.isOSBinFormatELF()) {
    passes.addPass(RecursiveTasksPass());
    if (form == PointForm::Rollforward)
      passes.addPass(PollsToNopsPass());
  }
  passes.run(module, modules);
}

std::unique_ptr<llvm::Module>
tpal::buildLLVMModule(ModuleOp module, llvm::LLVMContext &context,
                      llvm::TargetMachine &machine, PointForm form) {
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
  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(module, context);
  if (result)
    optimize(*result, machine, form);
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

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tpal::emitObject(llvm::Module &module, llvm::TargetMachine &machine) {
  SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return llvm::createStringError("this target cannot emit object files");

  std::string errors;
  llvm::LLVMContext &context = module.getContext();
  std::unique_ptr<llvm::DiagnosticHandler> usual =
      context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<ErrorCollector>(errors));
  passes.run(module);
  context.setDiagnosticHandler(std::move(usual));
  if (!errors.empty())
    return llvm::createStringError(errors);

  if (module.getNamedValue(kDescriptorSymbol))
    if (llvm::Error error = appendTwin(object))
      return error;
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(object), /*RequiresNullTerminator=*/false);
}

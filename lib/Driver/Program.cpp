//===- Program.cpp - A program on its way through a tool ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Program.h"

#include "TPAL/Conversion/TPALToLLVM/AssemblyInputs.h"
#include "TPAL/Driver/Reader/Parse.h"
#include "TPAL/Driver/Tool.h"
#include "TPAL/InitAll.h"
#include "TPAL/Pipelines/Pipeline.h"
#include "TPAL/Target/CodeGen/LineTables.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::tpal;
namespace cl = llvm::cl;

ProgramOptions::ProgramOptions(cl::OptionCategory &category)
    : input(cl::Positional, cl::desc("<input file>"), cl::init("-"),
            cl::cat(category)),
      entry("e", cl::desc("The function to run"), cl::value_desc("name"),
            cl::init("main"), cl::cat(category)),
      assignments("set", cl::desc("Set a register of an assembly program"),
                  cl::value_desc("name=integer"), cl::cat(category)),
      sharedLibraries(
          "shared-libs", cl::desc("Libraries that define external symbols"),
          cl::value_desc("file,..."), cl::CommaSeparated, cl::cat(category)),
      pointForm("prppt", cl::desc("The form of a promotion point"),
                cl::init(PointForm::Poll), cl::cat(category),
                getPointFormValues()),
      cpu("mcpu", cl::desc("The CPU to compile for"), cl::value_desc("name"),
          cl::init("native"), cl::cat(category)),
      floatingPoint("fp", cl::desc("How floats may be computed"),
                    cl::init(FloatingPoint::Default), cl::cat(category),
                    getFloatingPointValues()),
      serial("serial", cl::desc("Use the serial elision"), cl::cat(category)),
      check("check",
            cl::desc("Run serially, and fail at a bad index or a race"),
            cl::cat(category)),
      stripEffort(
          "strip-effort",
          cl::desc("The work between two points, in estimated operations"),
          cl::init(kEffortFromDescriptor), cl::cat(category)),
      serialEffort("serial-effort",
                   cl::desc("The work up to which a loop runs without points"),
                   cl::init(kEffortFromDescriptor), cl::cat(category)),
      maxStrip("max-strip", cl::desc("The most iterations in a strip"),
               cl::cat(category)),
      remarks("remarks",
              cl::desc("Report on every loop, not only those left serial"),
              cl::cat(category)),
      noLines("g0", cl::desc("Give debuggers no source lines"),
              cl::cat(category)) {}

static bool isRoutineRemark(const Diagnostic &diagnostic) {
  return diagnostic.getSeverity() == DiagnosticSeverity::Remark &&
         !StringRef(diagnostic.str()).contains("stays serial");
}

Program::Program(const ProgramOptions &options)
    : options(options),
      // The compiler's threads would otherwise sit beside the workers.
      context(MLIRContext::Threading::DISABLED), printer(sources, &context),
      remarkFilter(&context, [&options](Diagnostic &diagnostic) {
        // The tests of --check would themselves keep loops serial.
        if (options.check)
          return success(diagnostic.getSeverity() ==
                         DiagnosticSeverity::Remark);
        return success(!options.remarks && isRoutineRemark(diagnostic));
      }) {
  DialectRegistry registry;
  tpal::registerAllDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
}

std::unique_ptr<Program> Program::read(const ProgramOptions &options) {
  std::unique_ptr<Program> program(new Program(options));
  std::unique_ptr<llvm::MemoryBuffer> source =
      readSource(options.input, program->context.getDialectRegistry());
  if (!source)
    return nullptr;
  // That is what a failed command leaves for the next one in a pipe.
  if (source->getBuffer().ltrim().empty()) {
    (void)reportError("'" + source->getBufferIdentifier() + "' is empty");
    return nullptr;
  }
  program->sources.AddNewSourceBuffer(std::move(source), SMLoc());
  program->module = parseModule(program->sources, &program->context);
  return program->module ? std::move(program) : nullptr;
}

static bool isRecursive(ModuleOp module) {
  const CallGraph calls(module);
  for (auto cycle = llvm::scc_begin(&calls); !cycle.isAtEnd(); ++cycle)
    if (cycle.hasCycle())
      return true;
  return false;
}

static LogicalResult checkEntry(FunctionOpInterface entry) {
  if (entry.isExternal())
    return emitError(entry.getLoc(), "the entry point has no body");
  ArrayRef<Type> results = entry.getResultTypes();
  if (entry.getNumArguments() != 0 || results.size() > 1 ||
      (results.size() == 1 && !results.front().isInteger(32)))
    return emitError(entry.getLoc(),
                     "the entry point must take no arguments, and return "
                     "nothing or an i32 exit status");
  return success();
}

std::optional<EntryPoint> Program::exportEntry() {
  auto entry = dyn_cast_if_present<FunctionOpInterface>(
      SymbolTable::lookupSymbolIn(*module, options.entry));
  if (!entry)
    emitError(module->getLoc()) << "there is no function '" << options.entry
                                << "' to run; name the entry point with -e";
  if (!entry || failed(checkEntry(entry)))
    return std::nullopt;
  SymbolTable::setSymbolVisibility(entry, SymbolTable::Visibility::Public);

  entry->removeAttr("llvm.linkage");
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(*entry))
    function.setLinkage(LLVM::Linkage::External);
  return EntryPoint{entry.getNumResults() != 0,
                    !options.serial && isRecursive(*module)};
}

LogicalResult Program::lower(bool isWholeProgram, bool isMetered) {
  PipelineOptions pipeline;
  pipeline.isMetered = isMetered;
  pipeline.cpu = options.cpu.getValue();
  pipeline.floatingPoint = options.floatingPoint.getValue();
  pipeline.serial = options.serial.getValue();
  pipeline.check = options.check.getValue();
  pipeline.wholeProgram = isWholeProgram;
  pipeline.stripEffort = options.stripEffort.getValue();
  pipeline.serialEffort = options.serialEffort.getValue();
  pipeline.maxStrip = options.maxStrip.getValue();
  PassManager pm(&context);
  buildPipeline(pm, pipeline);
  if (failed(pm.run(*module)))
    return failure();
  if (llvm::Error error = setAssemblyInputs(*module, options.assignments))
    return reportError(toString(std::move(error)));
  if (options.noLines)
    removeLineTables(*module);
  else
    addLineTables(*module);
  return success();
}

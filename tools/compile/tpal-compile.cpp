//===- tpal-compile.cpp - Compiles a program ahead of time ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Linker.h"
#include "Main.h"
#include "TPAL/Driver/Program.h"
#include "TPAL/Driver/Tool.h"
#include "TPAL/Target/Description/Description.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::tpal;
namespace cl = llvm::cl;

namespace {
enum class Output { Executable, Shared, Object, Assembly, LLVM };

struct Options {
  cl::OptionCategory category{"tpal-compile options"};
  ProgramOptions program{category};
  cl::list<std::string> files{cl::Positional,
                              cl::desc("<objects and libraries to link>"),
                              cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("The file to write, or -"),
                              cl::value_desc("file"), cl::cat(category)};
  cl::opt<Output> kind{
      "emit", cl::desc("What to write"), cl::init(Output::Executable),
      cl::cat(category),
      cl::values(clEnumValN(Output::Executable, "exe", "A program (default)"),
                 clEnumValN(Output::Shared, "shared", "A shared library"),
                 clEnumValN(Output::Object, "object", "An object file"),
                 clEnumValN(Output::Assembly, "asm", "Assembly text"),
                 clEnumValN(Output::LLVM, "llvm", "Optimised LLVM IR"))};
  cl::list<std::string> libraries{"l", cl::Prefix, cl::desc("Link a library"),
                                  cl::value_desc("name"), cl::cat(category)};
  cl::list<std::string> directories{
      "L", cl::Prefix, cl::desc("Look here for libraries, now and at run time"),
      cl::value_desc("directory"), cl::cat(category)};

  bool links() const {
    return kind == Output::Executable || kind == Output::Shared;
  }
  bool isListing() const {
    return kind == Output::Assembly || kind == Output::LLVM;
  }
  bool hasLinkInputs() const {
    return !files.empty() || !libraries.empty() ||
           !program.sharedLibraries.empty();
  }
  LinkOptions getLinkOptions() const {
    LinkOptions options{kind == Output::Shared,
                        {files.begin(), files.end()},
                        {libraries.begin(), libraries.end()},
                        {directories.begin(), directories.end()}};
    llvm::append_range(options.files, program.sharedLibraries);
    return options;
  }
};
} // namespace

static LogicalResult checkOptions(const Options &options) {
  if (options.output.empty())
    return reportError("name the output with -o");
  if (options.kind == Output::LLVM &&
      options.program.pointForm == PointForm::Rollforward)
    return reportError("LLVM IR cannot roll forward, since the twin is a copy "
                       "of machine code; use --prppt=poll, or --emit=asm");
  if (options.kind != Output::Executable &&
      options.program.entry.getNumOccurrences())
    return reportError("only an executable has an entry point (-e)");
  for (StringRef file : options.getLinkOptions().files) {
    if (file.ends_with(".mlir") || file.ends_with(".mlirbc") ||
        file.ends_with(".tpal"))
      return reportError("only one program is compiled at a time; compile '" +
                         file + "' with --emit=object, and link that");
    if (!llvm::sys::fs::exists(file))
      return reportError("there is no file '" + file + "' to link");
    if (failed(checkDistinct(file, options.output)))
      return failure();
  }
  if (options.hasLinkInputs() && !options.links())
    return reportError("only --emit=exe and --emit=shared link other files");
  return checkDistinct(options.program.input, options.output);
}

/// An executable's `main` may instead be in a file that it is linked with.
static bool needsEntryPoint(ModuleOp module, const Options &options) {
  return options.kind == Output::Executable &&
         (options.files.empty() || options.program.entry.getNumOccurrences() ||
          SymbolTable::lookupSymbolIn(module, options.program.entry));
}

static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emit(OptimizedModule &module, Output kind) {
  if (kind == Output::LLVM)
    return module.emitLLVM();
  return kind == Output::Assembly ? module.emitAssembly() : module.emitObject();
}

static LogicalResult compile(Program &program, llvm::TargetMachine &machine,
                             const Options &options) {
  ModuleOp module = program.getModule();
  std::optional<EntryPoint> entry;
  if (needsEntryPoint(module, options)) {
    entry = program.exportEntry();
    if (!entry) {
      llvm::WithColor::note()
          << "for a library of kernels, use --emit=shared or --emit=object\n";
      return failure();
    }
  }
  bool isWholeProgram = entry && !options.hasLinkInputs();
  if (failed(program.lower(isWholeProgram)))
    return failure();

  auto optimized = OptimizedModule::build(
      module, machine,
      {options.program.pointForm, /*isMetered=*/false, options.isListing()});
  if (!optimized)
    return failure();
  llvm::Module &ir = optimized->getIR();
  ir.setSourceFileName(options.program.input);
  if (isWholeProgram)
    hideDefinitions(ir);
  if (entry)
    addMain(ir, options.program.entry, *entry);
  else
    giveMainStatus(ir);

  auto code = emit(*optimized, options.kind);
  if (!code)
    return reportError(toString(code.takeError()));
  if (!options.links())
    return writeOutput(options.output, (*code)->getBuffer());
  std::unique_ptr<llvm::MemoryBuffer> linked =
      link(module, (*code)->getBuffer(), options.getLinkOptions());
  if (!linked)
    return failure();
  return writeOutput(options.output, linked->getBuffer(),
                     /*isExecutable=*/true);
}

static LogicalResult run(const Options &options) {
  if (failed(checkOptions(options)))
    return failure();
  auto machine = createMachineFor(options.program.cpu);
  if (!machine)
    return reportError(toString(machine.takeError()));
  if (options.links() &&
      !cantFail(Processor::find(options.program.cpu)).hasHostArchitecture())
    return reportError("code for another architecture needs its own linker and "
                       "runtime; use --emit=object");
  std::unique_ptr<Program> program = Program::read(options.program);
  return program ? compile(*program, **machine, options) : failure();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  parseCommandLine(argc, argv, options.category,
                   "Compiles an MLIR program, or kernels for another one\n");
  compileOrExit([&] { return run(options); });
  return 0;
}

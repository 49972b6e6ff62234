//===- Program.h - A program on its way through a tool ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DRIVER_PROGRAM_H
#define TPAL_DRIVER_PROGRAM_H

#include "TPAL/Pipelines/FloatingPoint.h"
#include "TPAL/Target/CodeGen/CodeGen.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::tpal {

/// The options of every tool that compiles a program.
struct ProgramOptions {
  explicit ProgramOptions(llvm::cl::OptionCategory &category);

  llvm::cl::opt<std::string> input;
  llvm::cl::opt<std::string> entry;
  llvm::cl::list<std::string> assignments;
  llvm::cl::list<std::string> sharedLibraries;
  llvm::cl::opt<PointForm> pointForm;
  llvm::cl::opt<std::string> cpu;
  llvm::cl::opt<FloatingPoint> floatingPoint;
  llvm::cl::opt<bool> serial;
  llvm::cl::opt<bool> check;
  llvm::cl::opt<uint64_t> stripEffort;
  llvm::cl::opt<uint64_t> serialEffort;
  llvm::cl::opt<uint64_t> maxStrip;
  llvm::cl::opt<bool> remarks;
  llvm::cl::opt<bool> noLines;
};

/// What `tpal_start` must know of a function that takes no arguments.
struct EntryPoint {
  /// It returns an `i32`, rather than nothing.
  bool hasStatus;
  /// The program has a recursion whose frames may hold marks.
  bool needsLargeStack;
};

/// A module, with the context that owns it and prints its diagnostics.
class Program {
public:
  /// Returns null after reporting an error. `options` must outlive the program.
  static std::unique_ptr<Program> read(const ProgramOptions &options);

  /// Checks the function that `-e` names, and makes it public. Returns nothing
  /// after reporting an error.
  std::optional<EntryPoint> exportEntry();

  /// Runs the pipeline, which leaves the LLVM dialect. In a whole program, no
  /// other code passes memrefs to the public functions. One that is metered is
  /// for the simulator.
  LogicalResult lower(bool isWholeProgram, bool isMetered = false);

  ModuleOp getModule() { return *module; }

private:
  explicit Program(const ProgramOptions &options);

  const ProgramOptions &options;
  llvm::SourceMgr sources;
  MLIRContext context;
  SourceMgrDiagnosticHandler printer;
  ScopedDiagnosticHandler remarkFilter;
  OwningOpRef<ModuleOp> module;
};

} // namespace mlir::tpal

#endif // TPAL_DRIVER_PROGRAM_H

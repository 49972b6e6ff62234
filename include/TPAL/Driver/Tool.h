//===- Tool.h - What every tool's main needs --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DRIVER_TOOL_H
#define TPAL_DRIVER_TOOL_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::tpal {

/// Parses the options of `category` and hides LLVM's own.
void parseCommandLine(int argc, char **argv, llvm::cl::OptionCategory &category,
                      StringRef overview);

/// Prints an error that has no place in a program. Always returns failure.
LogicalResult reportError(const Twine &message);

/// Calls `compile`, which reads a program and works on it. If it fails, the
/// tool ends with exit status 1; if MLIR or LLVM crashes, with a plain message
/// too.
void compileOrExit(function_ref<LogicalResult()> compile);

/// Reads a file, or standard input for "-". Returns null after reporting an
/// error.
std::unique_ptr<llvm::MemoryBuffer> readInput(StringRef path);

/// The same for a program, which is returned as text that is safe to parse.
std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path,
                                               const DialectRegistry &dialects);

/// Fails if writing `output` would destroy `input`.
LogicalResult checkDistinct(StringRef input, StringRef output);

/// Replaces a file with `contents` in one step, or else leaves it as it was.
/// Devices, pipes and standard output ("-") are simply written.
LogicalResult writeOutput(StringRef path, StringRef contents,
                          bool isExecutable = false);

/// Returns the directory of the runtime that belongs with this tool.
std::string getLibraryDirectory();

/// Returns the paths of MLIR's runner utilities, which define `printMemrefF32`,
/// `rtclock` and what `vector.print` and sparse tensors call.
std::vector<std::string> getRunnerUtilities();

} // namespace mlir::tpal

#endif // TPAL_DRIVER_TOOL_H

//===- JIT.h - Running a module in this process -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TARGET_CODEGEN_JIT_H
#define TPAL_TARGET_CODEGEN_JIT_H

#include "TPAL/Target/CodeGen/CodeGen.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::tpal {

struct JITOptions {
  PointForm pointForm = PointForm::Poll;
  /// The host must be able to run its code.
  std::string cpu = "native";
  /// Whether it is for the simulator, which must then be the first library.
  bool isMetered = false;
  /// Searched for external symbols in order, and then the process is.
  std::vector<std::string> sharedLibraries;
  /// Lets gdb see into the code. ORC never takes a module off gdb's list, so
  /// this is for one that lasts until the process ends.
  bool tellDebugger = false;
  /// If set, these are shown the optimised LLVM module and the object file.
  std::function<LogicalResult(const llvm::Module &)> inspectModule;
  std::function<LogicalResult(StringRef)> inspectObject;
};

/// A module that has been compiled, linked and initialised.
class JITModule {
public:
  /// Compiles a module in the LLVM dialect. Returns null after reporting the
  /// errors as diagnostics.
  static std::unique_ptr<JITModule> create(ModuleOp module,
                                           const JITOptions &options);

  /// Runs the module's destructors and unloads it. None of its functions may
  /// be running.
  ~JITModule();

  /// Returns the address of a public symbol, or null.
  void *lookup(StringRef name) const;

private:
  explicit JITModule(std::unique_ptr<llvm::orc::LLJIT> jit);

  std::unique_ptr<llvm::orc::LLJIT> jit;
};

} // namespace mlir::tpal

#endif // TPAL_TARGET_CODEGEN_JIT_H

//===- CodeGen.h - From the LLVM dialect to machine code --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TARGET_CODEGEN_CODEGEN_H
#define TPAL_TARGET_CODEGEN_CODEGEN_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::tpal {

/// The machine code of a promotion point.
enum class PointForm {
  /// A nop, with a twin to roll forward into. Only x86-64 has it; elsewhere
  /// this means `Poll`.
  Rollforward,
  /// A test of the worker's flag.
  Poll,
};

/// Returns a machine for position-independent code in this process. `cpu` is
/// "native", or one whose instructions the host has.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createHostMachine(StringRef cpu = "native");

/// Returns a machine for code that a linker will see. `cpu` is one of this
/// architecture's, or "native".
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createMachineFor(StringRef cpu);

/// Translates a module in the LLVM dialect, optimises it and gives its points
/// their form. Code that `isMetered` runs in the simulator alone. Returns null
/// after reporting an error.
std::unique_ptr<llvm::Module> buildLLVMModule(ModuleOp module,
                                              llvm::LLVMContext &context,
                                              llvm::TargetMachine &machine,
                                              PointForm form,
                                              bool isMetered = false);

/// Emits an object file, with the twin if `module` has nops for points. Such an
/// object registers itself with the runtime from a constructor.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitObject(llvm::Module &module, llvm::TargetMachine &machine);

/// Emits assembly text, which has a twin and registers it as an object does.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitAssembly(llvm::Module &module, llvm::TargetMachine &machine);

/// Emits LLVM IR as text, in which each function names the machine's CPU.
std::unique_ptr<llvm::MemoryBuffer> emitLLVM(llvm::Module &module,
                                             llvm::TargetMachine &machine);

} // namespace mlir::tpal

#endif // TPAL_TARGET_CODEGEN_CODEGEN_H

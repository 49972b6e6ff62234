//===- AssemblyInputs.h - The registers at the start ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_TPALTOLLVM_ASSEMBLYINPUTS_H
#define TPAL_CONVERSION_TPALTOLLVM_ASSEMBLYINPUTS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::tpal {

/// Gives inputs, each "NAME=VALUE", to the assembly programs of a module that
/// is already lowered. They are data, so the code does not depend on them.
llvm::Error setAssemblyInputs(ModuleOp module,
                              ArrayRef<std::string> assignments);

} // namespace mlir::tpal

#endif // TPAL_CONVERSION_TPALTOLLVM_ASSEMBLYINPUTS_H

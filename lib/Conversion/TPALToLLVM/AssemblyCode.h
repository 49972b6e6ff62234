//===- AssemblyCode.h - From blocks to a function ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYCODE_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYCODE_H

#include "AssemblyTables.h"
#include "RuntimeABI.h"

namespace mlir::tpal {

/// Adds the function that serves as `tpal_asm_program::code`.
func::FuncOp createAssemblyCode(AsmProgramOp program,
                                const AssemblyTables &tables,
                                RuntimeABI &runtime, bool isSerial);

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYCODE_H

//===- Descriptor.h - The module's tpal_descriptor --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_DESCRIPTOR_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_DESCRIPTOR_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tpal {

/// Turns a module's `tpal.descriptor` into a constant for the runtime.
class DescriptorLowering {
public:
  /// Measures the module's forks, so it must be made before they are lowered.
  explicit DescriptorLowering(ModuleOp module);

  /// The first call replaces the attribute with the constant.
  Value createAddress(OpBuilder &builder, Location loc, SymbolTable &symbols);

private:
  ModuleOp module;
  uint64_t largestClosure = 0;
  LLVM::GlobalOp global;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_DESCRIPTOR_H

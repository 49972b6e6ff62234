//===- TPALOps.h - The tpal dialect -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TPALOPS_H
#define TPAL_DIALECT_TPALOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::tpal {

/// The scheduler's state. An effect on it keeps an op alive and inside its
/// loop, without claiming anything about the program's memory.
struct SchedulerResource : SideEffects::Resource::Base<SchedulerResource> {
  StringRef getName() final { return "TPALScheduler"; }
};

} // namespace mlir::tpal

#include "TPAL/Dialect/TPALDialect.h.inc"
#include "TPAL/Dialect/TPALEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "TPAL/Dialect/TPALAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "TPAL/Dialect/TPALTypes.h.inc"

#define GET_OP_CLASSES
#include "TPAL/Dialect/TPALOps.h.inc"

#endif // TPAL_DIALECT_TPALOPS_H

//===- TPALOps.h - The tpal dialect -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALOPS_H
#define TPAL_DIALECT_IR_TPALOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace mlir::tpal {

/// The scheduler's state. An effect on it keeps an op alive and inside its
/// loop, without claiming anything about the program's memory.
struct SchedulerResource : SideEffects::Resource::Base<SchedulerResource> {
  StringRef getName() final { return "TPALScheduler"; }
};

/// The same for the state of the host's call: its error, and its buffers.
struct CallResource : SideEffects::Resource::Base<CallResource> {
  StringRef getName() final { return "TPALCall"; }
};

/// Marks a `memref.alloc` whose buffer its call may free when it fails.
constexpr StringLiteral kTrackedAttrName = "tpal.tracked";

} // namespace mlir::tpal

#include "TPAL/Dialect/IR/TPALDialect.h.inc"
#include "TPAL/Dialect/IR/TPALEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "TPAL/Dialect/IR/TPALAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "TPAL/Dialect/IR/TPALTypes.h.inc"

#define GET_OP_CLASSES
#include "TPAL/Dialect/IR/TPALOps.h.inc"

#endif // TPAL_DIALECT_IR_TPALOPS_H

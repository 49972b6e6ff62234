//===- Views.h - What a stolen task updates ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_VIEWS_H
#define TPAL_LIB_TRANSFORMS_SHARING_VIEWS_H

#include "Plan.h"
#include "TPAL/Dialect/Analysis/Effort.h"

namespace mlir::tpal {

/// Returns how the ops of `output` must behave in the logs that `scope` opens.
Deferral getNeededDeferral(Operation *scope, const Output &output,
                           EffortAnalysis &efforts);

/// Gives the scope of `plan` its views, and the guards that they need.
void attachViews(const Plan &plan, EffortAnalysis &efforts);

/// Replaces an update or a scan with serial code, which defers it if it may be
/// in a log.
void lowerUpdate(Operation *op, SymbolTable &symbols);

/// Has the call go to the log instead, where its container may be one.
void lowerPostedCall(func::CallOp call);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_VIEWS_H

//===- Report.h - Printing a summary ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_PROFILE_REPORT_H
#define TPAL_TOOLS_PROFILE_REPORT_H

#include "CostGraph.h"

namespace mlir::tpal {

/// Tables, for people.
std::string formatTables(const CostGraph &graph, double tau);

/// The same figures, unrounded.
std::string formatJSON(const CostGraph &graph, double tau);

} // namespace mlir::tpal

#endif // TPAL_TOOLS_PROFILE_REPORT_H

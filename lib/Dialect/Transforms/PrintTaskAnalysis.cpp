//===- PrintTaskAnalysis.cpp - The table of task contexts -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/TaskAnalyses.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_PRINTTASKANALYSISPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Gives a metric prefix to a number of more than four digits.
static std::string abbreviate(uint64_t number) {
  if (number < 10000)
    return std::to_string(number);
  StringRef prefixes = "kMGTPE";
  double scaled = static_cast<double>(number) / 1000;
  while (scaled >= 1000) {
    scaled /= 1000;
    prefixes = prefixes.drop_front();
  }
  return llvm::formatv("{0:F1}{1}", scaled, prefixes.front());
}

static std::string describe(StackSize stack) {
  switch (stack.kind) {
  case StackSize::Kind::Bounded:
    return std::to_string(stack.bytes) + " B";
  case StackSize::Kind::Unknown:
    return "unknown";
  case StackSize::Kind::Recursive:
    return "recursive";
  }
  llvm_unreachable("unknown kind of stack");
}

namespace {
struct PrintTaskAnalysisPass
    : tpal::impl::PrintTaskAnalysisPassBase<PrintTaskAnalysisPass> {
  void runOnOperation() override {
    SmallVector<TaskProperties> table = analyzeTasks(getAnalysisManager());
    StringRef heading = "context";
    size_t width = heading.size();
    for (TaskProperties &row : table)
      width = std::max(width, row.context.getName().size());

    auto printRow = [&](StringRef context, const auto &...cells) {
      llvm::outs() << llvm::left_justify(context, width)
                   << llvm::formatv(" {0,4} {1,7} {2,8} {3,11} {4,9}\n",
                                    cells...);
    };
    printRow(heading, "rho", "lambda", "effort", "stack", "closure");
    for (TaskProperties &row : table)
      printRow(row.context.getName(), row.rho, row.lambda,
               abbreviate(row.effort), describe(row.stack),
               std::to_string(row.closure) + " B");
    llvm::outs().flush();
    markAllAnalysesPreserved();
  }
};
} // namespace

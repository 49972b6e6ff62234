//===- DistinctBuffers.h - Unrelated memrefs --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_DISTINCTBUFFERS_H
#define TPAL_ANALYSIS_DISTINCTBUFFERS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tpal {

/// Proves that two memrefs belong to different allocations, as LLVM does in
/// serial code once it has inlined it. MLIR's own alias analysis stops at
/// calls.
class DistinctBuffers {
public:
  /// `isWholeProgram` promises that nothing outside `module` passes a memref to
  /// its public functions.
  DistinctBuffers(ModuleOp module, bool isWholeProgram)
      : users(symbols, module), isWholeProgram(isWholeProgram) {}

  bool areDistinct(Value lhs, Value rhs);

  /// Returns some of the memrefs that `region` uses from above, no two of which
  /// share an allocation.
  SmallVector<Value> findDistinctCaptures(Region &region);

private:
  /// `depth` is the number of calls that may still be looked through.
  bool areDistinct(Value lhs, Value rhs, unsigned depth);
  bool areDistinctInAllCalls(BlockArgument lhs, BlockArgument rhs,
                             unsigned depth);
  bool isFresh(Value base, unsigned depth);

  SymbolTableCollection symbols;
  SymbolUserMap users;
  bool isWholeProgram;
};

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_DISTINCTBUFFERS_H

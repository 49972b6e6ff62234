//===- Marks.h - Hints for the lowering pipeline ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_ANALYSIS_MARKS_H
#define TPAL_DIALECT_ANALYSIS_MARKS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::tpal {

/// Marks an `scf.for` that ends within microseconds, and so gets no points.
constexpr llvm::StringLiteral kBriefAttrName = "tpal.brief";

/// Marks a `memref.alloca` that is no larger than the vector registers.
constexpr llvm::StringLiteral kRegistersAttrName = "tpal.registers";

/// Marks a `math` op that will call the runtime's function, which has vector
/// forms, rather than libm's.
constexpr llvm::StringLiteral kVectorMathAttrName = "tpal.vector_math";

/// Marks a function that changes only the container that is its first argument,
/// and returns nothing. Like a `tpal.update`, its calls do not race: those of
/// parallel iterations take effect in the serial order.
constexpr llvm::StringLiteral kPostedAttrName = "tpal.posted";

/// Marks an access to a cell that tells a speculative loop where to stop. For a
/// load an old value will do, so it races with nothing.
constexpr llvm::StringLiteral kHintAttrName = "tpal.hint";

} // namespace mlir::tpal

#endif // TPAL_DIALECT_ANALYSIS_MARKS_H

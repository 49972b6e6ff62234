//===- Limits.h - How large a program may be --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Past these, MLIR or LLVM would overflow a stack or take for ever. They are
// listed in docs/programs.md.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_VALIDATION_LIMITS_H
#define TPAL_TRANSFORMS_VALIDATION_LIMITS_H

#include <cstdint>

namespace mlir::tpal {

constexpr uint64_t kMaxSourceBytes = uint64_t{1} << 31;

/// Brackets of any kind within each other, with aliases written out.
constexpr unsigned kMaxBracketDepth = 1024;

/// The operators of one affine expression.
constexpr unsigned kMaxAffineOperators = 1024;

/// The aliases that are met in writing one out. A few lines can double them.
constexpr unsigned kMaxAliasExpansion = 65536;

/// Regions within each other, below the module's.
constexpr unsigned kMaxRegionDepth = 256;

/// Loops and `tpal.par` ops within each other, in one function.
constexpr unsigned kMaxLoopDepth = 64;

/// The dimensions of a memref, tensor or vector. NumPy allows as many.
constexpr unsigned kMaxRank = 64;

constexpr unsigned kMaxVectorElements = 16384;
constexpr unsigned kMaxIntegerWidth = 4096;

/// Code reaches a global by a 32-bit offset.
constexpr uint64_t kMaxGlobalBytes = uint64_t{1} << 30;

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_VALIDATION_LIMITS_H

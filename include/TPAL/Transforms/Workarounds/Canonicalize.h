//===- Canonicalize.h - Canonicalization that keeps loops -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_WORKAROUNDS_CANONICALIZE_H
#define TPAL_TRANSFORMS_WORKAROUNDS_CANONICALIZE_H

namespace mlir {
class FrozenRewritePatternSet;
class RewritePatternSet;
} // namespace mlir

namespace mlir::tpal {

/// Adds the patterns that must go wherever upstream's canonicalizations of
/// `scf` loops do, since those miscount some trips. They create `llvm` ops.
void populateLoopGuardPatterns(RewritePatternSet &patterns);

/// Returns upstream's `canonicalizations` with those guards, and without the
/// patterns that miscompile.
FrozenRewritePatternSet
avoidFaultyPatterns(RewritePatternSet canonicalizations);

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_WORKAROUNDS_CANONICALIZE_H

//===- SparseLU.h - Sparse LU factorisation ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_SPARSELU_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_SPARSELU_H

#include "Driver.h"

EXTERN_C_BEGIN

/// `n` by `n` blocks, each of `m` by `m` elements.
typedef struct {
  double *blocks;
  bool *present;
  int64_t n, m;
} Matrix;

void kernel(Matrix matrix);

// The three phases of step `k`. The last two do nothing unless they find
// blocks.

void factorDiagonal(Matrix matrix, int64_t k);
/// Solves for block (k, other) if `isRight`, and else for block (other, k).
void solveBorder(Matrix matrix, int64_t k, int64_t other, bool isRight);
void updateInterior(Matrix matrix, int64_t k, int64_t i, int64_t j);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_SPARSELU_H

//===- Strassen.h - Strassen's matrix product -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_STRASSEN_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_STRASSEN_H

#include "Driver.h"

#include <stdlib.h>

EXTERN_C_BEGIN

typedef struct {
  /// What to free, which is null for a view.
  void *storage;
  double *elements;
  int64_t side, stride;
} Matrix;

typedef enum { Q11, Q12, Q21, Q22 } Quadrant;

/// One quadrant, or the sum or difference of two.
typedef struct {
  Quadrant first;
  char operation;
  Quadrant second;
} Factor;

enum { Products = 7 };

/// What each product takes from the left matrix and from the right one.
extern const Factor factors[Products][2];

static inline bool isPlain(Matrix matrix) {
  return matrix.side <= 64 || matrix.side % 2 != 0;
}

static inline double *row(Matrix matrix, int64_t i) {
  return matrix.elements + i * matrix.stride;
}

static inline Matrix quadrant(Matrix whole, Quadrant which) {
  int64_t half = whole.side / 2;
  // NOLINTNEXTLINE(modernize-use-nullptr): this is C too.
  Matrix view = {NULL, row(whole, which / 2 * half) + which % 2 * half, half,
                 whole.stride};
  return view;
}

/// Writes row `i` of a factor that has an operation.
static inline void formRow(Matrix whole, Factor factor, Matrix result,
                           int64_t i) {
  const double *x = row(quadrant(whole, factor.first), i);
  const double *y = row(quadrant(whole, factor.second), i);
  double *__restrict to = row(result, i);
  for (int64_t j = 0; j < result.side; ++j)
    to[j] = factor.operation == '+' ? x[j] + y[j] : x[j] - y[j];
}

/// Writes row `i` of each quadrant of `c`.
static inline void assembleRow(const Matrix *products, Matrix c, int64_t i) {
  const double *p1 = row(products[0], i), *p2 = row(products[1], i),
               *p3 = row(products[2], i), *p4 = row(products[3], i),
               *p5 = row(products[4], i), *p6 = row(products[5], i),
               *p7 = row(products[6], i);
  int64_t half = c.side / 2;
  double *upper = row(c, i), *lower = row(c, half + i);
#pragma clang loop vectorize(assume_safety)
  for (int64_t j = 0; j < half; ++j) {
    double m1 = p1[j], m2 = p2[j], m3 = p3[j], m4 = p4[j], m5 = p5[j];
    upper[j] = (m1 + m4) + (p7[j] - m5);
    upper[half + j] = m3 + m5;
    lower[j] = m2 + m4;
    lower[half + j] = (m1 - m2) + (m3 + p6[j]);
  }
}

Matrix newMatrix(int64_t side);
void kernel(Matrix a, Matrix b, Matrix c);
void serialMultiply(Matrix a, Matrix b, Matrix c);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_STRASSEN_H

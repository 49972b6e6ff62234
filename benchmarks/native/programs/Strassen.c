//===- Strassen.c - Strassen's matrix product, in serial C ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Strassen.h"

#include <limits.h>
#include <malloc.h>
#include <stdio.h>

const Factor factors[Products][2] = {
    {{Q11, '+', Q22}, {Q11, '+', Q22}}, {{Q21, '+', Q22}, {.first = Q11}},
    {{.first = Q11}, {Q12, '-', Q22}},  {{.first = Q22}, {Q21, '-', Q11}},
    {{Q11, '+', Q12}, {.first = Q22}},  {{Q21, '-', Q11}, {Q11, '+', Q12}},
    {{Q12, '-', Q22}, {Q21, '+', Q22}}};

/// Aligns as memref.alloc does, so that malloc sees the same requests.
Matrix newMatrix(int64_t side) {
  size_t line = 64;
  char *storage = malloc(side * side * sizeof(double) + line);
  if (!storage) {
    perror("malloc");
    exit(1);
  }
  void *elements = storage + -(uintptr_t)storage % line;
  return (Matrix){storage, elements, side, side};
}

static void multiplyRow(const double *restrict a, Matrix b,
                        double *restrict c) {
  for (int64_t j = 0; j < b.side; ++j)
    c[j] = 0;
  for (int64_t k = 0; k < b.side; ++k)
    for (int64_t j = 0; j < b.side; ++j)
      c[j] += a[k] * row(b, k)[j];
}

static Matrix form(Matrix whole, Factor factor) {
  if (!factor.operation)
    return quadrant(whole, factor.first);
  Matrix result = newMatrix(whole.side / 2);
  for (int64_t i = 0; i < result.side; ++i)
    formRow(whole, factor, result, i);
  return result;
}

void serialMultiply(Matrix a, Matrix b, Matrix c) {
  if (isPlain(c)) {
    for (int64_t i = 0; i < c.side; ++i)
      multiplyRow(row(a, i), b, row(c, i));
    return;
  }
  Matrix products[Products];
  for (int p = 0; p < Products; ++p) {
    Matrix left = form(a, factors[p][0]), right = form(b, factors[p][1]);
    products[p] = newMatrix(left.side);
    serialMultiply(left, right, products[p]);
    free(left.storage);
    free(right.storage);
  }
  for (int64_t i = 0; i < c.side / 2; ++i)
    assembleRow(products, c, i);
  for (int p = 0; p < Products; ++p)
    free(products[p].storage);
}

__attribute__((weak)) void kernel(Matrix a, Matrix b, Matrix c) {
  serialMultiply(a, b, c);
}

static Matrix randomMatrix(int64_t n, int64_t seed) {
  Matrix matrix = newMatrix(n);
  for (int64_t i = 0; i < n; ++i)
    for (int64_t j = 0; j < n; ++j)
      row(matrix, i)[j] = (double)randomBelow(seed + 2 * i + j, 10);
  return matrix;
}

int main(void) {
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_MMAP_MAX, 0);
  int64_t n = readSize();
  Matrix a = randomMatrix(n, 0), b = randomMatrix(n, 3 * n), c = newMatrix(n);
  announceReady();
  while (awaitRun()) {
    fillVector(c.elements, n * n, -1);
    int64_t start = nanoseconds();
    kernel(a, b, c);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumVector(c.elements, n * n));
  }
  free(a.storage);
  free(b.storage);
  free(c.storage);
}

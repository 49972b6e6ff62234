//===- SpMV.c - Sparse matrix times vector, in serial C -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SpMV.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(Matrix matrix, const double *__restrict x,
                                  double *__restrict y) {
  for (int64_t row = 0; row < matrix.rows; ++row)
    y[row] = dot(matrix.columns, matrix.values, x, matrix.rowStarts[row],
                 matrix.rowStarts[row + 1]);
}

typedef enum { Random, PowerLaw, Arrowhead } Shape;

static int64_t rowLength(Shape shape, uint64_t row, uint64_t n) {
  if (shape == Random)
    return 1 + randomBelow(row, 100);
  if (shape == PowerLaw)
    return 1 + n / (row * 2654435761 % n + 3);
  return row == 0 ? n : 2;
}

static int64_t columnOf(Shape shape, int64_t row, int64_t k, int64_t n) {
  if (shape == Arrowhead)
    return row == 0 ? k : k * row;
  return randomBelow(row * n + k, n);
}

static Matrix buildMatrix(Shape shape, int64_t n) {
  int64_t *starts = allocate(n + 1, sizeof(int64_t));
  for (int64_t row = 0; row < n; ++row)
    starts[row + 1] = starts[row] + rowLength(shape, row, n);
  Matrix matrix = {n, starts, allocate(starts[n], sizeof(int32_t)),
                   allocate(starts[n], sizeof(double))};
  for (int64_t row = 0; row < n; ++row) {
    for (int64_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      int64_t column = columnOf(shape, row, entry - starts[row], n);
      matrix.columns[entry] = column;
      matrix.values[entry] = tooth(row + column);
    }
  }
  return matrix;
}

int main(int argc, char **argv) {
  static const char *const names[] = {"matrix_random", "matrix_power_law",
                                      "matrix_arrowhead", NULL};
  Shape shape = chooseVariant(argc, argv, names);
  int64_t n = readSize();
  Matrix matrix = buildMatrix(shape, n);
  double *x = sawtooth(n), *y = allocate(n, sizeof(double));
  announceReady();
  while (awaitRun()) {
    fillVector(y, n, -1);
    int64_t start = nanoseconds();
    kernel(matrix, x, y);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumVector(y, n));
  }
  free(matrix.rowStarts);
  free(matrix.columns);
  free(matrix.values);
  free(x);
  free(y);
}

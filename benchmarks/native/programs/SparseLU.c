//===- SparseLU.c - Sparse LU factorisation, in serial C ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SparseLU.h"

#include <math.h>
#include <stdlib.h>

static double *blockAt(Matrix matrix, int64_t i, int64_t j) {
  return matrix.blocks + (i * matrix.n + j) * matrix.m * matrix.m;
}

static bool *presence(Matrix matrix, int64_t i, int64_t j) {
  return &matrix.present[i * matrix.n + j];
}

static void subtractRow(double *restrict target, double multiple,
                        const double *restrict source, int64_t first,
                        int64_t m) {
  for (int64_t j = first; j < m; ++j)
    target[j] -= multiple * source[j];
}

static void eliminate(double *row, const double *diagonal, int64_t k,
                      int64_t m) {
  row[k] /= diagonal[k * m + k];
  subtractRow(row, row[k], diagonal + k * m, k + 1, m);
}

static void solveLower(const double *restrict diagonal, double *restrict block,
                       int64_t m) {
  for (int64_t k = 0; k < m; ++k)
    for (int64_t i = k + 1; i < m; ++i)
      subtractRow(block + i * m, diagonal[i * m + k], block + k * m, 0, m);
}

static void solveUpper(const double *restrict diagonal, double *restrict block,
                       int64_t m) {
  for (int64_t i = 0; i < m; ++i)
    for (int64_t k = 0; k < m; ++k)
      eliminate(block + i * m, diagonal, k, m);
}

static void subtractProduct(const double *restrict left,
                            const double *restrict above,
                            double *restrict block, int64_t m) {
  for (int64_t i = 0; i < m; ++i)
    for (int64_t k = 0; k < m; ++k)
      subtractRow(block + i * m, left[i * m + k], above + k * m, 0, m);
}

void factorDiagonal(Matrix matrix, int64_t k) {
  double *block = blockAt(matrix, k, k);
  for (int64_t pivot = 0; pivot < matrix.m; ++pivot)
    for (int64_t i = pivot + 1; i < matrix.m; ++i)
      eliminate(block + i * matrix.m, block, pivot, matrix.m);
}

void solveBorder(Matrix matrix, int64_t k, int64_t other, bool isRight) {
  const double *diagonal = blockAt(matrix, k, k);
  if (isRight && *presence(matrix, k, other))
    solveLower(diagonal, blockAt(matrix, k, other), matrix.m);
  if (!isRight && *presence(matrix, other, k))
    solveUpper(diagonal, blockAt(matrix, other, k), matrix.m);
}

void updateInterior(Matrix matrix, int64_t k, int64_t i, int64_t j) {
  if (!*presence(matrix, i, k) || !*presence(matrix, k, j))
    return;
  double *block = blockAt(matrix, i, j);
  if (!*presence(matrix, i, j)) {
    fillVector(block, matrix.m * matrix.m, 0);
    *presence(matrix, i, j) = true;
  }
  subtractProduct(blockAt(matrix, i, k), blockAt(matrix, k, j), block,
                  matrix.m);
}

__attribute__((weak)) void kernel(Matrix matrix) {
  for (int64_t k = 0; k < matrix.n; ++k) {
    factorDiagonal(matrix, k);
    for (int64_t other = k + 1; other < matrix.n; ++other) {
      solveBorder(matrix, k, other, true);
      solveBorder(matrix, k, other, false);
    }
    for (int64_t i = k + 1; i < matrix.n; ++i)
      for (int64_t j = k + 1; j < matrix.n; ++j)
        updateInterior(matrix, k, i, j);
  }
}

static bool startsPresent(int64_t i, int64_t j) {
  int64_t lesser = i < j ? i : j, greater = i < j ? j : i;
  return greater - lesser <= 1 || (lesser % 6 == 0 && greater % 2 == 0);
}

static void buildBlock(Matrix matrix, int64_t i, int64_t j) {
  int64_t m = matrix.m, dominance = 10 * matrix.n * m;
  double *element = blockAt(matrix, i, j);
  for (int64_t row = i * m; row < (i + 1) * m; ++row)
    for (int64_t column = j * m; column < (j + 1) * m; ++column)
      *element++ = (double)(randomBelow(2 * row + column, 10) +
                            (row == column ? dominance : 0));
}

static void buildMatrix(Matrix matrix) {
  for (int64_t i = 0; i < matrix.n; ++i) {
    for (int64_t j = 0; j < matrix.n; ++j) {
      *presence(matrix, i, j) = startsPresent(i, j);
      if (startsPresent(i, j))
        buildBlock(matrix, i, j);
    }
  }
}

static double rowProduct(Matrix matrix, int64_t row, int64_t begin, int64_t end,
                         const double *x) {
  int64_t m = matrix.m, i = row / m;
  double sum = 0;
  for (int64_t j = 0; j < matrix.n; ++j) {
    if (!*presence(matrix, i, j))
      continue;
    const double *elements = blockAt(matrix, i, j) + row % m * m;
    for (int64_t c = 0, column = j * m; c < m; ++c, ++column)
      if (begin <= column && column < end)
        sum += elements[c] * x[column];
  }
  return sum;
}

static uint64_t checksumFactors(Matrix matrix) {
  int64_t side = matrix.n * matrix.m;
  double *x = sawtooth(side);
  uint64_t sum = 0;
  for (int64_t row = 0; row < side; ++row) {
    x[row] = rowProduct(matrix, row, row, side, x);
    double element = rowProduct(matrix, row, 0, row, x) + x[row];
    sum = addToChecksum(sum, row, (int64_t)rint(element * 65536));
  }
  free(x);
  return sum;
}

int main(void) {
  int64_t n = readSize(), m = readSize();
  Matrix matrix = {allocate(n * n * m * m, sizeof(double)),
                   allocate(n * n, sizeof(bool)), n, m};
  announceReady();
  while (awaitRun()) {
    buildMatrix(matrix);
    int64_t start = nanoseconds();
    kernel(matrix);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumFactors(matrix));
  }
  free(matrix.blocks);
  free(matrix.present);
}

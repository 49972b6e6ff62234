//===- sparse_lu.cpp - Sparse LU factorisation ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

/// `n` by `n` blocks, each of `m` by `m` elements.
struct Matrix {
  std::span<double> elements;
  std::span<bool> pattern;
  int64_t n, m;

  double *block(int64_t i, int64_t j) const {
    return &elements[(i * n + j) * m * m];
  }
  bool &has(int64_t i, int64_t j) const { return pattern[i * n + j]; }
};

static void subtractRow(double *__restrict target, double multiple,
                        const double *__restrict source, int64_t first,
                        int64_t m) {
  for (int64_t j = first; j < m; ++j)
    target[j] -= multiple * source[j];
}

static void eliminate(double *row, const double *diagonal, int64_t k,
                      int64_t m) {
  row[k] /= diagonal[k * m + k];
  subtractRow(row, row[k], diagonal + k * m, k + 1, m);
}

static void solveLower(const double *__restrict diagonal,
                       double *__restrict block, int64_t m) {
  for (int64_t k = 0; k < m; ++k)
    for (int64_t i = k + 1; i < m; ++i)
      subtractRow(block + i * m, diagonal[i * m + k], block + k * m, 0, m);
}

static void solveUpper(const double *__restrict diagonal,
                       double *__restrict block, int64_t m) {
  for (int64_t i = 0; i < m; ++i)
    for (int64_t k = 0; k < m; ++k)
      eliminate(block + i * m, diagonal, k, m);
}

static void subtractProduct(const double *__restrict left,
                            const double *__restrict above,
                            double *__restrict block, int64_t m) {
  for (int64_t i = 0; i < m; ++i)
    for (int64_t k = 0; k < m; ++k)
      subtractRow(block + i * m, left[i * m + k], above + k * m, 0, m);
}

static void factor(Matrix a) {
  for (int64_t k = 0, m = a.m; k < a.n; ++k) {
    int64_t next = k + 1, rest = a.n - next;
    double *diagonal = a.block(k, k);
    for (int64_t pivot = 0; pivot < m; ++pivot)
      for (int64_t i = pivot + 1; i < m; ++i)
        eliminate(diagonal + i * m, diagonal, pivot, m);
    forEach(0, 2 * rest, [=](int64_t at) {
      int64_t other = next + at / 2;
      if (at % 2 == 0 && a.has(k, other))
        solveLower(diagonal, a.block(k, other), m);
      if (at % 2 == 1 && a.has(other, k))
        solveUpper(diagonal, a.block(other, k), m);
    });
    forEach(0, rest * rest, [=](int64_t at) {
      int64_t i = next + at / rest, j = next + at % rest;
      if (!a.has(i, k) || !a.has(k, j))
        return;
      if (!a.has(i, j)) {
        std::fill_n(a.block(i, j), m * m, 0);
        a.has(i, j) = true;
      }
      subtractProduct(a.block(i, k), a.block(k, j), a.block(i, j), m);
    });
  }
}

static void buildBlock(Matrix a, int64_t i, int64_t j) {
  auto [lesser, greater] = std::minmax(i, j);
  a.has(i, j) = greater - lesser <= 1 || (lesser % 6 == 0 && greater % 2 == 0);
  double *element = a.block(i, j);
  for (int64_t row = i * a.m; a.has(i, j) && row < (i + 1) * a.m; ++row)
    for (int64_t column = j * a.m; column < (j + 1) * a.m; ++column)
      *element++ = randomBelow(2 * row + column, 10) +
                   (row == column ? 10 * a.n * a.m : 0);
}

static double rowProduct(Matrix a, int64_t row, Range columns,
                         const double *x) {
  double sum = 0;
  for (auto [column, end] = columns; column < end; ++column)
    if (int64_t i = row / a.m, j = column / a.m; a.has(i, j))
      sum += a.block(i, j)[row % a.m * a.m + column % a.m] * x[column];
  return sum;
}

int main() {
  int64_t n = readSize(), m = readSize(), side = n * m;
  Matrix a = {allocate<double>(side * side), allocate<bool>(n * n), n, m};
  auto x = allocate<double>(side);
  // Element `row` of L U x, once the rows above have left their U x in `x`.
  auto multiplyFactors = [&](int64_t row) {
    x[row] = rowProduct(a, row, {row, side}, x.data());
    return rint((rowProduct(a, row, {0, row}, x.data()) + x[row]) * 65536);
  };
  auto reset = [&] {
    generate(x, tooth);
    for (int64_t at = 0; at < n * n; ++at)
      buildBlock(a, at / n, at % n);
  };
  serve(
      reset, [&] { factor(a); },
      [&] { return checksum(side, multiplyFactors); });
}

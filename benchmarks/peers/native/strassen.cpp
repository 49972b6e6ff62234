//===- strassen.cpp - Strassen's matrix product ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

#include <climits>
#include <malloc.h>

enum Quadrant { Q11, Q12, Q21, Q22 };

struct Matrix {
  /// What to free, which is null for a view.
  char *storage;
  double *elements;
  int64_t side, stride;

  double *operator[](int64_t i) const { return elements + i * stride; }
  Matrix quadrant(Quadrant which) const {
    int64_t half = side / 2;
    return {nullptr, (*this)[which / 2 * half] + which % 2 * half, half,
            stride};
  }
};

/// One quadrant, or the sum or difference of two.
struct Factor {
  Quadrant first;
  char operation = 0;
  Quadrant second = Q11;
};

/// What each product takes from the left matrix and from the right one.
constexpr Factor factors[7][2] = {
    {{Q11, '+', Q22}, {Q11, '+', Q22}}, {{Q21, '+', Q22}, {Q11}},
    {{Q11}, {Q12, '-', Q22}},           {{Q22}, {Q21, '-', Q11}},
    {{Q11, '+', Q12}, {Q22}},           {{Q21, '-', Q11}, {Q11, '+', Q12}},
    {{Q12, '-', Q22}, {Q21, '+', Q22}}};

/// Aligns as memref.alloc does, so that malloc sees the same requests.
static Matrix newMatrix(int64_t side) {
  char *storage = new char[side * side * sizeof(double) + 64];
  char *elements = storage + -reinterpret_cast<uintptr_t>(storage) % 64;
  return {storage, reinterpret_cast<double *>(elements), side, side};
}

static Matrix form(auto tasks, Matrix whole, Factor factor) {
  Matrix x = whole.quadrant(factor.first), y = whole.quadrant(factor.second);
  if (!factor.operation)
    return x;
  Matrix result = newMatrix(x.side);
  tasks.loop(0, x.side, [=](int64_t i) {
#pragma clang loop vectorize(assume_safety)
    for (int64_t j = 0; j < x.side; ++j)
      result[i][j] =
          factor.operation == '+' ? x[i][j] + y[i][j] : x[i][j] - y[i][j];
  });
  return result;
}

static void multiplyRow(const double *__restrict a, Matrix b,
                        double *__restrict c) {
  // Each addition waits for the last one to `c[j]`, and a fused one takes
  // longer.
#pragma clang fp contract(off)
  std::fill_n(c, b.side, 0);
  for (int64_t k = 0; k < b.side; ++k)
    for (int64_t j = 0; j < b.side; ++j)
      c[j] += a[k] * b[k][j];
}

/// Writes row `i` of each quadrant of `c`.
static void assembleRow(const Matrix *products, Matrix c, int64_t i) {
  int64_t half = c.side / 2;
#pragma clang loop vectorize(assume_safety)
  for (int64_t j = 0; j < half; ++j) {
    auto m = [&](int number) { return products[number - 1][i][j]; };
    double m1 = m(1), m2 = m(2), m3 = m(3), m4 = m(4), m5 = m(5);
    c[i][j] = (m1 + m4) + (m(7) - m5);
    c[i][half + j] = m3 + m5;
    c[half + i][j] = m2 + m4;
    c[half + i][half + j] = (m1 - m2) + (m3 + m(6));
  }
}

static void multiply(auto tasks, Matrix a, Matrix b, Matrix c) {
  if (c.side <= 64 || c.side % 2 != 0)
    return Serial().loop(0, c.side,
                         [=](int64_t i) { multiplyRow(a[i], b, c[i]); });
  Matrix products[7];
  auto multiplyFactors = [&](auto tasks, int64_t p) {
    Matrix left = form(tasks, a, factors[p][0]);
    Matrix right = form(tasks, b, factors[p][1]);
    multiply(tasks, left, right, products[p] = newMatrix(left.side));
    delete[] left.storage;
    delete[] right.storage;
  };
  tasks.sum(7, multiplyFactors, always);
  tasks.loop(0, c.side / 2,
             [&products, c](int64_t i) { assembleRow(products, c, i); });
  for (Matrix product : products)
    delete[] product.storage;
}

static Matrix randomMatrix(int64_t n, int64_t seed) {
  Matrix matrix = newMatrix(n);
  for (int64_t i = 0; i < n * n; ++i)
    matrix.elements[i] = randomBelow(seed + 2 * (i / n) + i % n, 10);
  return matrix;
}

int main() {
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_MMAP_MAX, 0);
  int64_t n = readSize();
  Matrix a = randomMatrix(n, 0), b = randomMatrix(n, 3 * n), c = newMatrix(n);
  std::span product(c.elements, n * n);
  serve([&] { std::ranges::fill(product, -1); },
        [&] { recurse([&](auto tasks) { multiply(tasks, a, b, c); }); },
        [&] { return checksum(product); });
}

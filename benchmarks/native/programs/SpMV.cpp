//===- SpMV.cpp - Sparse matrix times vector, in parallel -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SpMV.h"
#include "Peer.h"

/// The cutoff is the most entries of a row that one task takes.
[[gnu::noinline]] static double splitDot(const int32_t *columns,
                                         const double *values, const double *x,
                                         int64_t begin, int64_t end) {
  if (end - begin <= peer::cutoff())
    return dot(columns, values, x, begin, end);
  int64_t middle = (begin + end) / 2;
  double lower, upper;
  peer::invoke([&] { lower = splitDot(columns, values, x, begin, middle); },
               [&] { upper = splitDot(columns, values, x, middle, end); });
  return lower + upper;
}

void kernel(Matrix matrix, const double *__restrict x, double *__restrict y) {
  // Without a cutoff, short rows do not pay for the test of their length.
  if (!peer::hasCutoff())
    return peer::forEach(0, matrix.rows, [=](int64_t row) {
      y[row] = dot(matrix.columns, matrix.values, x, matrix.rowStarts[row],
                   matrix.rowStarts[row + 1]);
    });
  peer::forEach(0, matrix.rows, [=, longest = peer::cutoff()](int64_t row) {
    int64_t begin = matrix.rowStarts[row], end = matrix.rowStarts[row + 1];
    y[row] = end - begin <= longest
                 ? dot(matrix.columns, matrix.values, x, begin, end)
                 : splitDot(matrix.columns, matrix.values, x, begin, end);
  });
}

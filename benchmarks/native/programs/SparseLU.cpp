//===- SparseLU.cpp - Sparse LU factorisation, in parallel ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SparseLU.h"
#include "Peer.h"

void kernel(Matrix matrix) {
  for (int64_t k = 0; k < matrix.n; ++k) {
    int64_t next = k + 1, rest = matrix.n - next;
    factorDiagonal(matrix, k);
    peer::forEach(0, 2 * rest, [=](int64_t at) {
      solveBorder(matrix, k, next + at / 2, at % 2 == 0);
    });
    peer::forEach(0, rest * rest, [=](int64_t at) {
      updateInterior(matrix, k, next + at / rest, next + at % rest);
    });
  }
}

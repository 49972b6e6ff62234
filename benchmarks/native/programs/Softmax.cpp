//===- Softmax.cpp - The softmax of each row, in parallel -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Softmax.h"
#include "Peer.h"

void kernel(const float *scores, float *out, int64_t rows, int64_t columns) {
  peer::forEach(0, rows, [=](int64_t i) {
    normaliseRow(scores + i * columns, out + i * columns, columns);
  });
}

//===- Matmul.cpp - A matrix product, in parallel -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Matmul.h"
#include "Peer.h"

void kernel(const float *a, const float *b, float *out, int64_t n) {
  peer::forEach(0, n, [=](int64_t i) { multiplyRow(a, b, out, n, i); });
}

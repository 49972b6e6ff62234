//===- FloatSum.cpp - The sum of floats, in parallel ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FloatSum.h"
#include "Peer.h"

double kernel(const double *values, int64_t n) {
  return peer::reduce(
      0, n, 0.0, [=](int64_t i) { return values[i]; }, peer::Plus());
}

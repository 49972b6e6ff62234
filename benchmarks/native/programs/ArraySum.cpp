//===- ArraySum.cpp - The sum of an array, in parallel --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ArraySum.h"
#include "Peer.h"

int64_t kernel(const int64_t *values, int64_t n) {
  return peer::reduce(
      0, n, int64_t{0}, [=](int64_t i) { return values[i]; }, peer::Plus());
}

//===- float_sum.cpp - The sum of floats ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

int main() {
  int64_t n = readSize(), repeats = readSize();
  auto add = [values = sawtooth(n)](double &sum, int64_t i) {
    sum += values[i];
  };
  serve([=] { return accumulate<double>(0, n, add); }, repeats);
}

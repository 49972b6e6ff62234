//===- array_sum.cpp - The sum of an array --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

int main() {
  int64_t n = readSize();
  auto values = generate(allocate<int64_t>(n), [](int64_t i) { return i + 1; });
  auto add = [=](int64_t &sum, int64_t i) { sum += values[i]; };
  serve([=] { return accumulate<int64_t>(0, n, add); });
}

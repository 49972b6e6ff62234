//===- Fib.c - Fibonacci numbers, in serial C -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fib.h"

int64_t serialFib(int64_t n) {
  if (n < 2)
    return n;
  return serialFib(n - 1) + serialFib(n - 2);
}

__attribute__((weak)) int64_t kernel(int64_t n) { return serialFib(n); }

int main(void) {
  int64_t n = readSize();
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernel(n));
  }
}

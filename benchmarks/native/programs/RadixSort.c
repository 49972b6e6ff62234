//===- RadixSort.c - Radix sort, in serial C ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RadixSort.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(Pass first) {
  for (Pass pass = first; pass.shift < KeyBits; pass = nextPass(pass)) {
    for (int64_t block = 0; block < pass.blocks; ++block)
      countBlock(pass, block);
    int64_t starts[Digits];
    for (int64_t digit = 0; digit < Digits; ++digit)
      starts[digit] = scan(&pass.counts[digit * pass.blocks], pass.blocks);
    scan(starts, Digits);
    for (int64_t block = 0; block < pass.blocks; ++block)
      placeBlock(pass, starts, block);
  }
}

int main(void) {
  int64_t n = readSize(), blocks = (n + BlockSize - 1) / BlockSize;
  int32_t *keys = allocate(n, sizeof(int32_t));
  int32_t *scratch = allocate(n, sizeof(int32_t));
  int64_t *counts = allocate(Digits * blocks, sizeof(int64_t));
  announceReady();
  while (awaitRun()) {
    for (int64_t i = 0; i < n; ++i) {
      keys[i] = randomBelow(i, UINT64_C(1) << 31);
      scratch[i] = -1;
    }
    int64_t start = nanoseconds();
    kernel((Pass){keys, scratch, n, blocks, counts, 0});
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumIntegers(keys, n));
  }
  free(keys);
  free(scratch);
  free(counts);
}

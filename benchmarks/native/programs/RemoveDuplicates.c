//===- RemoveDuplicates.c - Distinct keys, in serial C --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RemoveDuplicates.h"

#include <stdlib.h>

int64_t scanBlocks(Table table) {
  int64_t before = 0;
  for (int64_t block = 0; block < table.blocks; ++block) {
    int64_t count = table.starts[block];
    table.starts[block] = before;
    before += count;
  }
  return before;
}

__attribute__((weak)) int64_t kernel(const int32_t *keys, int64_t n,
                                     Table table, int32_t *distinct) {
  for (int64_t block = 0; block < table.blocks; ++block)
    clearBlock(table, block);
  for (int64_t i = 0; i < n; ++i)
    insert(table, keys[i]);
  for (int64_t block = 0; block < table.blocks; ++block)
    countBlock(table, block);
  int64_t count = scanBlocks(table);
  for (int64_t block = 0; block < table.blocks; ++block)
    packBlock(table, block, distinct);
  return count;
}

int main(void) {
  int64_t n = readSize();
  int64_t slots = 2 * n, blocks = (slots + BlockSize - 1) / BlockSize;
  int32_t *keys = allocate(n, sizeof(int32_t));
  Table table = {allocate(slots, sizeof(int32_t)), slots, blocks,
                 allocate(blocks, sizeof(int64_t))};
  int32_t *distinct = allocate(n, sizeof(int32_t));
  for (int64_t i = 0; i < n; ++i)
    keys[i] = randomBelow(i, n);
  announceReady();
  while (awaitRun()) {
    fillIntegers(table.keys, slots, 0);
    fillIntegers(distinct, n, 0);
    int64_t start = nanoseconds();
    int64_t count = kernel(keys, n, table, distinct);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumIntegers(distinct, n) + count);
  }
  free(keys);
  free(table.keys);
  free(table.starts);
  free(distinct);
}

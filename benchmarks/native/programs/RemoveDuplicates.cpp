//===- RemoveDuplicates.cpp - Distinct keys, in parallel ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RemoveDuplicates.h"
#include "Peer.h"

#include <algorithm>

int64_t kernel(const int32_t *keys, int64_t n, Table table, int32_t *distinct) {
  peer::forEach(0, table.blocks,
                [=](int64_t block) { clearBlock(table, block); });
  // By blocks of keys, so that one chunk size suits all four loops.
  peer::forEach(0, (n + BlockSize - 1) / BlockSize, [=](int64_t block) {
    int64_t end = std::min(n, (block + 1) * BlockSize);
    for (int64_t i = block * BlockSize; i < end; ++i)
      insert(table, keys[i]);
  });
  peer::forEach(0, table.blocks,
                [=](int64_t block) { countBlock(table, block); });
  int64_t count = scanBlocks(table);
  peer::forEach(0, table.blocks,
                [=](int64_t block) { packBlock(table, block, distinct); });
  return count;
}

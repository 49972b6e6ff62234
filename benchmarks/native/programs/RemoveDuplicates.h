//===- RemoveDuplicates.h - Distinct keys -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_REMOVEDUPLICATES_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_REMOVEDUPLICATES_H

#include "Driver.h"

EXTERN_C_BEGIN

enum { BlockSize = 2048, Empty = -1 };

typedef struct {
  int32_t *keys;
  int64_t slots, blocks;
  /// For each block, where its keys go when packed.
  int64_t *starts;
} Table;

static inline int64_t blockEnd(Table table, int64_t block) {
  int64_t fullEnd = (block + 1) * BlockSize;
  return fullEnd < table.slots ? fullEnd : table.slots;
}

static inline void clearBlock(Table table, int64_t block) {
  for (int64_t slot = block * BlockSize; slot < blockEnd(table, block); ++slot)
    table.keys[slot] = Empty;
}

/// Atomic in serial C too, whose algorithm is the parallel one's elision.
static inline void insert(Table table, int32_t key) {
  int64_t slot = randomBelow(key, table.slots);
  for (;;) {
    int32_t found =
        __atomic_fetch_max(&table.keys[slot], key, __ATOMIC_RELAXED);
    if (found == Empty || found == key)
      return;
    key = found < key ? found : key;
    slot = slot + 1 == table.slots ? 0 : slot + 1;
  }
}

static inline void countBlock(Table table, int64_t block) {
  int32_t full = 0;
  for (int64_t slot = block * BlockSize; slot < blockEnd(table, block); ++slot)
    full += table.keys[slot] != Empty;
  table.starts[block] = full;
}

static inline void packBlock(Table table, int64_t block, int32_t *distinct) {
  int64_t place = table.starts[block];
  for (int64_t slot = block * BlockSize; slot < blockEnd(table, block);
       ++slot) {
    if (table.keys[slot] != Empty)
      distinct[place++] = table.keys[slot];
  }
}

/// Turns the blocks' counts into their starts, and returns the total.
int64_t scanBlocks(Table table);

/// Returns the number of distinct keys.
int64_t kernel(const int32_t *keys, int64_t n, Table table, int32_t *distinct);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_REMOVEDUPLICATES_H

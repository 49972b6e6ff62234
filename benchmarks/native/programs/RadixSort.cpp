//===- RadixSort.cpp - Radix sort, in parallel ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RadixSort.h"
#include "Peer.h"

void kernel(Pass first) {
  int64_t storage[Digits];
  int64_t *starts = storage;
  for (Pass pass = first; pass.shift < KeyBits; pass = nextPass(pass)) {
    peer::forEach(0, pass.blocks,
                  [=](int64_t block) { countBlock(pass, block); });
    peer::forEach(0, Digits, [=](int64_t digit) {
      starts[digit] = scan(&pass.counts[digit * pass.blocks], pass.blocks);
    });
    scan(starts, Digits);
    peer::forEach(0, pass.blocks,
                  [=](int64_t block) { placeBlock(pass, starts, block); });
  }
}

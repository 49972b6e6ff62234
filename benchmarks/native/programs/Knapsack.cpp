//===- Knapsack.cpp - The 0/1 knapsack, in parallel -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Knapsack.h"
#include "Peer.h"

#include <algorithm>

static int64_t pack(int64_t levels, Knapsack *sack, int64_t item, int64_t room,
                    int64_t value) {
  if (levels == 0 || room < 0 || item == sack->count)
    return serialPack(sack, item, room, value);
  if (!isPromising(sack, item, room, value))
    return 0;
  int64_t with, without;
  peer::invoke(
      [&] {
        with = pack(levels - 1, sack, item + 1, room - sack->weights[item],
                    value + sack->values[item]);
      },
      [&] { without = pack(levels - 1, sack, item + 1, room, value); });
  return std::max(with, without);
}

int64_t kernel(Knapsack *sack, int64_t room) {
  return peer::enter([=] { return pack(peer::cutoff(), sack, 0, room, 0); });
}

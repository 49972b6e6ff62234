//===- remove_duplicates.cpp - Distinct keys ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

constexpr int32_t vacant = -1;
using Pieces = Blocks<2048>;

static void insert(std::span<int32_t> table, int32_t key) {
  for (size_t slot = randomBelow(key, table.size());;) {
    int32_t found =
        isSerial<> ? std::exchange(table[slot], std::max(table[slot], key))
                   : __atomic_fetch_max(&table[slot], key, __ATOMIC_RELAXED);
    if (found == vacant || found == key)
      return;
    key = std::min(found, key);
    slot = slot + 1 == table.size() ? 0 : slot + 1;
  }
}

/// Returns the number of distinct keys. Every loop is over blocks, so that one
/// chunk size suits all four.
static int64_t findDistinct(std::span<int32_t> keys, std::span<int32_t> table,
                            std::span<int64_t> places, int32_t *distinct) {
  Pieces inputs = {{0, std::ssize(keys)}}, slots = {{0, std::ssize(table)}};
  auto part = [=](int64_t block) {
    return table.subspan(slots[block].begin, slots[block].size());
  };
  auto isFull = [](int32_t key) { return key != vacant; };
  forEach(0, slots.count(),
          [=](int64_t block) { std::ranges::fill(part(block), vacant); });
  forEach(0, inputs.count(), [=](int64_t block) {
    for (auto [i, end] = inputs[block]; i < end; ++i)
      insert(table, keys[i]);
  });
  // No place depends on the count of the last block.
  forEach(0, slots.count() - 1, [=](int64_t block) {
    int32_t full = 0;
    for (int32_t key : part(block))
      full += isFull(key);
    places[block] = full;
  });
  std::exclusive_scan(places.begin(), places.end(), places.begin(), int64_t{0});
  forEach(0, slots.count(), [=](int64_t block) {
    places[block] =
        std::ranges::copy_if(part(block), distinct + places[block], isFull)
            .out -
        distinct;
  });
  return places.back();
}

int main(int argc, char **argv) {
  int64_t n = readSize(), count = 0;
  auto keys = randomIntegers(n, n), table = allocate<int32_t>(2 * n),
       distinct = allocate<int32_t>(n);
  auto places = allocate<int64_t>(Pieces{{0, 2 * n}}.count());
  if (isInputWanted(argc, argv))
    return printIntegers(keys);
  serve([&] { std::ranges::fill(table, 0), std::ranges::fill(distinct, 0); },
        [&] { count = findDistinct(keys, table, places, distinct.data()); },
        [&] { return checksum(distinct) + count; });
}

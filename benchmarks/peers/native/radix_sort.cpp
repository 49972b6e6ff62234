//===- radix_sort.cpp - Radix sort ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

constexpr int digitBits = 8, digits = 1 << digitBits;
using Keys = Blocks<16384>;

/// Replaces each count by the sum of those before it, and returns the total.
static int64_t scan(int64_t *counts, int64_t n) {
  int64_t before = 0;
  for (int64_t i = 0; i < n; ++i)
    before += std::exchange(counts[i], before);
  return before;
}

/// `counts` has a row for each digit, and a column for each block.
static void sortByDigit(const int32_t *from, int32_t *to, Keys blocks,
                        int64_t *counts, int shift) {
  auto digitOf = [=](uint32_t key) { return key >> shift & (digits - 1); };
  int64_t columns = blocks.count(), starts[digits];
  forEach(0, columns, [=](int64_t block) {
    int64_t tally[digits] = {};
    for (auto [i, end] = blocks[block]; i < end; ++i)
      ++tally[digitOf(from[i])];
    for (int64_t digit = 0; digit < digits; ++digit)
      counts[digit * columns + block] = tally[digit];
  });
  forEach(0, digits, [=, &starts](int64_t digit) {
    starts[digit] = scan(&counts[digit * columns], columns);
  });
  scan(starts, digits);
  forEach(0, columns, [=, &starts](int64_t block) {
    int64_t places[digits];
    for (int64_t digit = 0; digit < digits; ++digit)
      places[digit] = starts[digit] + counts[digit * columns + block];
    for (auto [i, end] = blocks[block]; i < end; ++i)
      to[places[digitOf(from[i])]++] = from[i];
  });
}

int main(int argc, char **argv) {
  int64_t n = readSize();
  Keys blocks = {{0, n}};
  auto keys = allocate<int32_t>(n), scratch = allocate<int32_t>(n);
  auto counts = allocate<int64_t>(digits * blocks.count());
  auto reset = [&] {
    generate(keys, [](int64_t i) { return randomBelow(i, 1U << 31); });
    std::ranges::fill(scratch, -1);
  };
  if (isInputWanted(argc, argv))
    return reset(), printIntegers(keys);
  auto kernel = [&] {
    for (int shift = 0; shift < 32; shift += digitBits, swap(keys, scratch))
      sortByDigit(keys.data(), scratch.data(), blocks, counts.data(), shift);
  };
  serve(reset, kernel, [&] { return checksum(keys); });
}

//===- Caches.cpp - The cost of sharing memory ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/simulator/Caches.h"

#include <algorithm>

using namespace tpal;
using namespace tpal::simulator;

Picoseconds Caches::accessOfRuntime(unsigned core, Picoseconds time,
                                    const void *address, Access kind) {
  auto [entry, isNew] =
      lines.try_emplace(reinterpret_cast<uintptr_t>(address) / kCacheLine);
  Line &line = entry->second;
  if (isNew)
    line.holders[core] = true;
  bool writes = kind == Access::Store || kind == Access::Update;
  if (line.holders[core] && (!writes || line.isExclusive)) {
    if (line.prefetcher == core && kind != Access::Prefetch)
      time = std::max(time, line.prefetchedAt);
    return time + (kind == Access::Update ? kUpdateHit : kHit);
  }

  Picoseconds start = std::max(time, line.freeAt);
  line.isExclusive = writes;
  line.freeAt = start + (writes ? costs.miss : costs.share);
  if (writes)
    line.holders.reset();
  line.holders[core] = true;
  if (kind == Access::Prefetch) {
    line.prefetcher = core;
    line.prefetchedAt = start + costs.miss;
  }
  // A store waits in a buffer, and its core does not.
  bool waits = kind == Access::Load || kind == Access::Update;
  return waits ? start + costs.miss : time + kHit;
}

Picoseconds Caches::updateOfProgram(unsigned core, Picoseconds time,
                                    const void *address) {
  // An older update is a matter of the data caches, which are not modelled.
  constexpr Picoseconds kRecent = 1000 * kNanosecond;
  constexpr size_t kMaxWords = 1 << 16;
  if (words.size() > kMaxWords)
    words.clear();
  Word &word = words.try_emplace(address, Word{0, core}).first->second;
  bool isContended = word.core != core && time < word.freeAt + kRecent;
  word = {isContended ? std::max(time, word.freeAt) + costs.miss
                      : time + kUpdateHit,
          core};
  return word.freeAt;
}

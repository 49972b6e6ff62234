//===- Loop.h - What the compiler generates, by hand ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TEST_UNIT_LOOP_H
#define TPAL_TEST_UNIT_LOOP_H

#include "tpal/abi.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>
#include <thread>

namespace tpal::test {

/// Sums `body` over [begin, end).
struct Loop {
  uint64_t (*body)(uint64_t);
  uint64_t begin, end;
  /// Calls for a beat at every point, as though thieves asked without pause.
  bool isPestered = false;
  /// Unless this is 0, each iteration is a loop of two instead. The first has
  /// one level less, and so have the others, but at most `kBushLevels`.
  unsigned levels = 0;
  uint64_t sum = 0;

  static constexpr unsigned kBushLevels = 5;
};

constexpr tpal_descriptor kDescriptor = {
    TPAL_ABI_VERSION, sizeof(Loop), 256, TPAL_DEQUE_OLDEST, 0, 0, 1};

inline void runLoop(tpal_worker *worker, tpal_mark *older, void *closure);

/// Returns a site for `Body`.
template <tpal_task_fn Body>
const tpal_site *getSite() {
  static constexpr tpal_site kSite = {Body, "test", __FILE__, __LINE__, 1, 0};
  return &kSite;
}

inline void forkLoop(tpal_worker *worker, tpal_join_record *record, Loop loop) {
  tpal_fork(worker, record, getSite<runLoop>(),
            new (tpal_closure_alloc(worker, sizeof(Loop))) Loop(loop));
}

/// Returns the sum of the loops that were forked into `record`.
inline uint64_t joinLoops(tpal_worker *worker, tpal_mark *newest,
                          tpal_join_record &record) {
  uint64_t total = 0;
  while (record)
    total += static_cast<Loop *>(tpal_join(worker, newest, &record))->sum;
  return total;
}

struct LoopMark : tpal_mark {
  /// The iterations that have not started.
  Loop rest;
};

inline tpal_promotion splitLoop(tpal_worker *worker, tpal_mark *mark) {
  Loop &rest = static_cast<LoopMark *>(mark)->rest;
  if (rest.begin >= rest.end)
    return TPAL_PROMOTED_NOTHING;
  Loop half = rest;
  half.begin = rest.end = rest.begin + (rest.end - rest.begin) / 2;
  forkLoop(worker, &mark->record, half);
  return TPAL_PROMOTED_SOME;
}

inline uint8_t readFlag(tpal_worker *worker) {
  return *reinterpret_cast<std::atomic<uint8_t> *>(worker);
}

inline void runLoop(tpal_worker *worker, tpal_mark *older, void *closure) {
  auto &loop = *static_cast<Loop *>(closure);
  LoopMark mark{
      {reinterpret_cast<uintptr_t>(older), splitLoop, nullptr, nullptr, 0},
      loop};
  while (mark.rest.begin < mark.rest.end) {
    uint64_t i = mark.rest.begin++;
    if (loop.isPestered ||
        readFlag(worker) & (i == loop.begin ? 0xff : TPAL_FLAG_ANY_POINT))
      tpal_beat(worker, &mark);
    if (loop.levels == 0) {
      loop.sum += loop.body(i);
      continue;
    }
    unsigned levels = loop.levels - 1;
    Loop inner{loop.body, 0, 2, loop.isPestered,
               i == 0 ? levels : std::min(levels, Loop::kBushLevels)};
    runLoop(worker, &mark, &inner);
    loop.sum += inner.sum;
  }
  loop.sum += joinLoops(worker, older, mark.record);
}

/// Runs `loop` as a region.
inline uint64_t sum(Loop loop) {
  tpal_run(&kDescriptor, getSite<runLoop>(), &loop);
  return loop.sum;
}

inline uint64_t sum(uint64_t count, uint64_t (*body)(uint64_t)) {
  return sum({body, 0, count});
}

inline uint64_t identity(uint64_t i) { return i; }

/// Has no deadline, which a busy machine could miss.
template <typename Predicate>
void waitUntil(Predicate holds) {
  while (!holds())
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

/// As a loop's body, returns 1 once the other of a pair has started too.
inline uint64_t meet(uint64_t) {
  static std::atomic<uint64_t> arrivals{0};
  uint64_t pairComplete = (arrivals++ | 1) + 1;
  waitUntil([&] { return arrivals >= pairComplete; });
  return 1;
}

} // namespace tpal::test

#endif // TPAL_TEST_UNIT_LOOP_H

//===- TBB.h - The back end of Peer.h for oneTBB ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_TBB_H
#define TPAL_BENCHMARKS_NATIVE_TBB_H

#include "Driver.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <cstdlib>

namespace peer {
namespace detail {

using Block = tbb::blocked_range<int64_t>;

/// oneTBB has no variable of its own for this, so it borrows OpenMP's.
inline int countWorkers() {
  const char *text = std::getenv("OMP_NUM_THREADS");
  long workers = text ? std::strtol(text, nullptr, 10) : 0;
  return workers > 0 ? workers : tbb::info::default_concurrency();
}

// NOLINTBEGIN(bugprone-throwing-static-initialization)
inline const tbb::global_control
    workerLimit(tbb::global_control::max_allowed_parallelism, countWorkers());
// NOLINTEND(bugprone-throwing-static-initialization)

/// Calls `loop` with the range and the partitioner that the harness chose.
template <typename Loop>
auto partition(int64_t begin, int64_t end, Loop loop) {
  noteLoop(end - begin);
  Block all(begin, std::max(begin, end), std::max<int64_t>(tuning.chunk, 1));
  switch (tuning.schedule) {
  case ScheduleStatic:
    return loop(all, tbb::static_partitioner());
  case ScheduleSimple:
    return loop(all, tbb::simple_partitioner());
  case ScheduleAffinity: {
    // Each loop in the source has its own, which remembers its last run.
    static tbb::affinity_partitioner affinity;
    return loop(all, affinity);
  }
  default:
    return loop(all, tbb::auto_partitioner());
  }
}

/// The copy of the body is local, so that no store can alias its captures.
template <typename Body>
auto overBlock(const Body &shared) {
  return [&shared](const Block &block) {
    Body body = shared;
    for (int64_t i = block.begin(), end = block.end(); i < end; ++i)
        [[clang::always_inline]]
      body(i);
  };
}

} // namespace detail

template <typename Body>
void forEach(int64_t begin, int64_t end, Body body) {
  detail::partition(begin, end, [&](detail::Block all, auto &&partitioner) {
    tbb::parallel_for(all, detail::overBlock(body), partitioner);
  });
}

template <typename T, typename Body, typename Combine>
T reduce(int64_t begin, int64_t end, T identity, Body body, Combine combine) {
  auto fold = [&](const detail::Block &block, T partial) {
    Body local = body;
    for (int64_t i = block.begin(), last = block.end(); i < last; ++i)
        [[clang::always_inline]]
      partial = combine(partial, local(i));
    return partial;
  };
  return detail::partition(
      begin, end, [&](detail::Block all, auto &&partitioner) {
        return tbb::parallel_reduce(all, identity, fold, combine, partitioner);
      });
}

template <typename Body>
auto enter(Body body) {
  return body();
}

using Group = tbb::task_group;

/// oneTBB starts with its last argument.
template <typename First, typename... Rest>
void invoke(First first, Rest... rest) {
  tbb::parallel_invoke(rest..., first);
}

template <typename Body>
void forEachTask(int64_t begin, int64_t end, Body body) {
  tbb::parallel_for(detail::Block(begin, std::max(begin, end)),
                    detail::overBlock(body));
}

} // namespace peer

#endif // TPAL_BENCHMARKS_NATIVE_TBB_H

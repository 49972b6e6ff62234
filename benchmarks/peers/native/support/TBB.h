//===- TBB.h - The back end of Peer.h for oneTBB ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_PEERS_TBB_H
#define TPAL_BENCHMARKS_PEERS_TBB_H

#include "Serial.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/task_group.h>

using Block = tbb::blocked_range<int64_t>;

// NOLINTBEGIN(bugprone-throwing-static-initialization)
inline const tbb::global_control
    workerLimit(tbb::global_control::max_allowed_parallelism,
                countWorkers(tbb::info::default_concurrency()));
// NOLINTEND(bugprone-throwing-static-initialization)

/// Calls `loop` with the range and the partitioner that the harness chose.
auto partition(int64_t begin, int64_t end, auto loop) {
  tuning.noteLoop(end - begin);
  Block all(begin, std::max(begin, end), std::max<int64_t>(tuning.chunk, 1));
  switch (tuning.schedule) {
  case Schedule::Static:
    return loop(all, tbb::static_partitioner());
  case Schedule::Simple:
    return loop(all, tbb::simple_partitioner());
  case Schedule::Affinity:
    // Each loop in the source has its own, which remembers its last run.
    static tbb::affinity_partitioner affinity;
    return loop(all, affinity);
  default:
    return loop(all, tbb::auto_partitioner());
  }
}

auto overBlock(const auto &body) {
  return [&](Block block) { Serial().loop(block.begin(), block.end(), body); };
}

void forEach(int64_t begin, int64_t end, auto body) {
  partition(begin, end, [&](Block all, auto &&partitioner) {
    tbb::parallel_for(all, overBlock(body), partitioner);
  });
}

template <typename T>
T accumulate(int64_t begin, int64_t end, auto add) {
  auto fold = [&](Block block, T partial) {
    Serial().loop(block.begin(), block.end(), [&partial, add](int64_t i) {
      [[clang::always_inline]] add(partial, i);
    });
    return partial;
  };
  auto combine = [](T left, const T &right) { return left += right; };
  return partition(begin, end, [&](Block all, auto &&partitioner) {
    return tbb::parallel_reduce(all, T{}, fold, combine, partitioner);
  });
}

struct Tasks {
  static auto task(const auto &body, auto &result) {
    return [&] { result = resultOf(body, Tasks()); };
  }

  /// oneTBB starts with its last argument.
  auto invoke(auto first, auto second, auto... third) {
    std::array<decltype(resultOf(first, *this)), 2 + sizeof...(third)> results;
    tbb::parallel_invoke(task(second, results[1]), task(third, results[2])...,
                         task(first, results[0]));
    return results;
  }

  int64_t sum(int64_t n, auto body, auto wanted) {
    if (n == 0)
      return 0;
    std::atomic<int64_t> total = 0;
    tbb::task_group group;
    for (int64_t i = 0; i < n; ++i)
      if (wanted(i))
        group.run([&, i] { total += resultOf(body, Tasks(), i); });
    group.wait();
    return total;
  }

  void loop(int64_t begin, int64_t end, auto body) {
    tbb::parallel_for(Block(begin, std::max(begin, end)), overBlock(body));
  }
};

auto enter(auto body) { return body(Tasks()); }

#endif // TPAL_BENCHMARKS_PEERS_TBB_H

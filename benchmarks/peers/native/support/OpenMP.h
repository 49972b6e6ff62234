//===- OpenMP.h - The back end of Peer.h for OpenMP -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_PEERS_OPENMP_H
#define TPAL_BENCHMARKS_PEERS_OPENMP_H

#include "Serial.h"

#include <atomic>
#include <omp.h>

/// Shares a loop among the threads of a region, whose end is the only barrier.
/// Each schedule has its own loop, since `schedule(runtime)` is slower.
[[gnu::always_inline]] inline void share(int64_t begin, int64_t end,
                                         auto body) {
  int64_t chunk = std::max<int64_t>(tuning.chunk, 1);
  // NOLINTBEGIN(bugprone-branch-clone): the pragmas differ.
  if (tuning.schedule == Schedule::Dynamic) {
#pragma omp for schedule(dynamic, chunk) nowait
    for (int64_t i = begin; i < end; ++i)
      resultOf(body, i);
  } else if (tuning.schedule == Schedule::Guided) {
#pragma omp for schedule(guided, chunk) nowait
    for (int64_t i = begin; i < end; ++i)
      resultOf(body, i);
  } else if (tuning.chunk) {
#pragma omp for schedule(static, chunk) nowait
    for (int64_t i = begin; i < end; ++i)
      resultOf(body, i);
  } else {
#pragma omp for nowait
    for (int64_t i = begin; i < end; ++i)
      resultOf(body, i);
  }
  // NOLINTEND(bugprone-branch-clone)
}

void forEach(int64_t begin, int64_t end, auto body) {
  tuning.noteLoop(end - begin);
#pragma omp parallel firstprivate(begin, end, body)
  share(begin, end, body);
}

template <typename T>
T accumulate(int64_t begin, int64_t end, auto add) {
  tuning.noteLoop(end - begin);
  T total{};
#pragma omp parallel firstprivate(begin, end, add)
  {
    T partial{};
    share(begin, end,
          [&](int64_t i) { [[clang::always_inline]] add(partial, i); });
#pragma omp critical
    total += partial;
  }
  return total;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
inline const bool isAlone = omp_get_max_threads() == 1;

struct Tasks {
  static void spawn(auto body) {
#pragma omp task firstprivate(body)
    body();
  }

  auto invoke(auto first, auto... rest) {
    std::array<decltype(resultOf(first, *this)), 1 + sizeof...(rest)> results;
    auto *to = results.data();
    // A lone thread runs each task as it makes it.
    if (isAlone)
      results[0] = resultOf(first, *this);
    (spawn([&rest, to = ++to] { *to = resultOf(rest, Tasks()); }), ...);
    if (!isAlone)
      results[0] = resultOf(first, *this);
#pragma omp taskwait
    return results;
  }

  int64_t sum(int64_t n, auto body, auto wanted) {
    std::atomic<int64_t> total = 0;
    for (int64_t i = 0; i < n; ++i)
      if (wanted(i))
        spawn([&, i] { total += resultOf(body, Tasks(), i); });
    if (n > 0) {
#pragma omp taskwait
    }
    return total;
  }

  void loop(int64_t begin, int64_t end, auto body) {
#pragma omp taskloop firstprivate(body)
    for (int64_t i = begin; i < end; ++i)
      body(i);
  }
};

auto enter(auto body) {
  decltype(body(Tasks())) result{};
#pragma omp parallel
#pragma omp single nowait
  result = body(Tasks());
  return result;
}

#endif // TPAL_BENCHMARKS_PEERS_OPENMP_H

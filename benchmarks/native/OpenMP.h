//===- OpenMP.h - The back end of Peer.h for OpenMP -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_OPENMP_H
#define TPAL_BENCHMARKS_NATIVE_OPENMP_H

#include "Driver.h"

#include <algorithm>
#include <omp.h>
#include <type_traits>

namespace peer {
namespace detail {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
inline const bool isAlone = omp_get_max_threads() == 1;

/// Shares a loop among the threads of a region, whose end is the only barrier.
/// Each schedule has its own loop, since `schedule(runtime)` is slower.
template <typename Body>
[[gnu::always_inline]] inline void share(int64_t begin, int64_t end,
                                         Body body) {
  int64_t chunk = std::max<int64_t>(tuning.chunk, 1);
  // NOLINTBEGIN(bugprone-branch-clone): the pragmas differ.
  if (tuning.schedule == ScheduleDynamic) {
#pragma omp for schedule(dynamic, chunk) nowait
    for (int64_t i = begin; i < end; ++i)
      body(i);
  } else if (tuning.schedule == ScheduleGuided) {
#pragma omp for schedule(guided, chunk) nowait
    for (int64_t i = begin; i < end; ++i)
      body(i);
  } else if (tuning.chunk) {
#pragma omp for schedule(static, chunk) nowait
    for (int64_t i = begin; i < end; ++i)
      body(i);
  } else {
#pragma omp for nowait
    for (int64_t i = begin; i < end; ++i)
      body(i);
  }
  // NOLINTEND(bugprone-branch-clone)
}

} // namespace detail

template <typename Body>
void forEach(int64_t begin, int64_t end, Body body) {
  noteLoop(end - begin);
#pragma omp parallel firstprivate(begin, end, body)
  detail::share(begin, end,
                [&](int64_t i) { [[clang::always_inline]] body(i); });
}

template <typename T, typename Body, typename Combine>
T reduce(int64_t begin, int64_t end, T identity, Body body, Combine combine) {
  noteLoop(end - begin);
  T total = identity;
#pragma omp parallel firstprivate(begin, end, body)
  {
    T partial = identity;
    detail::share(begin, end, [&](int64_t i) {
      [[clang::always_inline]] partial = combine(partial, body(i));
    });
#pragma omp critical
    total = combine(total, partial);
  }
  return total;
}

template <typename Body>
auto enter(Body body) {
  if constexpr (std::is_void_v<decltype(body())>) {
#pragma omp parallel
#pragma omp single nowait
    body();
  } else {
    decltype(body()) result{};
    enter([&] { result = body(); });
    return result;
  }
}

struct Group {
  template <typename Body>
  void run(Body body) {
#pragma omp task firstprivate(body)
    body();
  }

  void wait() {
#pragma omp taskwait
  }
};

template <typename First, typename... Rest>
void invoke(First first, Rest... rest) {
  Group group;
  // A lone thread runs each task as it makes it.
  if (detail::isAlone)
    first();
  (group.run(rest), ...);
  if (!detail::isAlone)
    first();
  group.wait();
}

template <typename Body>
void forEachTask(int64_t begin, int64_t end, Body body) {
#pragma omp taskloop firstprivate(body)
  for (int64_t i = begin; i < end; ++i)
    body(i);
}

} // namespace peer

#endif // TPAL_BENCHMARKS_NATIVE_OPENMP_H

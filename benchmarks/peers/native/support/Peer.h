//===- Peer.h - One interface to every back end -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each program follows its namesake in programs/, which explains the algorithm.
// It is written once, and compiled with -DPEER_SERIAL, -fopenmp, -DPEER_TBB,
// -DPEER_LACE or -DPEER_PARLAY.
//
// Flat loops use the schedule and chunk that the harness chose, and do not
// nest. Capture by value: each thread copies the body, which keeps it in
// registers.
//
//   forEach(begin, end, body)      body(i)
//   accumulate<T>(begin, end, add) add(partial, i), then `+=` on the partials
//
// A recursion starts with `recurse(f)`, and passes a `tasks` object down, whose
// type says how to fork. Below the cutoff that type is `Serial`, so that the
// same source gives a plain serial function, with no test of the cutoff.
//
//   tasks.invoke(f, g[, h])     an array of f(tasks) and the others; it starts
//                               with f, or knapsack would prune far less
//   tasks.sum(n, body, wanted)  a task body(tasks, i) for each wanted i below n
//   tasks.loop(begin, end, f)   f(i), with the library's own grain size
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_PEERS_PEER_H
#define TPAL_BENCHMARKS_PEERS_PEER_H

#include "Serial.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#if defined(_OPENMP)
#include "OpenMP.h"
#elif defined(PEER_TBB)
#include "TBB.h"
#elif defined(PEER_LACE)
#include "Lace.h"
#elif defined(PEER_SERIAL) || defined(PEER_PARLAY)
using Tasks = Serial;
auto enter(auto body) { return body(Serial()); }
void forEach(int64_t begin, int64_t end, auto body) {
  Serial().loop(begin, end, body);
}
template <typename T>
T accumulate(int64_t begin, int64_t end, auto add) {
  T total{};
  forEach(begin, end, [&](int64_t i) { add(total, i); });
  return total;
}
#else
#error "no back end is chosen"
#endif

#ifdef PEER_PARLAY
#include <parlay/primitives.h>
#endif

template <typename T = Tasks>
constexpr bool isSerial = std::is_same_v<T, Serial>;

/// Forks for some levels of a recursion, and is `Serial` below them.
struct CutOff {
  Tasks tasks;
  int64_t levels;

  auto deeper(const auto &body) const {
    return [&body, left = levels - 1](Tasks tasks, auto... index) {
      return left > 0 ? body(CutOff{tasks, left}, index...)
                      : body(Serial(), index...);
    };
  }
  auto invoke(auto... bodies) { return tasks.invoke(deeper(bodies)...); }
  int64_t sum(int64_t n, auto body, auto wanted) {
    return tasks.sum(n, deeper(body), wanted);
  }
  void loop(int64_t begin, int64_t end, auto f) { tasks.loop(begin, end, f); }
};

auto recurse(auto body) {
  return enter([&](Tasks tasks) {
    if constexpr (!isSerial<>)
      if (tuning.hasCutoff())
        return resultOf(CutOff{tasks, tuning.cutoff + 1}.deeper(body), tasks);
    return resultOf(body, tasks);
  });
}

/// Serves every run. Only the `repeats` calls of `kernel` are timed.
void serve(auto reset, const std::function<void()> &kernel, auto checksum,
           int64_t repeats = 1) {
  while (awaitRun()) {
    reset();
#ifdef PEER_LACE
    int64_t nanoseconds = RUN(timeOnWorker, &kernel, repeats);
#else
    int64_t nanoseconds = timeCalls(kernel, repeats);
#endif
    report(nanoseconds, checksum());
  }
}

/// For a kernel whose result is its checksum.
void serve(auto kernel, int64_t repeats = 1) {
  uint64_t result = 0;
  serve([] {}, [&] { result = kernel(); }, [&] { return result; }, repeats);
}

struct Range {
  int64_t begin, end;
  int64_t size() const { return end - begin; }
  int64_t middle() const { return (begin + end) >> 1; }
};

/// Where a program shares an output, its peers cut the loop into blocks
/// instead. The serial program takes the range whole.
template <int64_t Size>
struct Blocks {
  Range whole;
  int64_t count() const {
    return isSerial<> ? 1 : (whole.size() + Size - 1) / Size;
  }
  Range operator[](int64_t block) const {
    int64_t begin = whole.begin + block * Size;
    return isSerial<> ? whole : Range{begin, std::min(begin + Size, whole.end)};
  }
};

#endif // TPAL_BENCHMARKS_PEERS_PEER_H

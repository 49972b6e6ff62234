//===- Lace.h - The back end of Peer.h for Lace -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lace's macros declare a task type for each C function, and so cannot be used
// in a template. One task type therefore carries any closure. Only a thief
// calls it through a pointer: the owner inlines it, after Lace's own spawn and
// sync.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_PEERS_LACE_H
#define TPAL_BENCHMARKS_PEERS_LACE_H

#include "Serial.h"

#include <lace.h>

TASK_2(int64_t, timeOnWorker, const std::function<void()> *, kernel, int64_t,
       repeats) {
  return timeCalls(*kernel, repeats);
}

/// Lace's idle workers spin, so they are suspended between runs.
inline const bool isStarted = [] {
  lace_set_stacksize(size_t{1} << 28);
  lace_start(countWorkers(0), 1 << 20);
  lace_suspend();
  return true;
}();

/// What a spawned task holds. Lace keeps the result of a sync in the first
/// word.
template <typename T>
struct Slot {
  void (*runStolen)(WorkerP *, Task *head, Task *stolen);
  T contents;
};

// A sync of this task tells whether the owner still has to run it.
TASK_DECL_0(bool, closure)
inline bool closure_CALL(WorkerP *, Task *) { return true; }
inline void closure_WRAP(WorkerP *worker, Task *head, TD_closure *task) {
  auto *stolen = reinterpret_cast<Task *>(task);
  reinterpret_cast<Slot<char> *>(stolen->d)->runStolen(worker, head, stolen);
  task->d.res = false;
}

struct Tasks {
  WorkerP *worker;
  Task *head;

  template <typename T>
  static T &contents(Task *task) {
    static_assert(sizeof(Slot<T>) <= sizeof(task->d));
    return reinterpret_cast<Slot<T> *>(task->d)->contents;
  }

  template <typename Body>
  [[gnu::always_inline]] void spawn(Body body) {
    auto runStolen = [](WorkerP *worker, Task *head, Task *stolen) {
      auto result = resultOf(contents<Body>(stolen), Tasks{worker, head});
      contents<decltype(result)>(stolen) = result;
    };
    new (head->d) Slot<Body>{runStolen, body};
    closure_SPAWN(worker, head++);
  }

  template <typename Body>
  [[gnu::always_inline]] auto sync() {
    using Result = decltype(resultOf(std::declval<Body>(), *this));
    if (!closure_SYNC(worker, --head))
      return contents<Result>(head);
    return resultOf(Body(contents<Body>(head)), *this);
  }

  /// A closure stays on the stack unless it fits a task with `Spare` bytes
  /// left.
  template <size_t Spare = 0, typename Body>
  [[gnu::always_inline]] static auto fitted(const Body &body) {
    if constexpr (sizeof(Slot<Body>) + Spare <= sizeof(Task::d))
      return body;
    else
      return [&body](auto... operands) { return resultOf(body, operands...); };
  }

  [[gnu::always_inline]] auto invoke(auto first, auto second) {
    spawn(fitted(second));
    return std::array{resultOf(first, *this), sync<decltype(fitted(second))>()};
  }

  [[gnu::always_inline]] auto invoke(auto first, auto second, auto third) {
    spawn(fitted(third));
    auto [a, b] = invoke(first, second);
    return std::array{a, b, sync<decltype(fitted(third))>()};
  }

  [[gnu::always_inline]] int64_t sum(int64_t n, auto body, auto wanted) {
    auto task = [&](int64_t i) {
      return [f = fitted<sizeof i>(body), i](Tasks t) {
        return resultOf(f, t, i);
      };
    };
    Task *base = head;
    for (int64_t i = 0; i < n; ++i)
      if (wanted(i))
        spawn(task(i));
    int64_t total = 0;
    while (head != base)
      total += sync<decltype(task(0))>();
    return total;
  }

  /// Lace has no loops. This one has Cilk's grain: eight pieces for a worker.
  void loop(int64_t begin, int64_t end, auto body) {
    halve(begin, end, 1 + (end - begin) / (8 * lace_workers()), body);
  }

  template <typename Body>
  void halve(int64_t begin, int64_t end, int64_t grain, const Body &body) {
    if (end - begin <= grain)
      return Serial().loop(begin, end, body);
    int64_t middle = (begin + end) >> 1;
    invoke([=, &body](Tasks t) -> void { t.halve(begin, middle, grain, body); },
           [=, &body](Tasks t) -> void { t.halve(middle, end, grain, body); });
  }
};

auto enter(auto body) {
  WorkerP *worker = lace_get_worker();
  return body(Tasks{worker, lace_get_head(worker)});
}

#endif // TPAL_BENCHMARKS_PEERS_LACE_H

//===- TBB.cpp - The peer that uses oneTBB --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace {
struct TBB {
  using Group = tbb::task_group;

  template <typename Body>
  static void enter(Body body) {
    body();
  }

  /// oneTBB starts with its last argument.
  template <typename First, typename... Rest>
  static void invoke(First first, Rest... rest) {
    tbb::parallel_invoke(rest..., first);
  }

  template <typename Body>
  static void forEach(Range range, Body body) {
    tbb::parallel_for(range.begin, range.end, body);
  }
};
} // namespace

/// oneTBB has no variable of its own for this, so it borrows OpenMP's.
static int countWorkers() {
  const char *text = std::getenv("OMP_NUM_THREADS");
  long workers = text ? std::strtol(text, nullptr, 10) : 0;
  return workers > 0 ? workers : tbb::info::default_concurrency();
}

int main(int argc, char **argv) {
  int workers = countWorkers();
  tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                            workers);
  return tbb::task_arena(workers).execute(
      [&] { return Parallel<TBB>::main(argc, argv); });
}

//===- Peer.h - One interface to OpenMP and oneTBB --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A parallel kernel is written once, and compiled with and without -fopenmp.
// Each back end provides the following, in namespace `peer`.
//
// Loops, with the schedule and chunk that the harness chose. They do not nest
// and are not for use inside `enter`, though a body may call `invoke`. Capture
// by value: each thread copies the body, which keeps the captures in registers.
//
//   forEach(begin, end, body)                    body(i)
//   reduce(begin, end, identity, body, combine)  combines each body(i), in any
//                                                order, and returns the result
//
// Tasks:
//
//   enter(f)           runs f where it may make tasks, and returns what f does
//   invoke(f, g, ...)  runs all in parallel and waits; it starts with f,
//                      without which knapsack would prune far less
//   Group              run(f) makes a task, and wait() joins them all
//
//   forEachTask(begin, end, body)  a loop, with the library's own grain size
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PEER_H
#define TPAL_BENCHMARKS_NATIVE_PEER_H

#include "Driver.h"

#ifdef _OPENMP
#include "OpenMP.h"
#else
#include "TBB.h"
#endif

namespace peer {

/// Where a kernel stops forking: as a rule, the levels of recursion that fork.
/// The harness tries the benchmark's `cutoffs`. By default it is INT64_MAX.
inline int64_t cutoff() { return tuning.cutoff; }
inline bool hasCutoff() { return tuning.cutoff != INT64_MAX; }

/// A `combine` for sums. TPAL reassociates a floating-point reduction, which
/// lets it be vectorised, so the peers do too.
struct Plus {
  template <typename T>
  T operator()(T left, T right) const {
#pragma clang fp reassociate(on)
    return left + right;
  }
};

} // namespace peer

#endif // TPAL_BENCHMARKS_NATIVE_PEER_H

//===- Replay.h - Scheduling a graph again ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_PROFILE_REPLAY_H
#define TPAL_TOOLS_PROFILE_REPLAY_H

#include "CostGraph.h"

namespace mlir::tpal {

/// What the scheduler costs, in the graph's unit.
struct Weights {
  /// The paper's tau, which a worker pays to fork.
  double fork;
  /// The delay before a task starts on another worker.
  double steal;
};

/// Returns how long `workers` would take over a region, by greedy stealing. A
/// worker offers the child of each fork, and takes it back at the join if it is
/// still there. An idle worker steals the oldest offer. Of the two sides of a
/// stolen fork, the one that ends last carries on.
double replay(const RegionGraph &region, unsigned workers, Weights weights);

} // namespace mlir::tpal

#endif // TPAL_TOOLS_PROFILE_REPLAY_H

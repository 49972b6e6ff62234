//===- Summary.h - Work and span --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_PROFILE_SUMMARY_H
#define TPAL_TOOLS_PROFILE_SUMMARY_H

#include "CostGraph.h"

#include <map>

namespace mlir::tpal {

/// The measures of some graphs in series.
struct Measures {
  Measures &operator+=(const Measures &other);
  double getParallelism() const { return span == 0 ? 1 : work / span; }

  uint64_t runs = 0, forks = 0;
  /// Both include the forks' weights.
  double work = 0, span = 0;
};

/// All the runs of one outermost region.
struct RegionSummary {
  uint32_t site = 0;
  Measures measures;
  /// By site, the other constructs that were promoted within it. A run of one
  /// lasts from its first fork to that fork's join.
  std::map<uint32_t, Measures> nested;
};

struct Summary {
  /// `tau` is the weight of a fork.
  Summary(const CostGraph &graph, double tau);

  /// With the most work first.
  std::vector<RegionSummary> regions;
  /// The time between regions, which the totals include.
  double serial = 0;
  Measures total;
};

} // namespace mlir::tpal

#endif // TPAL_TOOLS_PROFILE_SUMMARY_H

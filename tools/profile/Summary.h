//===- Summary.h - Work, span and predicted speed-up ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_PROFILE_SUMMARY_H
#define TPAL_TOOLS_PROFILE_SUMMARY_H

#include "Replay.h"

#include <array>
#include <map>

namespace mlir::tpal {

constexpr std::array<unsigned, 8> kWorkerCounts = {2,  4,  8,   16,
                                                   32, 64, 128, 256};

/// The measures of some graphs in series.
struct Measures {
  Measures &operator+=(const Measures &other);
  double getParallelism() const { return span == 0 ? 1 : work / span; }

  uint64_t runs = 0, forks = 0;
  /// Both include the forks' weights.
  double work = 0, span = 0;
};

struct Prediction {
  Prediction &operator+=(const Prediction &other);

  /// For `kWorkerCounts[index]`, over a run without any fork.
  double getSpeedUp(size_t index) const {
    return times[index] == 0 ? 1 : strands / times[index];
  }

  double strands = 0;
  std::array<double, kWorkerCounts.size()> times{};
};

/// All the runs of one outermost region.
struct RegionSummary {
  uint32_t site = 0;
  Measures measures;
  Prediction prediction;
  /// By site, the other constructs that were promoted within it. A run of one
  /// lasts from its first fork to that fork's join.
  std::map<uint32_t, Measures> nested;
};

struct Summary {
  Summary(const CostGraph &graph, Weights weights);

  /// With the most work first.
  std::vector<RegionSummary> regions;
  /// The time between regions, which the totals include.
  double serial = 0;
  Measures total;
  Prediction prediction;
};

} // namespace mlir::tpal

#endif // TPAL_TOOLS_PROFILE_SUMMARY_H

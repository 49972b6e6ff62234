//===- KMeans.cpp - K-means, in parallel ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KMeans.h"
#include "Peer.h"

namespace {

struct Unassigned {
  const Point *point;
  const Point *centres;
  int32_t *label;
};

/// Each thread or task has a tally of its own, which a point updates in place.
struct AddToTally {
  Tally &operator()(Tally &tally, Unassigned next) const {
    assign(next.point, next.centres, next.label, &tally);
    return tally;
  }

  Tally operator()(Tally left, const Tally &right) const {
    for (int c = 0; c < Clusters; ++c) {
      for (int f = 0; f < Features; ++f)
        left.sums[c][f] += right.sums[c][f];
      left.sizes[c] += right.sizes[c];
    }
    left.changes += right.changes;
    return left;
  }
};

} // namespace

void kernel(const Point *points, int64_t n, Point *centres, int32_t *labels,
            int64_t mostRounds) {
  auto pointAt = [=](int64_t i) {
    return Unassigned{&points[i], centres, &labels[i]};
  };
  for (int64_t round = 0; round < mostRounds; ++round) {
    Tally tally = peer::reduce(0, n, Tally{}, pointAt, AddToTally());
    recentre(centres, &tally);
    if (tally.changes == 0)
      break;
  }
}

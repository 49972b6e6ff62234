//===- Summary.cpp - Work and span ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// As in Figure 1 of the Heartbeat paper, both measures add up in series, and
//
//   work(g1 || g2) = tau + work(g1) + work(g2)
//   span(g1 || g2) = tau + max(span(g1), span(g2))
//
//===----------------------------------------------------------------------===//

#include "Summary.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::tpal;

Measures &Measures::operator+=(const Measures &other) {
  runs += other.runs;
  forks += other.forks;
  work += other.work;
  span += other.span;
  return *this;
}

static void measure(const RegionGraph &region, double tau,
                    RegionSummary &summary) {
  struct OpenFork {
    uint32_t site;
    Measures before, left;
  };
  std::vector<OpenFork> open;
  // A construct's forks within its own are part of the same run.
  llvm::DenseMap<uint32_t, size_t> numOpen{{region.site, 1}};
  Measures current{/*runs=*/1};
  for (const Node &node : region.nodes) {
    if (node.kind == Node::Kind::Strand) {
      current += {0, 0, node.cost, node.cost};
    } else if (node.kind == Node::Kind::Fork) {
      open.push_back({node.site, std::exchange(current, {}), {}});
      ++numOpen[node.site];
    } else if (node.kind == Node::Kind::Child) {
      open.back().left = std::exchange(current, {});
    } else {
      auto [site, before, left] = open.back();
      open.pop_back();
      Measures both{0, 1 + left.forks + current.forks,
                    tau + left.work + current.work,
                    tau + std::max(left.span, current.span)};
      if (--numOpen[site] == 0)
        summary.nested[site] += {1, both.forks, both.work, both.span};
      current = before += both;
    }
  }
  summary.measures += current;
}

Summary::Summary(const CostGraph &graph, double tau) {
  std::map<uint32_t, RegionSummary> bySite;
  for (const RegionGraph &region : graph.regions) {
    RegionSummary &summary = bySite[region.site];
    summary.site = region.site;
    measure(region, tau, summary);
    serial += region.serialBefore;
  }

  total.work = total.span = serial;
  for (RegionSummary &summary : llvm::make_second_range(bySite)) {
    total += summary.measures;
    regions.push_back(std::move(summary));
  }
  llvm::sort(regions, [](const auto &lhs, const auto &rhs) {
    return std::pair(rhs.measures.work, lhs.site) <
           std::pair(lhs.measures.work, rhs.site);
  });
}

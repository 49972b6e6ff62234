//===- CostGraph.h - The graph of a run -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_PROFILE_COSTGRAPH_H
#define TPAL_TOOLS_PROFILE_COSTGRAPH_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace mlir::tpal {

enum class CostUnit { Nanoseconds, Points };

/// A parallel loop or a `tpal.par`.
struct Site {
  /// Returns `file:line:column`.
  std::string getLocation() const;
  std::string getLabel() const { return function + " " + getLocation(); }

  std::string function, file;
  uint32_t line = 0, column = 0;
};

/// A series-parallel graph is a list of these, in the order of a serial run.
/// The Heartbeat paper's (g1 || g2) is `Fork` g1 `Child` g2 `Join`.
struct Node {
  enum class Kind : uint8_t { Strand, Fork, Child, Join };

  Kind kind;
  /// For a fork.
  uint32_t site = 0;
  /// For a strand.
  double cost = 0;
  /// For the other three, the positions of the fork's `Child` and `Join`.
  size_t child = 0, join = 0;
};

/// One run of an outermost region.
struct RegionGraph {
  uint32_t site;
  /// The time since the region before it.
  double serialBefore;
  std::vector<Node> nodes;
};

struct CostGraph {
  /// Reads what TPAL_PROFILE wrote. An error starts with the line's number.
  static llvm::Expected<CostGraph> parse(llvm::StringRef text, CostUnit unit);

  /// Drops the regions of the other sites, and the serial time next to them.
  void keepOnly(llvm::function_ref<bool(const Site &)> isWanted);

  /// Drops the first regions, and the serial time before the rest.
  void skip(size_t count);

  CostUnit unit;
  std::string beats;
  std::vector<Site> sites;
  std::vector<RegionGraph> regions;
  /// What the runtime has to say about the recording.
  std::vector<std::string> notes;
};

} // namespace mlir::tpal

#endif // TPAL_TOOLS_PROFILE_COSTGRAPH_H

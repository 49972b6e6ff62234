//===- TaskAnalyses.h - Static properties of tasks --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The six analyses of the Insieme compiler (J Sign Process Syst 91:303-320,
// 2019). They run on a module after `--tpal-annotate`; docs/analyses.md defines
// them.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_ANALYSIS_TASKANALYSES_H
#define TPAL_DIALECT_ANALYSIS_TASKANALYSES_H

#include "TPAL/Dialect/Analysis/TaskGraph.h"
#include "mlir/Pass/AnalysisManager.h"

namespace mlir::tpal {

/// Code that may run as a task.
struct TaskSite {
  /// A parallel loop, a `tpal.par`, a `tpal.mark` or a `tpal.fork`.
  Operation *op;
  /// An iteration, a branch or a marked region. Null for a fork, whose code is
  /// its callee.
  Region *body = nullptr;
  /// The op of the context that stands for `op`: the loop or mark whose handler
  /// holds it, or else `op` itself.
  Operation *origin = op;

  bool isLoop() const;
};

/// A function that holds parallel constructs.
struct TaskContext {
  FunctionOpInterface function;
  SmallVector<TaskSite> sites;
  /// The forks that split its `tpal.loop`s. Their tasks are parts of a site.
  SmallVector<Operation *> splits;
};

class TaskContextAnalysis {
public:
  TaskContextAnalysis(Operation *module, AnalysisManager &manager);

  /// In the order of the module.
  ArrayRef<TaskContext> getContexts() const { return contexts; }

private:
  SmallVector<TaskContext, 0> contexts;
};

class RecursiveStructureAnalysis {
public:
  RecursiveStructureAnalysis(Operation *module, AnalysisManager &manager)
      : graph(manager.getAnalysis<TaskGraph>()) {}

  /// Returns rho: the calls and forks by which a task leads back to `context`.
  unsigned count(const TaskContext &context) const;

private:
  const TaskGraph &graph;
};

class LoopStructureAnalysis {
public:
  LoopStructureAnalysis(Operation *module, AnalysisManager &manager);

  /// Returns lambda: the sites that are loops, or that a loop repeats.
  unsigned count(const TaskContext &context) const;

private:
  /// The functions that a loop of their own recursion calls.
  DenseSet<Operation *> repeated;
};

/// Unlike `EffortAnalysis`, which gives a bound or nothing, this one guesses.
class TaskEffortAnalysis {
public:
  TaskEffortAnalysis(Operation *module, AnalysisManager &manager);

  /// Returns the mean work of the context's sites, down to the next recursion.
  uint64_t estimate(const TaskContext &context) const;

private:
  uint64_t estimate(Operation *op) const;
  uint64_t estimate(Region &region) const;

  const TaskGraph &graph;
  DenseMap<Operation *, uint64_t> functionEfforts;
};

struct StackSize {
  enum class Kind {
    Bounded,
    /// Foreign code or a dynamic alloca adds to `bytes`.
    Unknown,
    /// `bytes` covers one level.
    Recursive,
  };

  /// Makes this enough for `other` too.
  void cover(StackSize other) {
    bytes = std::max(bytes, other.bytes);
    kind = std::max(kind, other.kind);
  }

  uint64_t bytes = 0;
  Kind kind = Kind::Bounded;
};

class StackSizeAnalysis {
public:
  StackSizeAnalysis(Operation *module, AnalysisManager &manager);

  /// Returns the most that a task of `context` needs, if it runs serially.
  StackSize estimate(const TaskContext &context) const;

private:
  /// The frame of `region`, and the deepest of the calls that it makes.
  StackSize estimate(Region &region) const;
  StackSize estimateCallee(Operation *op) const;

  const TaskGraph &graph;
  DenseMap<Operation *, StackSize> functionStacks;
};

class ClosureSizeAnalysis {
public:
  explicit ClosureSizeAnalysis(Operation *module) {}

  /// Returns the bytes of the context's largest closure.
  uint64_t estimate(const TaskContext &context) const;

  /// Returns the bytes of the closure of a `tpal.fork`, results included.
  static uint64_t getForkSize(Operation *fork);
};

/// One row of the table: what the analyses say of one context.
struct TaskProperties {
  FunctionOpInterface context;
  unsigned rho, lambda;
  uint64_t effort;
  StackSize stack;
  uint64_t closure;
};

/// Runs all six on the module that `manager` is for.
SmallVector<TaskProperties> analyzeTasks(AnalysisManager manager);

} // namespace mlir::tpal

#endif // TPAL_DIALECT_ANALYSIS_TASKANALYSES_H

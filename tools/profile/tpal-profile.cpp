//===- tpal-profile.cpp - Reports a program's parallelism -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Report.h"
#include "TPAL/Driver/Tool.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

#include <cstdlib>

using namespace mlir;
using namespace mlir::tpal;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

/// The weight of a fork in nanoseconds, as tpal-tune measures it, and in
/// points.
static constexpr unsigned kTauInTime = 50, kTauInPoints = 1;

namespace {
struct Options {
  cl::OptionCategory category{"tpal-profile options"};
  cl::opt<std::string> program{cl::Positional, cl::desc("[command"),
                               cl::cat(category)};
  cl::list<std::string> arguments{cl::ConsumeAfter, cl::desc("arguments...]"),
                                  cl::cat(category)};
  cl::opt<std::string> graph{
      "graph", cl::desc("The cost graph: read, or with a command, written"),
      cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("Write the report here"),
                              cl::value_desc("file"), cl::init("-"),
                              cl::cat(category)};
  cl::opt<bool> json{"json", cl::desc("Report in JSON"), cl::cat(category)};
  cl::opt<std::string> only{
      "only", cl::desc("Keep the outermost regions whose source matches"),
      cl::value_desc("regex"), cl::cat(category)};
  cl::opt<unsigned> skip{
      "skip", cl::desc("Leave out the first runs of outermost regions"),
      cl::value_desc("count"), cl::cat(category)};
  cl::opt<CostUnit> unit{
      "unit", cl::desc("What a strand costs"), cl::init(CostUnit::Nanoseconds),
      cl::cat(category),
      cl::values(clEnumValN(CostUnit::Nanoseconds, "ns", "Its time (default)"),
                 clEnumValN(CostUnit::Points, "points",
                            "Its promotion points; needs beats of every:N"))};
  cl::opt<unsigned> tau{
      "tau", cl::desc("The weight of a fork; 50 ns or 1 point by default"),
      cl::cat(category)};
};
} // namespace

static LogicalResult check(const Options &options) {
  if (options.program.empty() && options.graph.empty())
    return reportError("give a command to run, or --graph with a file that "
                       "TPAL_PROFILE wrote");
  if (!options.program.empty() && options.graph == "-")
    return reportError("with a command, --graph takes a file");
  if (std::string problem;
      !options.only.empty() && !llvm::Regex(options.only).isValid(problem))
    return reportError("--only takes a regular expression: " + problem);
  return checkDistinct(options.graph, options.output);
}

/// Runs the command, which writes its graph to `path`. Returns its status.
static FailureOr<int> record(const Options &options, const std::string &path) {
  llvm::ErrorOr<std::string> program =
      llvm::sys::findProgramByName(options.program);
  if (!program)
    return reportError("cannot find '" + options.program + "' on the PATH");
  setenv("TPAL_PROFILE", path.c_str(), /*replace=*/true);
  // Alone, a worker has the caches to itself, and nobody to wait for.
  setenv("TPAL_NUM_THREADS", "1", /*replace=*/false);

  SmallVector<StringRef> command{options.program};
  llvm::append_range(command, options.arguments);
  std::string problem;
  int status = llvm::sys::ExecuteAndWait(
      *program, command, /*Env=*/std::nullopt, /*Redirects=*/{},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &problem);
  if (status < 0)
    return reportError("running '" + options.program + "' failed: " + problem);
  if (!fs::exists(path))
    return reportError("'" + options.program + "' recorded no parallel region");
  return status;
}

static LogicalResult report(const Options &options, StringRef name,
                            StringRef text) {
  llvm::Expected<CostGraph> graph = CostGraph::parse(text, options.unit);
  if (!graph)
    return reportError(name + ":" + toString(graph.takeError()));
  graph->skip(options.skip);
  if (!options.only.empty()) {
    llvm::Regex pattern(options.only);
    graph->keepOnly(
        [&](const Site &site) { return pattern.match(site.getLabel()); });
  }
  bool isFiltered = options.skip != 0 || !options.only.empty();
  if (graph->regions.empty())
    return reportError(llvm::join_items(
        "", "the graph has no whole region",
        isFiltered ? " that the options keep" : "",
        graph->notes.empty() ? "" : "; ", llvm::join(graph->notes, "; ")));

  bool countsPoints = options.unit == CostUnit::Points;
  StringRef beats = graph->beats;
  if (countsPoints && !beats.starts_with("every:") &&
      !beats.starts_with("random:"))
    return reportError("--unit=points needs a run with TPAL_HEARTBEAT=every:N, "
                       "since no other counts them");
  unsigned tau = countsPoints ? kTauInPoints : kTauInTime;
  if (options.tau.getNumOccurrences())
    tau = options.tau;
  return writeOutput(options.output, options.json ? formatJSON(*graph, tau)
                                                  : formatTables(*graph, tau));
}

/// Returns the command's exit status.
static FailureOr<int> run(const Options &options) {
  if (options.program.empty()) {
    std::unique_ptr<llvm::MemoryBuffer> file = readInput(options.graph);
    if (!file || failed(report(options, options.graph, file->getBuffer())))
      return failure();
    return 0;
  }

  // A directory, since a forked child writes a file of its own.
  SmallString<128> directory;
  if (std::error_code error =
          fs::createUniqueDirectory("tpal-profile", directory))
    return reportError("cannot make a temporary directory: " + error.message());
  llvm::scope_exit remove(
      [&] { std::ignore = fs::remove_directories(directory); });
  std::string path = (directory + "/graph").str();
  FailureOr<int> status = record(options, path);
  std::unique_ptr<llvm::MemoryBuffer> file =
      succeeded(status) ? readInput(path) : nullptr;
  if (!file ||
      (!options.graph.empty() &&
       failed(writeOutput(options.graph, file->getBuffer()))) ||
      failed(report(options, path, file->getBuffer())))
    return failure();
  return status;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  parseCommandLine(argc, argv, options.category,
                   "Reports the work and span of a run\n");
  return failed(check(options)) ? 1 : run(options).value_or(1);
}

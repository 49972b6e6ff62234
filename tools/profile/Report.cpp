//===- Report.cpp - Printing a summary ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Report.h"

#include "Summary.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace mlir::tpal;

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

static std::string formatCost(double cost, CostUnit unit) {
  if (unit == CostUnit::Points)
    return formatv("{0:f0}", cost);
  if (cost < 1e3)
    return formatv("{0:f0} ns", cost);
  if (cost < 1e6)
    return formatv("{0:f1} us", cost / 1e3);
  return cost < 1e9 ? formatv("{0:f2} ms", cost / 1e6).str()
                    : formatv("{0:f2} s", cost / 1e9).str();
}

static void printMeasures(raw_ostream &out, const CostGraph &graph,
                          const Summary &summary) {
  constexpr const char *kRow = "{0,7} {1,8} {2,10} {3,10} {4,12}  {5}\n";
  auto printRow = [&](const Measures &measures, const std::string &label) {
    out << formatv(kRow, measures.runs, measures.forks,
                   formatCost(measures.work, graph.unit),
                   formatCost(measures.span, graph.unit),
                   formatv("{0:f1}", measures.getParallelism()), label);
  };
  out << formatv(kRow, "runs", "forks", "work", "span", "parallelism",
                 "source");
  for (const RegionSummary &region : summary.regions) {
    printRow(region.measures, graph.sites[region.site].getLabel());
    for (const auto &[site, measures] : region.nested)
      printRow(measures, "  " + graph.sites[site].getLabel());
  }
  if (summary.serial != 0) {
    std::string serial = formatCost(summary.serial, graph.unit);
    out << formatv(kRow, "", "", serial, serial, "1.0", "between regions");
  }
  printRow(summary.total, "total");
}

std::string mlir::tpal::formatTables(const CostGraph &graph, double tau) {
  Summary summary(graph, tau);
  std::string text;
  raw_string_ostream out(text);
  out << formatv("Work and span in {0}, with a fork weighing {1}:\n\n",
                 graph.unit == CostUnit::Points ? "promotion points" : "time",
                 formatCost(tau, graph.unit));
  printMeasures(out, graph, summary);
  for (const std::string &note : graph.notes)
    out << "\nnote: " << note << '\n';
  return text;
}

//===----------------------------------------------------------------------===//
// JSON
//===----------------------------------------------------------------------===//

static void write(json::OStream &out, const Site &site) {
  out.attribute("function", site.function);
  out.attribute("location", site.getLocation());
}

static void write(json::OStream &out, const Measures &measures) {
  out.attribute("runs", measures.runs);
  out.attribute("forks", measures.forks);
  out.attribute("work", measures.work);
  out.attribute("span", measures.span);
  out.attribute("parallelism", measures.getParallelism());
}

static void write(json::OStream &out, const RegionSummary &region,
                  ArrayRef<Site> sites) {
  write(out, sites[region.site]);
  write(out, region.measures);
  out.attributeArray("nested", [&] {
    for (const auto &nested : region.nested)
      out.object([&] {
        write(out, sites[nested.first]);
        write(out, nested.second);
      });
  });
}

std::string mlir::tpal::formatJSON(const CostGraph &graph, double tau) {
  Summary summary(graph, tau);
  std::string text;
  raw_string_ostream stream(text);
  json::OStream out(stream, /*IndentSize=*/2);
  out.object([&] {
    out.attribute("unit", graph.unit == CostUnit::Points ? "points" : "ns");
    out.attribute("beats", graph.beats);
    out.attribute("tau", tau);
    out.attributeArray("regions", [&] {
      for (const RegionSummary &region : summary.regions)
        out.object([&] { write(out, region, graph.sites); });
    });
    out.attribute("serial", summary.serial);
    out.attributeObject("total", [&] { write(out, summary.total); });
    out.attribute("notes", json::Array(graph.notes));
  });
  return text + '\n';
}

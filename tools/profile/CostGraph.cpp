//===- CostGraph.cpp - The graph of a run ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CostGraph.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace mlir::tpal;

std::string Site::getLocation() const {
  if (file.empty())
    return "unknown";
  return (file + ":" + Twine(line) + ":" + Twine(column)).str();
}

namespace {
/// Its functions return what is wrong with a line, or null.
class GraphParser {
public:
  explicit GraphParser(CostGraph &graph) : graph(graph) {}

  const char *parseLine(StringRef line);
  bool isInRegion() const { return nodes != nullptr; }

private:
  const char *parseOutside(StringRef word, StringRef rest);
  const char *parseInside(StringRef word, StringRef rest);
  const char *parseSite(StringRef text);
  bool isSiteNumber(StringRef text, uint32_t &site) const {
    return to_integer(text, site, 10) && site < graph.sites.size();
  }

  CostGraph &graph;
  double serial = 0;
  std::vector<Node> *nodes = nullptr;
  /// The positions of the forks that have not been joined.
  std::vector<size_t> forks;
};
} // namespace

const char *GraphParser::parseSite(StringRef text) {
  const char *problem = "expected [function, file, line, column]";
  std::optional<json::Value> value = expectedToOptional(json::parse(text));
  const json::Array *fields = value ? value->getAsArray() : nullptr;
  if (!fields || fields->size() != 4)
    return problem;
  std::optional<StringRef> function = (*fields)[0].getAsString();
  std::optional<StringRef> file = (*fields)[1].getAsString();
  std::optional<uint64_t> line = (*fields)[2].getAsUINT64();
  std::optional<uint64_t> column = (*fields)[3].getAsUINT64();
  if (!function || !file || !line || !column)
    return problem;
  graph.sites.push_back({function->str(), file->str(),
                         static_cast<uint32_t>(*line),
                         static_cast<uint32_t>(*column)});
  return nullptr;
}

const char *GraphParser::parseOutside(StringRef word, StringRef rest) {
  if (word == "site")
    return parseSite(rest);
  if (word == "beats") {
    graph.beats = json::isUTF8(rest) ? rest.str() : json::fixUTF8(rest);
  } else if (word == "note") {
    graph.notes.push_back(json::isUTF8(rest) ? rest.str()
                                             : json::fixUTF8(rest));
  } else if (word == "serial") {
    uint64_t time;
    if (!to_integer(rest, time, 10))
      return "expected a number of nanoseconds";
    if (graph.unit == CostUnit::Nanoseconds)
      serial += static_cast<double>(time);
  } else if (word == "region") {
    uint32_t site;
    if (!isSiteNumber(rest, site))
      return "expected the number of a site";
    graph.regions.push_back({site, std::exchange(serial, 0), {}});
    nodes = &graph.regions.back().nodes;
  } else {
    return "expected 'beats', 'site', 'serial', 'region' or 'note'";
  }
  return nullptr;
}

const char *GraphParser::parseInside(StringRef word, StringRef rest) {
  size_t position = nodes->size();
  if (word == "strand") {
    auto [first, second] = getToken(rest);
    uint64_t time, points;
    if (!to_integer(first, time, 10) || !to_integer(second.trim(), points, 10))
      return "expected numbers of nanoseconds and of points";
    uint64_t cost = graph.unit == CostUnit::Points ? points : time;
    nodes->push_back({Node::Kind::Strand, 0, static_cast<double>(cost)});
    return nullptr;
  }
  if (word == "fork") {
    uint32_t site;
    if (!isSiteNumber(rest, site))
      return "expected the number of a site";
    forks.push_back(position);
    nodes->push_back({Node::Kind::Fork, site});
    return nullptr;
  }

  if (forks.empty()) {
    nodes = nullptr;
    return word == "end" ? nullptr : "expected 'strand', 'fork' or 'end'";
  }
  Node &fork = (*nodes)[forks.back()];
  if (fork.child == 0) {
    fork.child = position;
    nodes->push_back({Node::Kind::Child});
    return word == "child" ? nullptr : "expected 'strand', 'fork' or 'child'";
  }
  fork.join = position;
  Node &child = (*nodes)[fork.child];
  child = {Node::Kind::Child, 0, 0, fork.child, fork.join};
  nodes->push_back({Node::Kind::Join, 0, 0, child.child, child.join});
  forks.pop_back();
  return word == "join" ? nullptr : "expected 'strand', 'fork' or 'join'";
}

const char *GraphParser::parseLine(StringRef line) {
  auto [word, rest] = getToken(line);
  if (word.empty())
    return nullptr;
  return nodes ? parseInside(word, rest.trim())
               : parseOutside(word, rest.trim());
}

Expected<CostGraph> CostGraph::parse(StringRef text, CostUnit unit) {
  auto [header, rest] = text.split('\n');
  if (header.trim() != "tpal-profile 1")
    return createStringError("1: expected 'tpal-profile 1', as TPAL_PROFILE "
                             "writes it");
  CostGraph graph;
  graph.unit = unit;
  GraphParser parser(graph);
  size_t number = 1;
  for (StringRef line : split(rest.rtrim(), '\n')) {
    ++number;
    if (const char *problem = parser.parseLine(line))
      return createStringError(Twine(number) + ": " + problem);
  }
  if (parser.isInRegion())
    return createStringError(Twine(number) + ": the file ends within a region");
  return graph;
}

void CostGraph::keepOnly(function_ref<bool(const Site &)> isWanted) {
  SmallVector<bool> wanted(map_range(sites, isWanted));
  bool followsWanted = false;
  for (RegionGraph &region : regions)
    if (!std::exchange(followsWanted, wanted[region.site]))
      region.serialBefore = 0;
  erase_if(regions,
           [&](const RegionGraph &region) { return !wanted[region.site]; });
}

void CostGraph::skip(size_t count) {
  regions.erase(regions.begin(),
                regions.begin() + std::min(count, regions.size()));
  if (count != 0 && !regions.empty())
    regions.front().serialBefore = 0;
}

//===- Sources.cpp - The places that tasks come from ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "recording/Sources.h"

#include "host/Process.h"

#include <map>
#include <tuple>

using namespace tpal;

namespace {
struct SourceOrder {
  bool operator()(const Source &lhs, const Source &rhs) const {
    return std::tie(lhs.line, lhs.column, lhs.file, lhs.function) <
           std::tie(rhs.line, rhs.column, rhs.file, rhs.function);
  }
};
} // namespace

/// Needs the process's lock. It is never destroyed, since it is read at exit.
static std::map<Source, uint32_t, SourceOrder> &getSourceNumbers() {
  static auto *numbers = new std::map<Source, uint32_t, SourceOrder>;
  return *numbers;
}

std::vector<Source> tpal::getSources() {
  ProcessLock lock;
  std::vector<Source> sources(getSourceNumbers().size());
  for (const auto &[source, number] : getSourceNumbers())
    sources[number] = source;
  return sources;
}

uint32_t SourceCache::getNumber(const tpal_site &site) {
  Entry &entry = entries[&site];
  if (!entry.source || !entry.source->matches(site)) {
    ProcessLock lock;
    auto &numbers = getSourceNumbers();
    Source source{site.function, site.file, site.line, site.column};
    auto known = numbers.try_emplace(std::move(source), numbers.size()).first;
    entry = {&known->first, known->second};
  }
  return entry.number;
}

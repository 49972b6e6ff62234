//===- Ledger.cpp - Where the time went -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/simulator/Ledger.h"

#include "recording/OutputFile.h"

#include <algorithm>
#include <charconv>
#include <utility>

using namespace tpal;
using namespace tpal::simulator;

void Ledger::enter(Page &page, Picoseconds time) {
  // A clock that runs only within regions. Cores are never far apart there.
  Picoseconds offset = time - changedAt;
  Picoseconds reading =
      regions.time + (open ? std::max<Picoseconds>(offset, 0)
                           : std::min<Picoseconds>(offset, 0));
  reading = std::max(reading, page.enteredUntil);
  if (!page.entries.empty())
    spent[static_cast<size_t>(page.entries.back().activity)] +=
        reading - page.enteredUntil;
  page.enteredUntil = reading;
}

void Ledger::begin(Page &page, Activity activity, Picoseconds time) {
  enter(page, time);
  page.entries.push_back({activity});
}

void Ledger::end(Page &page, Picoseconds time) {
  enter(page, time);
  page.entries.pop_back();
}

void Ledger::openRegion(const tpal_site &site, Picoseconds time) {
  auto [known, isNew] = rowOfSite.try_emplace(&site, rows.size());
  if (isNew) {
    std::string place = *site.file ? std::string(site.file) + ":" +
                                         std::to_string(site.line) + ":" +
                                         std::to_string(site.column)
                                   : "unknown";
    rows.push_back({site.function + (" " + place)});
  }
  open = &rows[known->second];
  changedAt = time;
  workBefore = work;
}

void Ledger::closeRegion(Page &page, Picoseconds time) {
  // A failure may have left from within extra work.
  page.entries.back().extraDepth = 0;
  for (Row *row : {std::exchange(open, nullptr), &regions}) {
    ++row->runs;
    row->time += time - changedAt;
    row->work += work - workBefore;
  }
  changedAt = time;
}

/// Whatever the locale.
static std::string format(double value, int digits) {
  char text[32];
  return {text, std::to_chars(std::begin(text), std::end(text), value,
                              std::chars_format::fixed, digits)
                    .ptr};
}

static std::string formatTime(Picoseconds time) {
  double value = static_cast<double>(time) / kNanosecond;
  for (const char *unit : {" ns", " us", " ms"}) {
    if (value < 1000)
      return format(value, 2) + unit;
    value /= 1000;
  }
  return format(value, 2) + " s";
}

static std::string pad(const std::string &text, size_t width) {
  return std::string(std::max(width, text.size() + 1) - text.size(), ' ') +
         text;
}

static double divide(Picoseconds part, Picoseconds whole) {
  return whole ? static_cast<double>(part) / static_cast<double>(whole) : 1;
}

std::string Ledger::describe(unsigned cores, Picoseconds time,
                             bool asJson) const {
  auto [running, looking, waiting, asleep] = spent;
  // Threads that have not started sleep too.
  Picoseconds all = std::max(regions.time * cores, running + looking + waiting);
  const std::pair<const char *, Picoseconds> uses[] = {
      {"program", regions.work},
      {"views and first passes", extraWork},
      {"scheduling",
       std::max<Picoseconds>(running - regions.work - extraWork, 0)},
      {"looking for work", looking},
      {"waiting at joins", waiting},
      {"asleep", all - running - looking - waiting}};
  std::vector<Row> table = rows;
  std::sort(table.begin(), table.end(),
            [](auto &lhs, auto &rhs) { return lhs.time > rhs.time; });
  table.push_back(regions);
  table.push_back({"the whole run", 1, time, work});

  std::string text, separator;
  if (asJson) {
    for (const Row &row : table)
      text += std::exchange(separator, ",") + R"({"source":)" +
              quote(row.source) + R"(,"runs":)" + std::to_string(row.runs) +
              R"(,"time_ps":)" + std::to_string(row.time) + R"(,"work_ps":)" +
              std::to_string(row.work) + "}";
    text = R"({"rows":[)" + text + R"(],"core_time":{)";
    separator = "";
    for (auto [name, part] : uses)
      text += std::exchange(separator, ",") + quote(name) + ":" +
              format(all ? divide(part, all) : 0, 6);
    return text + "}}";
  }

  text = "Simulated on " + std::to_string(cores) +
         (cores == 1 ? " core" : " cores") +
         ". Caches, memory bandwidth and NUMA are not modelled.\n\n"
         "   runs       work       time  speed-up  source\n";
  for (const Row &row : table)
    text += pad(std::to_string(row.runs), 7) + pad(formatTime(row.work), 11) +
            pad(formatTime(row.time), 11) +
            pad(format(divide(row.work, row.time), 2), 10) + "  " + row.source +
            "\n";
  if (all == 0)
    return text;
  text += "\nCore time in parallel regions:\n";
  for (auto [name, part] : uses)
    text += pad(format(100 * divide(part, all), 1), 7) + "%  " + name + "\n";
  return text;
}

//===- Protocol.cpp - Measures what beats and promotions cost -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Protocol.h"

#include "tpal/tpal.h"

#include <algorithm>
#include <chrono>
#include <vector>

using namespace mlir::tpal;

struct Protocol::Setup {
  std::string source;
  int workers = 1;
  double periodUs = 1e7;
};

/// Each takes some 10 ms: hundreds of periods, yet too short for the machine's
/// speed to drift within a pair of runs.
struct Protocol::Shape {
  int64_t regions, width, length;
};

struct Protocol::Sample {
  double microseconds, beats, promotions;
};

Protocol::Sample Protocol::run(const Setup &setup, const Shape &shape) {
  tpal_set_heartbeat(setup.source.c_str());
  tpal_set_num_workers(setup.workers);
  tpal_set_period_us(setup.periodUs);
  // This starts the source, and spends any credits that were banked.
  workload(std::min<int64_t>(shape.regions, 2000), 2, 1);

  tpal_reset_counters();
  auto start = std::chrono::steady_clock::now();
  workload(shape.regions, shape.width, shape.length);
  std::chrono::duration<double, std::micro> time =
      std::chrono::steady_clock::now() - start;
  return {time.count(), static_cast<double>(tpal_get_counter("beats")),
          static_cast<double>(tpal_get_counter("promotions"))};
}

Overhead Protocol::compare(const Setup &without, const Setup &with,
                           const Shape &shape) {
  std::vector<Overhead> all;
  for (unsigned round = 0; round < rounds; ++round) {
    // The order alternates, so that a drift favours neither.
    Sample first = run(round % 2 ? with : without, shape);
    Sample second = run(round % 2 ? without : with, shape);
    const Sample &base = round % 2 ? second : first;
    const Sample &loaded = round % 2 ? first : second;
    double added = loaded.microseconds - base.microseconds;
    all.push_back({added / base.microseconds,
                   added / std::max(1.0, loaded.beats - base.beats),
                   added / std::max(1.0, loaded.promotions - base.promotions),
                   1e6 * loaded.beats / loaded.microseconds});
  }

  auto median = [&](double Overhead::*figure) {
    auto middle = all.begin() + all.size() / 2;
    std::nth_element(all.begin(), middle, all.end(), [&](auto &lhs, auto &rhs) {
      return lhs.*figure < rhs.*figure;
    });
    return (*middle).*figure;
  };
  return {median(&Overhead::fraction), median(&Overhead::microsecondsPerBeat),
          median(&Overhead::microsecondsPerPromotion),
          median(&Overhead::beatsPerSecond)};
}

double Protocol::measurePromotion() {
  // Both sides count every point.
  return compare({"every:1000000000000"}, {"every:16"}, {1, 500000, 0})
      .microsecondsPerPromotion;
}

double Protocol::measureBeat(const std::string &source, double periodUs) {
  if (source == "demand")
    return compare({"off", 2}, {source, 2, 0.1}, {200000, 1, 1})
        .microsecondsPerBeat;
  return compare({"off"}, {source, 1, periodUs}, {1, 1, 8000000})
      .microsecondsPerBeat;
}

Overhead Protocol::measureOverhead(const std::string &source, double periodUs) {
  if (source == "demand")
    return compare({source, 2}, {source, 2, periodUs}, {25000, 2, 150});
  return compare({"off"}, {source, 1, periodUs}, {1, 80000, 100});
}

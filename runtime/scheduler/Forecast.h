//===- Forecast.h - How long a region will take -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_FORECAST_H
#define TPAL_RUNTIME_SCHEDULER_FORECAST_H

#include "platform/Units.h"

#include <algorithm>
#include <unordered_map>

namespace tpal {

/// Expects each iteration of a region's first loop to take as long as last
/// time. A wrong forecast costs a few microseconds: stealing makes up for a
/// team that is too small, and credits stop teams that are too large.
class Forecast {
public:
  /// Returns the work of the region that is starting; 0 if it is new.
  Nanoseconds begin(const void *site, uint64_t iterations) {
    // Sites come and go with their modules.
    if (rates.size() > kMaxSites)
      rates.clear();
    current = &rates[site];
    size = static_cast<double>(iterations);
    return static_cast<Nanoseconds>(std::min<double>(*current * size, kSecond));
  }

  /// Learns from the region that began last.
  void end(Nanoseconds work) {
    *current = static_cast<double>(work) / size;
    current = nullptr;
  }
  bool hasBegun() const { return current; }

private:
  static constexpr size_t kMaxSites = 4096;

  std::unordered_map<const void *, double> rates;
  double *current = nullptr;
  double size = 1;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_FORECAST_H

//===- Costs.cpp - What things take on the simulated machine --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/simulator/Costs.h"

#include "host/Text.h"

#include <cmath>

using namespace tpal;
using namespace tpal::simulator;

static constexpr std::pair<std::string_view, Picoseconds Costs::*> kNames[] = {
    {"code", &Costs::code},
    {"miss", &Costs::miss},
    {"share", &Costs::share},
    {"pause", &Costs::pause},
    {"yield", &Costs::yield},
    {"clock", &Costs::clock},
    {"fork", &Costs::fork},
    {"cold", &Costs::cold},
    {"wake", &Costs::wake},
    {"wake_call", &Costs::wakeCall},
    {"signal_send", &Costs::signalSend},
    {"signal_take", &Costs::signalTake},
};

static std::string changeOne(Costs &costs, std::string_view item) {
  size_t sign = std::min(item.find('='), item.size());
  std::string_view name = trim(item.substr(0, sign));
  std::string known;
  for (auto [each, field] : kNames) {
    known += (known.empty() ? "" : ", ") + std::string(each);
    if (each != name)
      continue;
    // Time must pass in a loop that spins, and must not overflow.
    double value = 0;
    bool isFactor = field == &Costs::code;
    if (!parseNumber(item.substr(std::min(sign + 1, item.size())),
                     isFactor ? 0.01 : 1, isFactor ? 100 : 1e7, value))
      return "the cost '" + std::string(name) + "' takes " +
             (isFactor ? "a factor from 0.01 to 100"
                       : "nanoseconds, from 1 to 10000000");
    costs.*field = std::llround(value * kNanosecond);
    return "";
  }
  return "'" + std::string(name) + "' is not a cost; these are: " + known;
}

std::string Costs::change(std::string_view list) {
  while (!trim(list).empty()) {
    std::string_view item = list.substr(0, list.find(','));
    if (std::string error = changeOne(*this, item); !error.empty())
      return error;
    list.remove_prefix(std::min(item.size() + 1, list.size()));
  }
  return "";
}

//===- Settings.cpp - The TPAL_* environment variables --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Settings.h"

#include "Machine.h"
#include "tpal/abi.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <unistd.h>

using namespace tpal;
using std::string_view;

/// Sets `result` if all of `text` is a decimal number in [min, max].
template <typename T>
static bool parseNumber(string_view text, T min, T max, T &result) {
  T value;
  std::from_chars_result parsed =
      std::from_chars(text.begin(), text.end(), value);
  if (parsed.ec != std::errc() || parsed.ptr != text.end() ||
      !(min <= value && value <= max))
    return false;
  result = value;
  return true;
}

static bool consumePrefix(string_view &text, string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix)
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

static bool parseWorkers(string_view text, Settings &settings) {
  return parseNumber(text, 1U, 4096U, settings.workers);
}

static bool parseSource(string_view text, Settings &settings) {
  auto parseTestSource = [&](string_view rest, string_view name, uint64_t min) {
    return consumePrefix(rest, name) &&
           parseNumber(rest, min, UINT64_MAX, settings.sourceArgument);
  };
  if (text == "demand")
    settings.source = BeatSource::Demand;
  else if (text == "off")
    settings.source = BeatSource::Off;
  else if (parseTestSource(text, "every:", 1))
    settings.source = BeatSource::Every;
  else if (parseTestSource(text, "random:", 0))
    settings.source = BeatSource::Random;
  else
    return false;
  return true;
}

static bool parsePeriod(string_view text, Settings &settings) {
  double microseconds;
  if (!parseNumber(text, 0.1, 1e7, microseconds))
    return false;
  settings.period = static_cast<Nanoseconds>(microseconds * kMicrosecond);
  return true;
}

static bool parseStats(string_view text, Settings &settings) {
  settings.printStats = text == "1";
  return text == "0" || text == "1";
}

template <std::optional<uint32_t> Settings::*Field, uint32_t Min, uint32_t Max>
static bool parseOverride(string_view text, Settings &settings) {
  uint32_t value;
  if (!parseNumber(text, Min, Max, value))
    return false;
  settings.*Field = value;
  return true;
}

static bool parsePolicy(string_view text, Settings &settings) {
  if (text != "oldest" && text != "newest")
    return false;
  settings.dequePolicy =
      text == "oldest" ? TPAL_DEQUE_OLDEST : TPAL_DEQUE_NEWEST;
  return true;
}

namespace {
struct Variable {
  const char *name;
  const char *takes;
  bool (*parse)(string_view, Settings &);
};
} // namespace

static constexpr Variable kVariables[] = {
    {"TPAL_NUM_THREADS", "a whole number from 1 to 4096", parseWorkers},
    {"TPAL_HEARTBEAT", "demand, off, every:N (N from 1) or random:SEED",
     parseSource},
    {"TPAL_HEARTBEAT_US", "microseconds, from 0.1 to 10000000", parsePeriod},
    {"TPAL_STATS", "0 or 1", parseStats},
    {"TPAL_CLOSURE_BYTES", "a whole number from 0 to 65536",
     parseOverride<&Settings::closureBytes, 0, TPAL_MAX_CLOSURE_BYTES>},
    {"TPAL_DEQUE_CAPACITY", "a whole number from 1 to 4096",
     parseOverride<&Settings::dequeCapacity, 1, TPAL_MAX_DEQUE_CAPACITY>},
    {"TPAL_DEQUE_POLICY", "oldest or newest", parsePolicy},
    {"TPAL_TASK_POOL", "a whole number from 0 to 65536",
     parseOverride<&Settings::taskPool, 0, TPAL_MAX_TASK_POOL>},
    {"TPAL_STACK_KB", "a whole number from 64 to 16777216",
     parseOverride<&Settings::stackKb, TPAL_MIN_STACK_KB, TPAL_MAX_STACK_KB>},
};

static void warnOfUnknownVariables() {
  for (char **entry = environ; entry && *entry; ++entry) {
    string_view name = *entry;
    name = name.substr(0, name.find('='));
    auto isIt = [&](const Variable &known) { return name == known.name; };
    if (name.substr(0, 5) == "TPAL_" &&
        std::none_of(std::begin(kVariables), std::end(kVariables), isIt))
      std::fprintf(stderr, "tpal: warning: %.*s is not a setting\n",
                   static_cast<int>(name.size()), *entry);
  }
}

static Settings readEnvironment() {
  Settings settings;
  settings.workers = countUsableCpus();
  // OpenMP allows a list, whose first entry is for the outermost level.
  if (const char *value = std::getenv("OMP_NUM_THREADS")) {
    string_view list = value;
    parseWorkers(list.substr(0, list.find(',')), settings);
  }

  for (const Variable &variable : kVariables) {
    const char *value = std::getenv(variable.name);
    if (!value || !*value || variable.parse(value, settings))
      continue;
    std::fprintf(stderr, "tpal: error: %s is '%s', but it takes %s\n",
                 variable.name, value, variable.takes);
    settings.valid = false;
  }
  warnOfUnknownVariables();
  return settings;
}

const Settings &Settings::get() {
  static const Settings settings = readEnvironment();
  return settings;
}

//===- Settings.cpp - The TPAL_* environment variables --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Settings.h"

#include "beats/Signal.h"
#include "beats/Ticker.h"
#include "host/Process.h"
#include "host/Text.h"
#include "recording/OutputFile.h"
#include "tpal/abi.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <string_view>
#include <unistd.h>

using namespace tpal;
using std::string_view;

static bool consumePrefix(string_view &text, string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix)
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

static bool parseWorkers(string_view text, Settings &settings) {
  unsigned count;
  if (!parseNumber(text, 1U, 4096U, count))
    return false;
  settings.workers = count;
  return true;
}

namespace {
struct SourceName {
  BeatSource source;
  string_view name;
  /// The default period. The TPAL paper's sources have the paper's.
  unsigned periodUs = 30;
  /// If an argument follows the name, its least value.
  std::optional<uint64_t> leastArgument = std::nullopt;
};
} // namespace

static constexpr SourceName kSourceNames[] = {
    {BeatSource::Demand, "demand"},
    {BeatSource::Ping, "ping", 100},
    {BeatSource::Timer, "timer", 100},
    {BeatSource::Papi, "papi", 100},
    {BeatSource::Off, "off"},
    {BeatSource::Every, "every:", 30, 1},
    {BeatSource::Random, "random:", 30, 0},
    {BeatSource::Steal, "steal:", 30, 0},
};

static bool parseSource(string_view text, Settings &settings) {
  text = trim(text);
  for (const SourceName &known : kSourceNames) {
    if (!consumePrefix(text, known.name))
      continue;
    settings.source = known.source;
    if (!settings.isPeriodChosen)
      settings.period = known.periodUs * kMicrosecond;
    return known.leastArgument
               ? parseNumber(text, *known.leastArgument, UINT64_MAX,
                             settings.sourceArgument)
               : text.empty();
  }
  return false;
}

std::string Settings::describeSource() const {
  const SourceName &known = *std::find_if(
      std::begin(kSourceNames), std::end(kSourceNames),
      [&](const SourceName &each) { return each.source == source; });
  return std::string(known.name) +
         (known.leastArgument ? std::to_string(sourceArgument) : "");
}

Settings Settings::getPacing() const {
  Settings pacing = *this;
  if (imaginesWorkers())
    parseSource("ping", pacing);
  return pacing;
}

static bool parsePeriod(string_view text, Settings &settings) {
  double microseconds;
  if (!parseNumber(text, 0.1, 1e7, microseconds))
    return false;
  settings.period = static_cast<Nanoseconds>(microseconds * kMicrosecond);
  settings.isPeriodChosen = true;
  return true;
}

/// Takes a number, or a name as `kill -l` prints it.
static bool parseSignal(string_view text, Settings &settings) {
  if (parseNumber(text, SIGRTMIN, SIGRTMAX, settings.signal))
    return true;
  text = trim(text);
  consumePrefix(text, "SIG");
  bool fromMin = consumePrefix(text, "RTMIN");
  int offset = 0;
  if ((!fromMin && !consumePrefix(text, "RTMAX")) ||
      (!text.empty() && !(consumePrefix(text, fromMin ? "+" : "-") &&
                          parseNumber(text, 0, SIGRTMAX - SIGRTMIN, offset))))
    return false;
  settings.signal = fromMin ? SIGRTMIN + offset : SIGRTMAX - offset;
  return true;
}

static bool parseStats(string_view text, Settings &settings) {
  text = trim(text);
  settings.printStats = text == "1";
  return text == "0" || text == "1";
}

template <const char *Settings::*Field>
static bool parsePath(string_view text, Settings &settings) {
  // The file is written at exit: after the destructors, and perhaps a `chdir`.
  static auto *paths = new std::list<std::string>;
  std::string &path = paths->emplace_back(text);
  if (char current[PATH_MAX]; path[0] != '/' && getcwd(current, PATH_MAX))
    path = current + ("/" + path);
  settings.*Field = path.c_str();
  return true;
}

static bool parseRecordLimit(string_view text, Settings &settings) {
  return parseNumber(text, 1U, 1048576U, settings.recordMb);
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
  text = trim(text);
  if (text != "oldest" && text != "newest")
    return false;
  settings.dequePolicy =
      text == "oldest" ? TPAL_DEQUE_OLDEST : TPAL_DEQUE_NEWEST;
  return true;
}

static std::string checkSource(const Settings &settings) {
  std::string error = settings.source == BeatSource::Timer  ? checkTimer()
                      : settings.source == BeatSource::Papi ? checkPapi()
                                                            : "";
  return error.empty() ? error : "that source cannot start: " + error;
}

static std::string checkSignal(const Settings &settings) {
  int installed = getInstalledSignal();
  if (installed == 0 || installed == settings.signal)
    return "";
  return "signal " + std::to_string(installed) +
         " is in use until tpal_shutdown";
}

template <const char *Settings::*Field>
static std::string checkPath(const Settings &settings) {
  if (settings.tracePath && settings.profilePath &&
      string_view(settings.tracePath) == settings.profilePath)
    return "so is TPAL_TRACE";
  int error = OutputFile::check(settings.*Field);
  return error ? std::string("that cannot be written: ") + std::strerror(error)
               : "";
}

namespace {
struct Variable {
  const char *name;
  const char *takes;
  bool (*parse)(string_view, Settings &);
  /// Returns why a well-formed value cannot be used, or nothing.
  std::string (*check)(const Settings &) = nullptr;
};
} // namespace

static constexpr Variable kVariables[] = {
    {"TPAL_NUM_THREADS", "a whole number from 1 to 4096", parseWorkers},
    {"TPAL_HEARTBEAT",
     "demand, ping, timer, papi, off, every:N (N from 1), random:SEED or "
     "steal:SEED",
     parseSource, checkSource},
    {"TPAL_HEARTBEAT_US", "microseconds, from 0.1 to 10000000", parsePeriod},
    {"TPAL_SIGNAL", "a real-time signal: its number, RTMIN+N or RTMAX-N",
     parseSignal, checkSignal},
    {"TPAL_STATS", "0 or 1", parseStats},
    {"TPAL_TRACE", "a file", parsePath<&Settings::tracePath>,
     checkPath<&Settings::tracePath>},
    {"TPAL_PROFILE", "a file", parsePath<&Settings::profilePath>,
     checkPath<&Settings::profilePath>},
    {"TPAL_RECORD_MB", "a whole number from 1 to 1048576", parseRecordLimit},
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

static const Variable *findVariable(string_view name) {
  for (const Variable &variable : kVariables)
    if (name == variable.name)
      return &variable;
  return nullptr;
}

/// Changes `settings`, or else returns why not.
static std::string assign(const Variable &variable, string_view value,
                          Settings &settings) {
  Settings changed = settings;
  std::string problem;
  if (!variable.parse(value, changed))
    problem = std::string("it takes ") + variable.takes;
  else if (variable.check)
    problem = variable.check(changed);
  if (!problem.empty())
    return variable.name + (" is '" + std::string(value)) + "', but " + problem;
  settings = changed;
  return "";
}

static void warnOfUnknownVariables() {
  for (char **entry = environ; entry && *entry; ++entry) {
    string_view name = *entry;
    name = name.substr(0, name.find('='));
    // The cache's settings are the Python package's.
    if (string_view rest = name; consumePrefix(rest, "TPAL_") &&
                                 !consumePrefix(rest, "CACHE") &&
                                 !findVariable(name))
      std::fprintf(stderr, "tpal: warning: %.*s is not a setting\n",
                   static_cast<int>(name.size()), *entry);
  }
}

static Settings readEnvironment() {
  Settings settings;
  // The lowest real-time signals are the likeliest to be the host's.
  settings.signal = SIGRTMIN + 5;
  if (const char *limit = std::getenv("OMP_THREAD_LIMIT"))
    parseNumber(limit, 1U, UINT_MAX, settings.threadLimit);
  // OpenMP allows a list, whose first entry is for the outermost level.
  if (const char *value = std::getenv("OMP_NUM_THREADS")) {
    string_view list = value;
    if (parseWorkers(list.substr(0, list.find(',')), settings))
      settings.workers =
          std::min(settings.getPoolSize(0), settings.threadLimit);
  }

  for (const Variable &variable : kVariables) {
    const char *value = std::getenv(variable.name);
    std::string error =
        value && *value ? assign(variable, value, settings) : "";
    if (error.empty())
      continue;
    std::fprintf(stderr, "tpal: error: %s\n", error.c_str());
    settings.valid = false;
  }
  warnOfUnknownVariables();
  return settings;
}

/// The caller holds the process's lock.
static Settings &getInForce() {
  static Settings settings = readEnvironment();
  return settings;
}

Settings Settings::get() {
  ProcessLock lock;
  return getInForce();
}

std::string Settings::set(string_view name, string_view value) {
  ProcessLock lock;
  std::string error = assign(*findVariable(name), value, getInForce());
  Edition::advance();
  return error;
}

void Settings::stopRecording() {
  ProcessLock lock;
  getInForce().tracePath = getInForce().profilePath = nullptr;
}

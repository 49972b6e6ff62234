//===- HostSettings.cpp - The settings, as C functions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A new value takes the path of its variable's, so both get the same checks and
// the same messages.
//
//===----------------------------------------------------------------------===//

#include "host/Process.h"
#include "host/Settings.h"
#include "host/ThreadPool.h"
#include "host/ThreadText.h"
#include "tpal/tpal.h"

#include <charconv>

using namespace tpal;

static const char *set(const char *variable, std::string_view value) {
  std::string error = Settings::set(variable, value);
  if (error.empty())
    return nullptr;
  ProcessLock lock;
  static const ThreadText refusal;
  return refusal.keep(std::move(error));
}

template <typename Number>
static const char *setNumber(const char *variable, Number value) {
  char text[32];
  char *end = std::to_chars(std::begin(text), std::end(text), value).ptr;
  return set(variable, std::string_view(text, end - text));
}

int tpal_settings_are_valid() { return Settings::get().valid; }

int tpal_get_num_workers() { return ThreadPool::get().getSize(); }

const char *tpal_set_num_workers(int count) {
  return setNumber("TPAL_NUM_THREADS", count);
}

const char *tpal_get_heartbeat() {
  ProcessLock lock;
  static const ThreadText source;
  return source.keep(Settings::get().describeSource());
}

const char *tpal_set_heartbeat(const char *source) {
  return set("TPAL_HEARTBEAT", source ? source : "");
}

double tpal_get_period_us() {
  return static_cast<double>(Settings::get().period) / kMicrosecond;
}

const char *tpal_set_period_us(double microseconds) {
  return setNumber("TPAL_HEARTBEAT_US", microseconds);
}

int tpal_get_signal() { return Settings::get().signal; }

const char *tpal_set_signal(int number) {
  return setNumber("TPAL_SIGNAL", number);
}

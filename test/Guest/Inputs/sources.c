//===- sources.c - Each source beats, and no beat changes a result --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"

enum { Count = 3000000 };

/// One beat may come on entry. The rest can only be the source's.
static void beatsOnOneWorker(void) {
  uint64_t expected = computeChecksum(Count);
  EXPECT(!tpal_set_num_workers(1));
  do {
    tpal_reset_counters();
    EXPECT(checksum(Count) == expected);
  } while (tpal_get_counter("promotions") < 5);
  EXPECT(tpal_get_counter("promotions") <= tpal_get_counter("beats"));
}

static double readMicroseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec * 1e-3;
}

/// A beat on entry and a tick can share a period, hence the factor of two.
static void keepsToThePeriod(void) {
  EXPECT(!tpal_set_num_workers(1) && !tpal_set_period_us(2000));
  double start = readMicroseconds();
  while (tpal_get_counter("beats") < 20) {
    runKernel();
    checksum(tpal_get_counter("beats") < 10 ? 100 : Count);
  }
  EXPECT(tpal_get_counter("beats") <=
         2 * (1 + (readMicroseconds() - start) / 2000));
}

/// A signal takes longer than this period, and must not starve the kernel.
static void survivesATinyPeriod(void) {
  EXPECT(!tpal_set_period_us(0.1));
  EXPECT(checksum(Count / 10) == computeChecksum(Count / 10));
  expectParallelism();
}

/// Test beats redirect at each point, so their number depends on no clock.
static void redirectsOften(void) {
  uint64_t expected = computeChecksum(Count);
  while (tpal_get_counter("rollforwards") < 1000000)
    EXPECT(checksum(Count) == expected);
  EXPECT(tpal_get_counter("promotions") > 0);
}

/// Signals land anywhere in a loop, but only as fast as the host delivers them.
static void weatherSignals(uint64_t count) {
  uint64_t expected = computeChecksum(Count);
  while (tpal_get_counter("rollforwards") < count)
    EXPECT(checksum(Count) == expected);
  EXPECT(tpal_get_counter("signals") >= count &&
         tpal_get_counter("promotions") > 0);
}

static void storm(void) { weatherSignals(20000); }
static void longStorm(void) { weatherSignals(1000000); }

static void hasSettings(void) {
  EXPECT(
      strstr(tpal_set_num_workers(0), "TPAL_NUM_THREADS is '0', but it takes"));
  EXPECT(
      strstr(tpal_set_heartbeat("pong"), "it takes demand, ping, timer, papi"));
  EXPECT(tpal_set_heartbeat(NULL) && tpal_set_heartbeat("timers"));
  EXPECT(strstr(tpal_set_period_us(-1), "TPAL_HEARTBEAT_US is '-1'"));
  EXPECT(tpal_get_num_workers() == 2 && tpal_get_period_us() == 30);
  EXPECT(strcmp(tpal_get_heartbeat(), "demand") == 0 && !tpal_take_error());

  EXPECT(!tpal_set_heartbeat("ping") && tpal_get_period_us() == 100);
  EXPECT(!tpal_set_period_us(12.5) && !tpal_set_heartbeat("timer"));
  EXPECT(tpal_get_period_us() == 12.5);
  EXPECT(!tpal_set_heartbeat("every:2") &&
         strcmp(tpal_get_heartbeat(), "every:2") == 0);
  runKernel();
  EXPECT(tpal_get_counter("promotions") > 0);
  EXPECT(!tpal_set_heartbeat("off"));
  tpal_reset_counters();
  runKernel();
  int index = 0;
  for (; tpal_get_counter_name(index); ++index)
    EXPECT(tpal_get_counter(tpal_get_counter_name(index)) == 0);
  EXPECT(index >= 4 && !tpal_get_counter_name(-1));
  EXPECT(tpal_get_counter("nothing") == 0 && tpal_get_counter(NULL) == 0);
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {
      {"beats-on-one-worker", beatsOnOneWorker},
      {"keeps-to-the-period", keepsToThePeriod},
      {"survives-a-tiny-period", survivesATinyPeriod},
      {"redirects-often", redirectsOften},
      {"storm", storm},
      {"long-storm", longStorm},
      {"has-settings", hasSettings},
      {0}};
  return runCase(argv, cases);
}

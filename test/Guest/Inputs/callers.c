//===- callers.c - Kernels that are called from everywhere at once --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "tpal/abi.h"

#include <fenv.h>
#include <float.h>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

enum { NumCallers = 12, Rounds = 20 };

static void *callAndFail(void *fails) {
  for (int round = 0; round < Rounds; ++round) {
    runKernel();
    if (fails)
      runFailingKernel();
    else
      EXPECT(sumOver(7, failAtSeven) == 7 && !tpal_take_error());
  }
  return NULL;
}

static void expectOnePool(int ownThreads) {
  EXPECT(tpal_get_counter("promotions") > 0);
  EXPECT(comesToThreads(ownThreads + tpal_get_num_workers() - 1 +
                        (strcmp(tpal_get_heartbeat(), "ping") == 0)));
}

static void fromThreads(void) {
  // The second wave reuses the workers of the first.
  for (int wave = 0; wave < 2; ++wave) {
    pthread_t threads[NumCallers];
    for (int i = 0; i < NumCallers; ++i)
      pthread_create(&threads[i], NULL, callAndFail, i % 2 ? threads : NULL);
    for (int i = 0; i < NumCallers; ++i)
      pthread_join(threads[i], NULL);
  }
  expectOnePool(1);
}

static void fromOpenMP(void) {
#pragma omp parallel num_threads(4)
  callAndFail(NULL);
  expectOnePool(4);
  expectParallelism();
}

static int64_t callKernels(int64_t iteration) {
  runKernel();
  // A failure belongs to the innermost call, and so to this callback.
  sumOver(10, failAtSeven);
  return tpal_take_error() ? sumOver(7, failAtSeven) : 0;
}

static int64_t callKernelsOnBothThreads(int64_t iteration) {
  waitForOtherIteration();
  return sumOver(20, callKernels);
}

static void fromCallbacks(void) {
  EXPECT(sumOverPair(callKernelsOnBothThreads) == 280 && !tpal_take_error());
  expectOnePool(1);
}

static atomic_bool callbackReturned;

static int64_t failOrCallBack(int64_t iteration) {
  waitForOtherIteration();
  if (iteration == 1)
    return -1;
  while (__atomic_load_n(&tpal_failing_calls, __ATOMIC_RELAXED) == 0)
    usleep(100);
  // This kernel cannot fail, so it starts no call of its own.
  runKernel();
  callbackReturned = true;
  return 0;
}

/// The callback might be holding a lock.
static void whileASiblingFails(void) {
  sumOverPair(failOrCallBack);
  EXPECT(strstr(tpal_take_error(), "a negative value") && callbackReturned);
  EXPECT(tpal_get_counter("promotions") > 0);
}

static void *changeSettings(void *done) {
  const char *sources[] = {"ping", "demand",  "timer",
                           "off",  "every:3", "random:1"};
  for (int step = 0; !*(atomic_bool *)done; ++step) {
    EXPECT(!tpal_set_heartbeat(sources[step % 6]));
    EXPECT(!tpal_set_num_workers(1 + step % 5) &&
           !tpal_set_period_us(50 + step % 7));
    usleep(300);
  }
  return NULL;
}

static void whileSettingsChange(void) {
  atomic_bool done = false;
  pthread_t changer, caller;
  pthread_create(&changer, NULL, changeSettings, &done);
  for (int wave = 0; wave < 20; ++wave) {
    pthread_create(&caller, NULL, callAndFail, &done);
    EXPECT(sumOver(20, callKernels) == 140);
    pthread_join(caller, NULL);
  }
  done = true;
  pthread_join(changer, NULL);
  EXPECT(tpal_get_counter("promotions") > 0);
}

/// Returns a number that tells the modes apart.
static int64_t probeFloatModes(void) {
  volatile float one = 1, three = 3, smallest = FLT_MIN;
  volatile long double precise = 1;
  bool roundsDown = one / three < 0x1.555556p-2F;
  bool roundsPreciseDown = precise / 3 < 1.0L / 3;
  bool flushes = smallest / three == 0;
  return roundsDown + 4 * roundsPreciseDown + 16 * flushes;
}

static int64_t probeOnBothThreads(int64_t iteration) {
  waitForOtherIteration();
  return probeFloatModes();
}

static void withFloatModes(void) {
  int64_t usual = probeFloatModes();
  EXPECT(sumOverPair(probeOnBothThreads) == 2 * usual);
  fesetround(FE_DOWNWARD);
#if defined(__x86_64__)
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
  int64_t changed = probeFloatModes();
  EXPECT(changed != usual && sumOverPair(probeOnBothThreads) == 2 * changed);
  fesetenv(FE_DFL_ENV);
  EXPECT(sumOverPair(probeOnBothThreads) == 2 * usual);
  EXPECT(tpal_get_counter("promotions") > 0);
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {
      {"from-threads", fromThreads},
      {"from-openmp", fromOpenMP},
      {"from-callbacks", fromCallbacks},
      {"while-a-sibling-fails", whileASiblingFails},
      {"while-settings-change", whileSettingsChange},
      {"with-float-modes", withFloatModes},
      {0}};
  return runCase(argv, cases);
}

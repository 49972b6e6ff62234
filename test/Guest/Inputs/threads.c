//===- threads.c - The life of the runtime's threads ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

static int countPingThreads(void) {
  return strcmp(tpal_get_heartbeat(), "ping") == 0;
}

static void startsLate(void) {
  EXPECT(tpal_settings_are_valid());
  EXPECT(!tpal_set_num_workers(3) && tpal_get_num_workers() == 3);
  EXPECT(tpal_get_counter("beats") == 0 && !tpal_take_error());
  EXPECT(countThreads() == 1);
  expectParallelism();
  EXPECT(countThreads() == 3 + countPingThreads());
}

static long countContextSwitches(void) {
  struct rusage all, own;
  getrusage(RUSAGE_THREAD, &own);
  getrusage(RUSAGE_SELF, &all);
  return all.ru_nvcsw + all.ru_nivcsw - own.ru_nvcsw - own.ru_nivcsw;
}

static double readOtherThreadsSeconds(void) {
  struct timespec all, own;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
  return (all.tv_sec - own.tv_sec) + (all.tv_nsec - own.tv_nsec) * 1e-9;
}

/// On a busy machine a thread may get no core on which to park in time, so this
/// tries until it has.
static void restsWhenIdle(void) {
  EXPECT(!tpal_set_num_workers(4));
  for (bool rested = false; !rested;) {
    expectParallelism();
    uint64_t signals = tpal_get_counter("signals");
    EXPECT(usleep(100000) == 0);
    long switches = countContextSwitches();
    double seconds = readOtherThreadsSeconds();
    EXPECT(usleep(50000) == 0);
    rested = countContextSwitches() == switches &&
             readOtherThreadsSeconds() - seconds < 1e-3;
    EXPECT(tpal_get_counter("signals") == signals);
  }
  expectParallelism();
}

static void resizes(void) {
  for (int round = 0; round < 3; ++round) {
    EXPECT(!tpal_set_num_workers(5));
    expectParallelism();
    EXPECT(comesToThreads(5 + countPingThreads()));

    EXPECT(!tpal_set_num_workers(1));
    tpal_reset_counters();
    runKernel();
    EXPECT(tpal_get_counter("steals") == 0);
    EXPECT(comesToThreads(1 + countPingThreads()));
  }
}

static int countTimers(void) {
  FILE *timers = fopen("/proc/self/timers", "r");
  int count = 0;
  for (char line[256]; timers && fgets(line, sizeof(line), timers);)
    count += strncmp(line, "ID:", 3) == 0;
  if (timers)
    fclose(timers);
  return count;
}

static int64_t tryToShutDown(int64_t iteration) {
  return tpal_shutdown() != NULL;
}

static void shutsDown(void) {
  EXPECT(!tpal_shutdown());
  for (int round = 0; round < 5; ++round) {
    expectParallelism();
    EXPECT(sumOver(10, tryToShutDown) == 10);
    EXPECT(!tpal_shutdown());
    EXPECT(comesToThreads(1) && countTimers() == 0);
    struct sigaction action;
    sigaction(tpal_get_signal(), NULL, &action);
    EXPECT(action.sa_handler == SIG_DFL);
    EXPECT(!tpal_set_signal(SIGRTMIN + round));
  }
}

static atomic_bool refusesThreads;

#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
/// Takes the place of the C library's, which root's limits would never stop. A
/// sanitizer needs that place itself.
// NOLINTNEXTLINE(readability-identifier-naming)
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                   void *(*run)(void *), void *argument) {
  __typeof__(&pthread_create) create = dlsym(RTLD_NEXT, "pthread_create");
  return refusesThreads ? EAGAIN : create(thread, attributes, run, argument);
}
#endif

static void *runWithoutThreads(void *unused) {
  refusesThreads = true;
  for (int round = 0; round < 100; ++round)
    runKernel();
  EXPECT(!tpal_take_error() && comesToThreads(2 + countPingThreads()));
  return NULL;
}

static void doesWithoutThreads(void) {
  refusesThreads = true;
  runKernel();
  EXPECT(tpal_get_counter("promotions") > 0 && countThreads() == 1);

  // Now the pool has threads, but cannot replace them with larger ones.
  refusesThreads = false;
  EXPECT(!tpal_set_num_workers(3));
  expectParallelism();
  pthread_attr_t hugeStack;
  pthread_attr_init(&hugeStack);
  pthread_attr_setstacksize(&hugeStack, 256 << 20);
  pthread_t caller;
  EXPECT(pthread_create(&caller, &hugeStack, runWithoutThreads, NULL) == 0);
  pthread_join(caller, NULL);
  runKernel();
}

static void keepToOneCpu(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  EXPECT(sched_setaffinity(0, sizeof(one), &one) == 0);
}

static void honoursAffinity(void) {
  cpu_set_t all;
  sched_getaffinity(0, sizeof(all), &all);
  EXPECT(tpal_get_num_workers() <= CPU_COUNT(&all));
  keepToOneCpu();
  runKernel();
  EXPECT(tpal_get_num_workers() == 1 && countThreads() == 1);
}

static atomic_int numWorkersCpus;

static int64_t noteCpus(int64_t iteration) {
  cpu_set_t own;
  sched_getaffinity(0, sizeof(own), &own);
  if (gettid() != getpid())
    numWorkersCpus = CPU_COUNT(&own);
  return 0;
}

/// Loading libgomp then pins this thread to the first of its places.
static void seesPastOpenMP(void) {
  cpu_set_t all;
  sched_getaffinity(0, sizeof(all), &all);
  int workers = tpal_get_num_workers();
  setenv("OMP_PROC_BIND", "true", 1);
  EXPECT(dlopen("libgomp.so.1", RTLD_NOW));
  EXPECT(tpal_get_num_workers() == workers && !tpal_set_num_workers(2));
  expectParallelism();
  while (numWorkersCpus == 0)
    sumOver(100000, noteCpus);
  EXPECT(numWorkersCpus == CPU_COUNT(&all));
}

/// On one CPU every thread of the pool is spare.
static void standsAside(void) {
  keepToOneCpu();
  EXPECT(!tpal_set_num_workers(4));
  for (int round = 0; round < 5; ++round) {
    for (int region = 0; region < 200; ++region)
      runKernel();
    expectParallelism();
  }
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {
      {"starts-late", startsLate},
      {"rests-when-idle", restsWhenIdle},
      {"resizes", resizes},
      {"shuts-down", shutsDown},
      {"does-without-threads", doesWithoutThreads},
      {"honours-affinity", honoursAffinity},
      {"sees-past-openmp", seesPastOpenMP},
      {"stands-aside", standsAside},
      {0}};
  return runCase(argv, cases);
}

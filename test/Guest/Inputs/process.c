//===- process.c - Fork and exit ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"

#include <sys/prctl.h>
#include <sys/wait.h>

static void *runKernelsForEver(void *unused) {
  while (true)
    runKernel();
}

static void runInChild(void (*body)(void)) {
  pid_t child = fork();
  if (child == 0) {
    // A child that hangs must not outlive the test.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    body();
    exit(0);
  }
  int status;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void expectFreshPool(void) {
  EXPECT(countThreads() == 1 && tpal_get_counter("promotions") == 0);
  expectParallelism();
  runKernel();
}

static void forkAgain(void) {
  expectFreshPool();
  runInChild(expectFreshPool);
}

static int64_t forkInKernel(int64_t iteration) {
  runInChild(expectFreshPool);
  return 1;
}

static void forks(void) {
  runInChild(expectFreshPool);
  expectParallelism();
  runInChild(forkAgain);
  EXPECT(sumOver(2, forkInKernel) == 2);

  pthread_t other;
  pthread_create(&other, NULL, runKernelsForEver, NULL);
  for (int round = 0; round < 5; ++round)
    runInChild(expectFreshPool);
  expectParallelism();
}

static void *callAndExit(void *unused) {
  expectParallelism();
  exit(0);
}

static void exitFromThread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, callAndExit, NULL);
  pthread_join(thread, NULL);
}

static void getEveryText(void) {
  runFailingKernel();
  EXPECT(strstr(tpal_set_num_workers(0), "TPAL_NUM_THREADS"));
}

/// By then, the thread's thread_local objects have been destroyed.
static void callWhileExiting(void) {
  atexit(expectParallelism);
  atexit(getEveryText);
  atexit(getEveryText);
  getEveryText();
}

/// The threads are starting, spinning or parking, by the delay.
static int delay;
static void exitAfterDelay(void) {
  runKernel();
  usleep(delay);
}

static void exits(void) {
  runInChild(exitFromThread);
  runInChild(callWhileExiting);
  for (delay = 1; delay < 10000; delay *= 3)
    runInChild(exitAfterDelay);
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {{"forks", forks}, {"exits", exits}, {0}};
  return runCase(argv, cases);
}

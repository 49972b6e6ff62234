//===- recorded.c - A host whose kernels are recorded ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../../Guest/Inputs/Host.h"

#include <sys/wait.h>

static int64_t runInner(int64_t iteration) { return meet(); }

static void nests(void) { EXPECT(sumOver(2, runInner) == 6); }

static void fails(void) {
  expectParallelism();
  runFailingKernel();
  expectParallelism();
}

static void shutsDown(void) {
  const char *trace = getenv("TPAL_TRACE");
  unlink(trace);
  expectParallelism();
  EXPECT(access(trace, F_OK) != 0);
  EXPECT(!tpal_shutdown());
  EXPECT(access(trace, F_OK) == 0);
  EXPECT(chdir("/") == 0);
  expectParallelism();
}

/// One child runs a kernel, and one does not.
static void forks(void) {
  expectParallelism();
  for (int runs = 0; runs < 2; ++runs) {
    if (fork() == 0) {
      if (runs)
        EXPECT(sumOver(5, failAtSeven) == 5);
      exit(0);
    }
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
  }
}

static void *runForEver(void *unused) {
  for (;;)
    runKernel();
}

static void exitsMeanwhile(void) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, runForEver, NULL) == 0);
  pthread_detach(thread);
  expectParallelism();
  while (tpal_get_counter("promotions") < 20)
    usleep(100);
}

static int64_t exitNow(int64_t iteration) { exit(0); }

static void exitsWithin(void) {
  expectParallelism();
  sumOver(1, exitNow);
}

int main(int argc, char **argv) {
  static const struct Case kCases[] = {{"nests", nests},
                                       {"fails", fails},
                                       {"shuts-down", shutsDown},
                                       {"forks", forks},
                                       {"exits-meanwhile", exitsMeanwhile},
                                       {"exits-within", exitsWithin},
                                       {NULL, NULL}};
  return runCase(argv, kCases);
}

//===- memory.c - Calls leave nothing behind ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "Host.h"

static void call(void) { EXPECT(sumOver(7, failAtSeven) == 7); }

static void *callBothWays(void *unused) {
  call();
  runFailingKernel();
  return NULL;
}

static void callFromNewThread(void) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, callBothWays, NULL) == 0);
  pthread_join(thread, NULL);
}

/// A worker keeps as many tasks as it has ever needed at once, hence the slack.
/// The smallest allocation, in one round in two, would be more.
static void expectFlat(void (*round)(void), int rounds) {
  enum { WarmUpRounds = 200, HeapSlack = 32 << 10, MappedSlack = 1 << 20 };
  expectParallelism();
  for (int count = 0; count < WarmUpRounds; ++count)
    round();
  tpal_reset_counters();
  long heap = measureHeap(), mapped = measureMappedData();
  for (int count = 0; count < rounds; ++count)
    round();
  heap = measureHeap() - heap;
  mapped = measureMappedData() - mapped;
  printf("%d rounds, %lu promotions: %+ld bytes of heap, %+ld mapped\n", rounds,
         tpal_get_counter("promotions"), heap, mapped);
  EXPECT(heap < HeapSlack && mapped < MappedSlack);
  EXPECT(tpal_get_counter("promotions") > 0);
}

static void millionCalls(void) { expectFlat(call, 1000000); }
static void millionFailures(void) { expectFlat(runFailingKernel, 1000000); }
static void manyThreads(void) { expectFlat(callFromNewThread, 2000); }
static void millionThreads(void) { expectFlat(callFromNewThread, 1000000); }

int main(int argc, char **argv) {
  static const struct Case cases[] = {{"million-calls", millionCalls},
                                      {"million-failures", millionFailures},
                                      {"many-threads", manyThreads},
                                      {"million-threads", millionThreads},
                                      {0}};
  return runCase(argv, cases);
}

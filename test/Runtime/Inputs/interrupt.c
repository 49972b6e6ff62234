//===- interrupt.c - Stops kernels from a signal handler ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tpal/tpal.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

typedef int64_t Kernel(int64_t);
Kernel counts, spins, recurses, forks, repeats, fibonacci;

// NOLINTNEXTLINE(bugprone-signal-handler): it is made for handlers.
static void interrupt(int number) { tpal_interrupt("time is up"); }

int main(void) {
  signal(SIGALRM, interrupt);
  Kernel *endless[] = {counts, spins, recurses, forks, repeats, NULL};
  for (Kernel **kernel = endless; *kernel; ++kernel) {
    ualarm(20000, 20000);
    (*kernel)(INT64_MAX);
    ualarm(0, 0);
    puts(tpal_take_error());
  }
  int64_t result = fibonacci(10);
  printf("%d and %s\n", (int)result,
         tpal_take_error() ? "an error" : "no error");
  return 0;
}

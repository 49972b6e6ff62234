//===- call_kernels.c - Calls two kernels that are linked in --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <inttypes.h>
#include <stdio.h>
#include <tpal/tpal.h>

int64_t first(int64_t n);
int64_t second(int64_t n) __asm__("_mlir_ciface_second");

static void call(int64_t (*kernel)(int64_t)) {
  tpal_reset_counters();
  int64_t result = kernel(300000);
  printf("%" PRId64 " promotions=%" PRIu64 " rollforwards=%" PRIu64 "\n",
         result, tpal_get_counter("promotions"),
         tpal_get_counter("rollforwards"));
}

int main(void) {
  call(first);
  call(second);
  return 0;
}

//===- program.c - Runs a whole program until a task is stolen ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"

/// What was the program's `@main`.
void program(void);

static void isShared(void) {
  do
    program();
  while (tpal_get_counter("steals") == 0);
  EXPECT(tpal_get_counter("promotions") > 0 && !tpal_take_error());
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {{"is-shared", isShared}, {0}};
  return runCase(argv, cases);
}

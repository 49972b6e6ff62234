//===- Memory.h - How much memory this process uses -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TEST_GUEST_MEMORY_H
#define TPAL_TEST_GUEST_MEMORY_H

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Returns the bytes that have been allocated and not freed.
static inline long measureHeap(void) {
  struct mallinfo2 heap = mallinfo2();
  return (long)(heap.uordblks + heap.hblkhd);
}

/// Returns the bytes of private data and of code that are mapped, which has the
/// stacks of threads and what a JIT has loaded. Free heap is left out.
static inline long measureMappedData(void) {
  FILE *status = fopen("/proc/self/status", "r");
  long kilobytes = 0;
  for (char line[4096]; fgets(line, sizeof(line), status);)
    if (strncmp(line, "VmData:", 7) == 0 || strncmp(line, "VmLib:", 6) == 0)
      kilobytes += strtol(line + 7, NULL, 10);
  // Before the file is closed, since any `free` may shrink the heap.
  long unused = (long)mallinfo2().fordblks;
  fclose(status);
  return kilobytes * 1024 - unused;
}

#endif // TPAL_TEST_GUEST_MEMORY_H

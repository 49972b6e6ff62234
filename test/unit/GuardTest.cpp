//===- GuardTest.cpp - Crashes that become errors -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Reader/Guard.h"

#include "llvm/Support/ErrorHandling.h"
#include "gtest/gtest.h"

#include <csignal>
#include <cstdlib>
#include <malloc.h>

using namespace mlir::tpal;

static unsigned recurse(volatile unsigned &depth) {
  volatile unsigned deeper = depth + 1;
  return deeper == 0 ? 0 : recurse(deeper) + depth;
}

TEST(Guard, ReturnsTheReason) {
  EXPECT_EQ(runGuarded([] {}), std::nullopt);
  EXPECT_EQ(runGuarded([] { std::abort(); }), strsignal(SIGABRT));
  EXPECT_EQ(runCompilation([] { llvm::reportFatalInternalError("why"); }),
            "why");
  EXPECT_EQ(runCompilation([] {
              volatile unsigned depth = 0;
              recurse(depth);
            }),
            strsignal(SIGSEGV));
}

TEST(Guard, ExitsIfTheAllocatorStaysLocked) {
  // glibc reports its statistics with an arena locked, so the first write to a
  // stream that crashes does so inside the allocator.
  auto crashInAllocator = [] {
    FILE *usual = stderr;
    cookie_io_functions_t functions = {};
    functions.write = [](void *own, const char *, size_t) -> ssize_t {
      stderr = static_cast<FILE *>(own);
      std::abort();
    };
    stderr = fopencookie(usual, "w", functions);
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    malloc_stats();
  };
  EXPECT_EXIT(runCompilation(crashInAllocator), testing::ExitedWithCode(1),
              "error: MLIR crashed inside the memory allocator");
}

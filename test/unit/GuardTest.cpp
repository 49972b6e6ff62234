//===- GuardTest.cpp - Crashes that become errors -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Reader/Guard.h"

#include "llvm/Support/ErrorHandling.h"
#include "gtest/gtest.h"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <malloc.h>
#include <unistd.h>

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

static std::atomic<int> numHandled;

static void handle(int) { ++numHandled; }

TEST(Guard, PassesOnASignalThatIsSent) {
  for (int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) {
    std::signal(signal, handle);
    numHandled = 0;
    // The only thread takes the signal, and must still be guarded after it.
    EXPECT_EQ(runGuarded([&] {
                kill(getpid(), signal);
                EXPECT_EQ(numHandled, 1);
                raise(signal);
              }),
              strsignal(signal));
    EXPECT_EQ(std::signal(signal, SIG_IGN), handle);
    EXPECT_EQ(runGuarded([&] { kill(getpid(), signal); }), std::nullopt);
    std::signal(signal, SIG_DFL);
    EXPECT_EXIT(runGuarded([&] { kill(getpid(), signal); }),
                testing::KilledBySignal(signal), "");
  }
}

TEST(Guard, KeepsAHandlerThatIsInstalledMeanwhile) {
  runCompilation([] { std::signal(SIGBUS, handle); });
  EXPECT_EQ(std::signal(SIGBUS, SIG_DFL), handle);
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

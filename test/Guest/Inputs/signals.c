//===- signals.c - The runtime's signal, and the host's -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"

#include <errno.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>

static bool isBlocked(int number) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, number);
}

static int countHandlers(void) {
  int count = 0;
  struct sigaction action;
  for (int number = 1; number <= SIGRTMAX; ++number)
    count += sigaction(number, NULL, &action) == 0 &&
             action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
  return count;
}

static bool isHandled(int number) {
  struct sigaction action;
  return sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

/// Without a handler, a real-time signal would end the process.
static void usesNone(void) {
  for (int round = 0; round < 20; ++round)
    expectParallelism();
  EXPECT(countHandlers() == 0 && tpal_get_counter("signals") == 0);
}

static void expectSignals(void) {
  uint64_t before = tpal_get_counter("signals");
  // A worker that loses its core can find its flag set on its way in.
  while (tpal_get_counter("signals") == before)
    expectParallelism();
}

static void usesTheChosenOne(void) {
  EXPECT(tpal_set_signal(SIGUSR1) && !tpal_set_signal(SIGRTMAX - 3));
  expectSignals();
  EXPECT(countHandlers() == 1 && isHandled(SIGRTMAX - 3));
  EXPECT(strstr(tpal_set_signal(SIGRTMIN), "in use until tpal_shutdown"));
}

static atomic_int numChained;

static void countChained(int number, siginfo_t *info, void *context) {
  numChained += isBlocked(SIGUSR2) ? info->si_value.sival_int : 1000;
  errno = EDOM;
}

static void chains(void) {
  struct sigaction action = {.sa_sigaction = countChained,
                             .sa_flags = SA_SIGINFO};
  sigaddset(&action.sa_mask, SIGUSR2);
  sigaction(tpal_get_signal(), &action, NULL);
  expectSignals();
  EXPECT(numChained == 0);
  errno = 0;
  pthread_sigqueue(pthread_self(), tpal_get_signal(),
                   (union sigval){.sival_int = 7});
  EXPECT(numChained == 7 && errno == 0 && !isBlocked(SIGUSR2));

  EXPECT(!tpal_shutdown());
  sigaction(tpal_get_signal(), NULL, &action);
  EXPECT(action.sa_sigaction == countChained);
}

static void countPlainly(int number) {
  numChained += isBlocked(number) ? 1 : 10;
}

static void *interruptForEver(void *thread) {
  for (;; usleep(1000))
    pthread_kill(*(pthread_t *)thread, tpal_get_signal());
}

static void keepsTheHostsFlags(void) {
  struct sigaction action = {.sa_handler = countPlainly,
                             .sa_flags = SA_NODEFER | SA_RESETHAND};
  sigaction(tpal_get_signal(), &action, NULL);
  expectSignals();
  raise(tpal_get_signal());
  EXPECT(numChained == 10 && !tpal_shutdown() && !isHandled(tpal_get_signal()));

  // Without SA_RESTART, the host's signal ends a read.
  action.sa_flags = 0;
  sigaction(tpal_get_signal(), &action, NULL);
  expectSignals();
  static pthread_t reader;
  reader = pthread_self();
  pthread_t sender;
  int ends[2];
  EXPECT(pipe(ends) == 0 &&
         !pthread_create(&sender, NULL, interruptForEver, &reader));
  EXPECT(read(ends[0], &action, 1) == -1 && errno == EINTR);
  _exit(0);
}

/// Python does this to save and restore a handler that it has never seen.
static void survivesAReset(void) {
  expectSignals();
  signal(tpal_get_signal(), SIG_DFL);
  expectSignals();

  // A handler of the host's own stays, and gets none of the runtime's signals.
  signal(tpal_get_signal(), countPlainly);
  for (int round = 0; round < 20; ++round)
    checksum(3000000);
  EXPECT(numChained == 0);
}

/// The host's own signal still has its default effect.
static void dies(void) {
  expectSignals();
  raise(tpal_get_signal());
}

static void keepsErrno(void) {
  expectParallelism();
  uint64_t before = tpal_get_counter("signals");
  while (tpal_get_counter("signals") < before + 20) {
    errno = EDOM;
    meet();
    EXPECT(errno == EDOM);
  }
}

static void blockEverything(void) {
  sigset_t all;
  sigfillset(&all);
  sigdelset(&all, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static void expectNonePending(void) {
  sigset_t pending;
  sigpending(&pending);
  EXPECT(isBlocked(tpal_get_signal()) && sigisemptyset(&pending));
}

static void blockedFromTheStart(void) {
  blockEverything();
  for (int round = 0; round < 5; ++round) {
    expectSignals();
    expectNonePending();
  }
}

static void blockedLater(void) {
  expectSignals();
  blockEverything();
  // The runtime finds out from a signal that a long kernel leaves unanswered.
  uint64_t before = tpal_get_counter("signals");
  while (tpal_get_counter("signals") < before + 20) {
    checksum(3000000);
    expectNonePending();
  }
}

static void onAlternateStack(void) {
  static char memory[1 << 16];
  stack_t stack = {.ss_sp = memory, .ss_size = sizeof(memory)};
  EXPECT(sigaltstack(&stack, NULL) == 0);
  expectSignals();
  static const char untouched[sizeof(memory)];
  EXPECT(memcmp(memory, untouched, sizeof(memory)) != 0);
  runKernel();
}

/// Neither call restarts after a handler, whatever its flags.
static int64_t sleepBriefly(int64_t iteration) {
  EXPECT(iteration % 2 ? usleep(150) == 0
                       : poll(NULL, 0, iteration % 16 == 0) == 0);
  return 1;
}

static int64_t computeAndSleep(int64_t iteration) {
  checksum(1000 * (iteration % 200));
  return sleepBriefly(iteration);
}

static void interruptsNoSystemCall(void) {
  expectSignals();
  for (int round = 0; round < 400; ++round)
    computeAndSleep(round);
  EXPECT(sumOver(200, sleepBriefly) == 200);
  EXPECT(sumOver(400, computeAndSleep) == 400);
}

static bool doAllThreadsBlock(int number) {
  glob_t files;
  glob("/proc/self/task/*/status", 0, NULL, &files);
  unsigned long long all = ~0ULL;
  for (size_t i = 0; i < files.gl_pathc; ++i) {
    FILE *status = fopen(files.gl_pathv[i], "r");
    for (char line[4096]; fgets(line, sizeof(line), status);)
      if (strncmp(line, "SigBlk:", 7) == 0)
        all &= strtoull(line + 7, NULL, 16);
    fclose(status);
  }
  globfree(&files);
  return all >> (number - 1) & 1;
}

static int64_t takesSigterm(int64_t iteration) {
  waitForOtherIteration();
  return !isBlocked(SIGTERM);
}

/// Threads that sleep take no signal, but those that run callbacks, which may
/// start processes, have the host's mask.
static void leavesOthersToTheHost(void) {
  expectParallelism();
  sigset_t user;
  sigemptyset(&user);
  sigaddset(&user, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &user, NULL);
  while (!doAllThreadsBlock(SIGUSR1))
    usleep(1000);
  kill(getpid(), SIGUSR1);
  EXPECT(sigwaitinfo(&user, NULL) == SIGUSR1);
  EXPECT(sumOverPair(takesSigterm) == 2);
}

// NOLINTNEXTLINE(bugprone-signal-handler): it is made for handlers.
static void interrupt(int number) { tpal_interrupt("time is up"); }

static int64_t returnOne(int64_t iteration) { return 1; }

/// The inner kernels take the alert that was meant for the outer one.
static int64_t interruptAndCall(int64_t iteration) {
  if (iteration == 0) {
    tpal_interrupt("from a callback");
    runKernel();
    EXPECT(sumOver(1000, returnOne) == 1000 && !tpal_take_error());
  }
  return 1;
}

static void isInterrupted(void) {
  EXPECT(!tpal_interrupt("nothing is running"));
  signal(SIGALRM, interrupt);
  struct itimerval often = {{0, 20000}, {0, 20000}}, never = {};
  setitimer(ITIMER_REAL, &often, NULL);
  sumOver(INT64_MAX, returnOne);
  setitimer(ITIMER_REAL, &never, NULL);
  EXPECT(strcmp(tpal_take_error(), "time is up") == 0);
  EXPECT(sumOver(1000, returnOne) == 1000 && !tpal_take_error());

  sumOver(INT64_MAX, interruptAndCall);
  EXPECT(strcmp(tpal_take_error(), "from a callback") == 0);
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {
      {"uses-none", usesNone},
      {"uses-the-chosen-one", usesTheChosenOne},
      {"chains", chains},
      {"keeps-the-hosts-flags", keepsTheHostsFlags},
      {"survives-a-reset", survivesAReset},
      {"dies", dies},
      {"keeps-errno", keepsErrno},
      {"blocked-from-the-start", blockedFromTheStart},
      {"blocked-later", blockedLater},
      {"on-alternate-stack", onAlternateStack},
      {"interrupts-no-system-call", interruptsNoSystemCall},
      {"leaves-others-to-the-host", leavesOthersToTheHost},
      {"is-interrupted", isInterrupted},
      {0}};
  return runCase(argv, cases);
}

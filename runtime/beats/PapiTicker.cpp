//===- PapiTicker.cpp - Beats from PAPI's overflow interrupts -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The library is loaded on first use, so that the runtime works without it.
//
//===----------------------------------------------------------------------===//

#include "beats/Ticker.h"

#if __has_include(<papi.h>)

#include "beats/Signal.h"
#include "host/Process.h"
#include "host/ThreadState.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <dlfcn.h>
#include <papi.h>

using namespace tpal;

namespace {
/// The library, and the event that works on this machine.
class Papi {
public:
  static const Papi &get() {
    ProcessLock lock;
    // Never destroyed, since threads may outlive static destructors.
    static const Papi *papi = new Papi;
    return *papi;
  }

  /// Makes `set` a new event set of this thread, with the event in it.
  int createEventSet(int &set) const;
  void destroyEventSet(int set) const;

  /// Makes later event sets overflow with signal `number`. PAPI has no call for
  /// that, but reads it from its description of the CPU's component.
  void useSignal(int number) const {
    const_cast<PAPI_component_info_t *>(getComponentInfo(0))
        ->hardware_intr_sig = number;
  }

  /// Has `set` call `handler` once per period.
  int setOverflow(int set, Nanoseconds period,
                  PAPI_overflow_handler_t handler) const;

  /// Why it cannot be used, if it cannot.
  std::string error;
  /// Whether it cannot count, but the kernel's task clock can.
  bool isBypassed = false;
  /// Whether the host does not use it too.
  bool isOurs = false;

  decltype(&PAPI_start) start;
  decltype(&PAPI_stop) stop;
  decltype(&PAPI_strerror) describe;
  decltype(&PAPI_unregister_thread) unregisterThread;

private:
  Papi();
  bool load();
  /// Returns why no event counts, or nothing.
  std::string chooseEvent();
  /// Returns why the event `name` does not count, or nothing.
  std::string tryEvent(const char *name);

  int event = 0;
  double countsPerNanosecond = 1;

  decltype(&PAPI_add_event) addEvent;
  decltype(&PAPI_cleanup_eventset) cleanUpSet;
  decltype(&PAPI_create_eventset) createSet;
  decltype(&PAPI_destroy_eventset) destroySet;
  decltype(&PAPI_event_name_to_code) findEvent;
  decltype(&PAPI_get_component_info) getComponentInfo;
  decltype(&PAPI_is_initialized) isInitialized;
  decltype(&PAPI_library_init) initialize;
  decltype(&PAPI_overflow) overflow;
  decltype(&PAPI_thread_init) initializeThreads;
};

class PapiTicker final : public Ticker {
public:
  PapiTicker(const Papi &papi, int set) : papi(papi), set(set) {}

  ~PapiTicker() override {
    ProcessLock lock;
    papi.destroyEventSet(set);
    if (papi.isOurs && pthread_equal(owner, pthread_self()))
      papi.unregisterThread();
  }

private:
  void arm() override { papi.start(set); }
  void disarm() override { papi.stop(set, nullptr); }

  const Papi &papi;
  const int set;
  const pthread_t owner = pthread_self();
};
} // namespace

bool Papi::load() {
  // Its structures differ between minor versions.
  std::string name = "libpapi.so." +
                     std::to_string(PAPI_VERSION_MAJOR(PAPI_VERSION)) + "." +
                     std::to_string(PAPI_VERSION_MINOR(PAPI_VERSION));
  void *library = dlopen(name.c_str(), RTLD_NOW);
  auto find = [&](auto &function, const char *symbol) {
    function = reinterpret_cast<std::decay_t<decltype(function)>>(
        dlsym(library, symbol));
    return function != nullptr;
  };
  return library && find(addEvent, "PAPI_add_event") &&
         find(cleanUpSet, "PAPI_cleanup_eventset") &&
         find(createSet, "PAPI_create_eventset") &&
         find(describe, "PAPI_strerror") &&
         find(destroySet, "PAPI_destroy_eventset") &&
         find(findEvent, "PAPI_event_name_to_code") &&
         find(getComponentInfo, "PAPI_get_component_info") &&
         find(initialize, "PAPI_library_init") &&
         find(initializeThreads, "PAPI_thread_init") &&
         find(isInitialized, "PAPI_is_initialized") &&
         find(overflow, "PAPI_overflow") && find(start, "PAPI_start") &&
         find(stop, "PAPI_stop") &&
         find(unregisterThread, "PAPI_unregister_thread");
}

Papi::Papi() {
  if (!load()) {
    error = dlerror();
    return;
  }
  std::string noEvent = chooseEvent();
  if (noEvent.empty())
    return;
  std::string noClock = checkTaskClock();
  isBypassed = noClock.empty();
  if (isBypassed)
    std::fprintf(stderr, "tpal: papi counts the kernel's task clock (%s)\n",
                 noEvent.c_str());
  else
    error = noEvent + "; " + noClock;
}

std::string Papi::chooseEvent() {
  isOurs = isInitialized() == PAPI_NOT_INITED;
  int status = initialize(PAPI_VER_CURRENT);
  if (status == PAPI_VER_CURRENT)
    status = initializeThreads(pthread_self);
  if (status != PAPI_OK) {
    const char *reason = describe(status);
    return std::string("PAPI_library_init: ") +
           (reason ? reason : "another version");
  }

  std::string noCycles = tryEvent("PAPI_TOT_CYC");
  if (noCycles.empty()) {
    std::fputs("tpal: papi counts PAPI_TOT_CYC\n", stderr);
    return "";
  }
  std::string noClock = tryEvent("perf::TASK-CLOCK");
  if (noClock.empty()) {
    countsPerNanosecond = 1;
    std::fprintf(stderr, "tpal: papi counts perf::TASK-CLOCK (%s)\n",
                 noCycles.c_str());
    return "";
  }
  const PAPI_component_info_t *cpu = getComponentInfo(0);
  return cpu && cpu->disabled ? cpu->disabled_reason
                              : noCycles + "; " + noClock;
}

std::string Papi::tryEvent(const char *name) {
  int set, status = findEvent(name, &event);
  if (status == PAPI_OK)
    status = createEventSet(set);
  if (status != PAPI_OK)
    return std::string(name) + ": " + describe(status);

  // Measured, since a core seldom runs at its nominal rate, and a virtual
  // machine may offer a counter that stands still. The best of a few spins is
  // one in which this thread kept its core.
  constexpr unsigned kSpins = 4;
  constexpr Nanoseconds kSpinTime = 250 * kMicrosecond;
  countsPerNanosecond = 0;
  for (unsigned spin = 0; spin < kSpins && start(set) == PAPI_OK; ++spin) {
    Nanoseconds begin = now(), elapsed = 0;
    while (elapsed < kSpinTime)
      elapsed = now() - begin;
    long long count = 0;
    stop(set, &count);
    countsPerNanosecond =
        std::max(countsPerNanosecond, static_cast<double>(count) / elapsed);
  }
  destroyEventSet(set);
  return countsPerNanosecond > 0 ? "" : std::string(name) + " does not count";
}

int Papi::createEventSet(int &set) const {
  set = PAPI_NULL;
  int status = createSet(&set);
  if (status != PAPI_OK)
    return status;
  status = addEvent(set, event);
  if (status != PAPI_OK)
    destroySet(&set);
  return status;
}

void Papi::destroyEventSet(int set) const {
  cleanUpSet(set);
  destroySet(&set);
}

int Papi::setOverflow(int set, Nanoseconds period,
                      PAPI_overflow_handler_t handler) const {
  int threshold = std::clamp<double>(period * countsPerNanosecond, 1, INT_MAX);
  int status = overflow(set, event, threshold, /*flags=*/0, handler);
  reclaimSignalHandler();
  return status;
}

static void takeOverflow(int, void *, long long, void *context) {
  ThreadState::getCurrent()->takeSignal(/*isTick=*/true, context);
}

std::string tpal::checkPapi() { return Papi::get().error; }

std::unique_ptr<Ticker> tpal::createPapiTicker(Nanoseconds period,
                                               std::string &error) {
  ProcessLock lock;
  const Papi &papi = Papi::get();
  if (papi.isBypassed)
    return createTaskClockTicker(period, error);
  papi.useSignal(getInstalledSignal());
  int set, status = papi.createEventSet(set);
  if (status == PAPI_OK) {
    auto ticker = std::make_unique<PapiTicker>(papi, set);
    // This fails if the host has an event set running on the thread.
    status = papi.start(set);
    if (status == PAPI_OK)
      status = papi.stop(set, nullptr);
    if (status == PAPI_OK)
      status = papi.setOverflow(set, period, takeOverflow);
    if (status == PAPI_OK)
      return ticker;
  }
  error = std::string("PAPI: ") + papi.describe(status);
  return nullptr;
}

#else

std::string tpal::checkPapi() {
  return "this runtime was built without PAPI's header, papi.h";
}

std::unique_ptr<tpal::Ticker> tpal::createPapiTicker(Nanoseconds,
                                                     std::string &error) {
  error = checkPapi();
  return nullptr;
}

#endif

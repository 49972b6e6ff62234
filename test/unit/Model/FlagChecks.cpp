//===- FlagChecks.cpp - Requests and alerts -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checker.h"
#include "scheduler/BeatFlag.h"

using namespace tpal;
using namespace tpal::model;

namespace {
/// A beat finds nothing just as another task of its call fails. Nobody asks an
/// exhausted worker again, so it must see the failure or stay alerted.
class AlertDuringBeat final : public Scenario {
public:
  AlertDuringBeat() {
    flag.restAt(std::nullopt);
    flag.set(TPAL_FLAG_CLEAR);
  }

  void run(unsigned thread) override {
    if (thread == 0) {
      flag.setExhausted();
      hasNoticed.set(hasFailed.load(std::memory_order_relaxed));
    } else if (thread == 1) {
      hasFailed.store(true, std::memory_order_relaxed);
      flag.raise();
    } else {
      flag.request([] { return true; });
    }
  }

  void finish() override {
    // An exchange reads the last value.
    expect(flag.raise() || hasNoticed.get(), "an alert is not lost");
  }

private:
  BeatFlag flag;
  Atomic<bool> hasFailed;
  Plain<bool> hasNoticed;
};

/// A worker promotes and invites requests. Nobody who can have that task asks
/// for another, and only one of two askers makes a request.
class RequestAfterBeat final : public Scenario {
public:
  explicit RequestAfterBeat(bool isTaken) : isTaken(isTaken) {
    flag.restAt(std::nullopt);
  }

  void run(unsigned thread) override {
    if (thread == 0) {
      isOffered.store(!isTaken, std::memory_order_relaxed);
      flag.set(TPAL_FLAG_CLEAR);
      return;
    }
    auto isWanted = [&] { return !isOffered.load(std::memory_order_relaxed); };
    numMade += flag.request(isWanted) == BeatFlag::Request::Made;
  }

  void finish() override {
    expect(numMade <= (isTaken ? 1 : 0), "no request is needless");
  }

private:
  const bool isTaken;
  BeatFlag flag;
  Atomic<bool> isOffered;
  int numMade = 0;
};
} // namespace

std::vector<Check> model::getFlagChecks() {
  return {{"an alert during a beat", 3, 4, create<AlertDuringBeat>},
          {"a task on offer", 3, 4, create<RequestAfterBeat, false>},
          {"two askers", 3, 4, create<RequestAfterBeat, true>}};
}

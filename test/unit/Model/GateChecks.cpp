//===- GateChecks.cpp - No signal reaches the host's code -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checker.h"
#include "beats/SignalGate.h"

using namespace tpal;
using namespace tpal::model;

namespace {
/// ThreadState 0 goes in and out of a kernel, and the others try to signal it.
class LeaveAndSignal final : public Scenario {
public:
  /// A periodic source keeps the gate open, and then no delay is needed.
  LeaveAndSignal(bool staysOpen) : staysOpen(staysOpen) {
    gate.settle(staysOpen);
  }

  void run(unsigned thread) override { thread == 0 ? own() : ask(); }

private:
  void own() {
    for (int kernel = 0; kernel < 2; ++kernel) {
      // Outside, a thread may change what senders read.
      identity.set(kernel);
      isInHost = false;
      moveTo(Place::InKernel);
      if (isInFlight)
        takeSignal();
      moveTo(Place::Outside);
      expect(!isInFlight, "a signal is taken before the host's code runs");
      isInHost = true;
    }
  }

  /// `Pacemaker::moveTo`.
  void moveTo(Place place) {
    if (gate.setPlace(place) && gate.settle(staysOpen)) {
      takeSignal();
      gate.settle(staysOpen);
    }
  }

  void takeSignal() {
    isInFlight = false;
    gate.noteArrival();
  }

  void ask() {
    auto send = [&] {
      expect(!isInHost, "no signal is sent to the host's code");
      identity.get();
      return isInFlight = true;
    };
    gate.pass(now(), send);
    if (!staysOpen)
      waitOutStores();
    gate.pass(now(), send);
  }

  const bool staysOpen;
  SignalGate gate;
  Plain<int> identity;
  /// The state of the world, which has no memory model.
  bool isInHost = true, isInFlight = false;
};
} // namespace

std::vector<Check> model::getGateChecks() {
  return {{"open, one sender", 2, 3, create<LeaveAndSignal, true>},
          {"shut, one sender", 2, 3, create<LeaveAndSignal, false>},
          {"open, two senders", 3, 1, create<LeaveAndSignal, true>},
          {"shut, two senders", 3, 2, create<LeaveAndSignal, false>}};
}

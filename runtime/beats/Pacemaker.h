//===- Pacemaker.h - Connects one thread to the source of its beats -*- C++
//-*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sources beat only while the thread is in a kernel. Around a call from there
// to foreign code, which may be too short to stop a timer for, the signal is
// blocked instead.
//
// Under `demand`, changing place is one store and one load. A thread that needs
// more at each change keeps its gate open, and so comes to `sync` every time.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_BEATS_PACEMAKER_H
#define TPAL_RUNTIME_BEATS_PACEMAKER_H

#include "beats/SignalGate.h"
#include "beats/Ticker.h"
#include "host/Settings.h"
#include "platform/Machine.h"
#include "scheduler/BeatFlag.h"

namespace tpal {

class PingThread;

class Pacemaker {
public:
  static Pacemaker &from(BeatFlag &own) {
    return reinterpret_cast<Pacemaker &>(own);
  }

  BeatFlag &getFlag() { return flag; }
  const BeatFlag &getFlag() const { return flag; }
  Place getPlace() const { return gate.getPlace(); }

  // The owner's side.

  /// Switches to the source that `settings` name. The thread must be outside.
  void connect(const Settings &settings, bool hasThieves, bool isPoolThread,
               PingThread &pingThread);

  /// Gives back the thread's timer or counter. The thread must be outside, but
  /// need not be the one that calls.
  void disconnect();

  bool isPeriodic() const { return ticker || pingThread; }

  /// Returns where the thread was.
  Place moveTo(Place place) {
    Place before = getPlace();
    if (gate.setPlace(place))
      sync();
    return before;
  }

  /// Brings timers and signals in line with the thread's place.
  void sync();

  /// Under a periodic source, a beat that fell due while the thread was outside
  /// is taken on entry. So a run of short regions beats once per period too.
  void catchUpOnTicks();

  /// Under a periodic source, takes the tick that is waiting, if any.
  bool takeTick();

  /// For the signal handler. Returns whether it moved `context` into a twin.
  bool takeSignal(bool isTick, void *context);
  Ticker *getTicker() const { return ticker.get(); }

  // The other threads' side.

  /// Code with nops does not see a request, so one that waits long is
  /// signalled.
  void noteRequest(Nanoseconds time, bool isRepeated) {
    if (!takesSignals.load(std::memory_order_relaxed))
      return;
    if (isRepeated)
      signalIfDue(time);
    else
      noteAsked(time, kSignalDelay);
  }

  bool wantsPings() const { return pinged; }
  void ping(Nanoseconds time);

private:
  /// How long a request may go unanswered before a signal is worth its cost of
  /// several microseconds. A region that ends sooner is never signalled.
  static constexpr Nanoseconds kSignalDelay = 40 * kMicrosecond;

  void noteAsked(Nanoseconds time, Nanoseconds delay);
  void signalIfDue(Nanoseconds time);
  void startBeats();
  void stopBeats();
  void setBlocked(bool blocked);

  // Generated code finds these two at fixed offsets.
  BeatFlag flag;
  SignalGate gate;
  static_assert(sizeof(flag) == TPAL_WORKER_IN_FOREIGN_CODE);
  static_assert(sizeof(flag) + SignalGate::getStateOffset() ==
                TPAL_WORKER_SIGNAL_GATE);

  Atomic<Nanoseconds> askedAt{0}, signalAt{0};
  std::atomic<bool> pinged{false};
  /// Whether the handler is installed for this thread's sake. Releases `thread`
  /// to the senders.
  std::atomic<bool> takesSignals{false};
  ThreadId thread{};

  /// At most one of these is set.
  std::unique_ptr<Ticker> ticker;
  PingThread *pingThread = nullptr;

  Nanoseconds period = 0;
  Nanoseconds lastTick = 0;
  /// Where the last signal left the thread.
  uintptr_t lastAddress = 0;
  bool isBeating = false;
  /// Whether the host keeps the signal blocked, and whether it is so now.
  bool hostBlocks = false, isBlocked = false;
};

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_PACEMAKER_H

//===- Recorder.h - Records what one worker does ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One log serves both the trace and the profile. The recorder has a stopwatch
// that runs only while the program's code does, so that no strand is charged
// for the scheduler or for the recording.
//
// On demand, a few workers cause few promotions, and their graph says nothing
// of a larger machine. So a profile *imagines* one. A region starts with a
// share of 1024 workers. A task whose share is more than one promotes as soon
// as it can, and gives the child half. The join returns that, unless the child
// was too short to earn a refund. Periodic beats split whatever is still long,
// and the first few that find a long strand bring it more workers, as those of
// its shorter siblings would have come.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_RECORDING_RECORDER_H
#define TPAL_RUNTIME_RECORDING_RECORDER_H

#include "host/Job.h"
#include "host/Settings.h"
#include "recording/EventLog.h"
#include "recording/Sources.h"
#include "recording/Stopwatch.h"
#include "scheduler/Credits.h"

#include <optional>
#include <utility>
#include <vector>

namespace tpal {

class Recorder {
public:
  Recorder(unsigned worker, const Settings &settings);

  const EventLog &getLog() const { return log; }

  /// The stopwatch. Every event but a fork stops it.
  void pause();
  void resume() {
    if (!stopwatch.isRunning())
      stopwatch.start();
  }

  /// Returns false for a point that is the fork's and not the program's: the
  /// one at which a task enters the loop that its parent was already in.
  bool countPoint() {
    if (std::exchange(isEnteringLoop, false))
      return false;
    ++unlogged.points;
    return true;
  }

  void openRegion(const tpal_site &site, bool imaginesWorkers);
  void openTask(const Job &task, bool isStolen);
  void openBeat();
  void openWait(const Job &task) { open(Event::Kind::Wait, &task); }

  /// Closes the newest slice; `closeTask`, if that is a task's.
  void close(Event::Kind kind = Event::Kind::End);
  void closeTask(Job &task);

  size_t getDepth() const { return slices.size(); }
  void abandonTo(size_t depth);

  void noteFork(Job &task);
  void notePromotion();
  void noteJoin(const Job &task);

  /// Whether imagined workers wait for the running task to promote.
  bool hasIdleWorkers() const { return share > 1 && !EventLog::isFull(); }

private:
  /// Four for each core of a large machine.
  static constexpr uint16_t kImaginedWorkers = 1024;
  /// As many again may come to a region's long strands, this many at a time.
  static constexpr uint16_t kReinforcement = 64;
  static constexpr Nanoseconds kLongStrand = 50 * kMicrosecond;

  struct Slice {
    bool isLogged;
    /// For a task, the state to return to.
    std::optional<uint16_t> outerShare = std::nullopt;
    Nanoseconds startedAt = 0;
  };

  void open(Event::Kind kind, const Job *task = nullptr);
  void append(Event::Kind kind, const tpal_site *site = nullptr,
              uint64_t task = 0);

  /// Only a trace needs the events that are no part of the cost graph.
  const bool isTracing;
  uint64_t lastTask;
  Stopwatch stopwatch;
  /// All the time that the stopwatch has run.
  Nanoseconds programTime = 0;
  /// Its value at the last fork, or start of a task or region.
  Nanoseconds strandStart = 0;
  Cost unlogged;
  uint16_t share = 0, reserve = 0;
  bool isEnteringLoop = false;
  std::vector<Slice> slices;
  SourceCache sources;
  EventLog log;
};

} // namespace tpal

#endif // TPAL_RUNTIME_RECORDING_RECORDER_H

//===- ProfileWriter.cpp - The events, as a cost graph --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The logs hold each task where and when it happened to run. The graph is in
// the order of a serial run: a task's strands go at the join that waits for it,
//
//   fork SITE   <what the parent did meanwhile>   child   <the task>   join
//
// which is the Heartbeat paper's (g1 || g2). Hand-written code may join an
// older task first; as in the scheduler, that finishes the newer ones too.
//
//===----------------------------------------------------------------------===//

#include "recording/Recording.h"

#include "host/Settings.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

using namespace tpal;

namespace {
/// What a task or an outermost region did, without the tasks that it ran.
struct Thread {
  struct Step {
    Cost before;
    /// A fork, a join, or the end.
    const Event *event;
  };

  bool hasEnded() const {
    return !steps.empty() && steps.back().event->kind == Event::Kind::End;
  }
  void addStep(const Event &event) {
    steps.push_back({std::exchange(sinceLastStep, {}), &event});
  }

  const Event *start = nullptr;
  std::vector<Step> steps;
  Cost sinceLastStep;
  bool hasFailed = false;
  /// While it is being written: the thread that has forked but not joined it.
  const Thread *parent = nullptr;
};

class ProfileWriter {
public:
  explicit ProfileWriter(const Recording &recording) {
    for (const EventLog::View &log : recording.logs)
      readLog(log);
  }

  void writeRegions(OutputFile &file);

private:
  void readLog(const EventLog::View &log);

  /// Returns false if part of the region failed, or was not recorded.
  bool formatRegion(Thread &region, std::string &text);

  std::deque<Thread> regions;
  std::unordered_map<uint64_t, Thread> tasks;
};
} // namespace

void ProfileWriter::readLog(const EventLog::View &log) {
  // The thread of each open slice. A beat, a wait and a region within another
  // are part of the thread around them.
  std::vector<Thread *> open;
  log.forEach([&](const Event &event) {
    using Kind = Event::Kind;
    Thread *thread = open.empty() ? nullptr : open.back();
    bool isTask = event.startsTask();
    if (thread)
      thread->sinceLastStep += event.cost;
    if (isTask || !thread) {
      open.push_back(isTask ? &tasks[event.task] : &regions.emplace_back());
      open.back()->start = &event;
    } else if (event.opens()) {
      open.push_back(thread);
    } else if (event.closes()) {
      open.pop_back();
      thread->hasFailed |= event.kind == Kind::Abandon;
      if (open.empty() || open.back() != thread)
        thread->addStep(event);
    } else if (event.kind != Kind::Promotion) {
      thread->addStep(event);
    }
  });
}

bool ProfileWriter::formatRegion(Thread &region, std::string &text) {
  // Tasks may nest more deeply than this stack would let a recursion.
  struct Frame {
    Thread *thread;
    size_t step = 0;
    std::vector<Thread *> unjoined = {};
  };
  std::vector<Frame> frames{{&region}};
  text += "region " + std::to_string(region.start->source) + "\n";
  while (!frames.empty()) {
    Frame &frame = frames.back();
    if (!frame.thread->hasEnded() || frame.thread->hasFailed)
      return false;
    Thread::Step &step = frame.thread->steps[frame.step];
    if (Cost cost = std::exchange(step.before, {}); cost.time || cost.points)
      text += "strand " + std::to_string(cost.time) + " " +
              std::to_string(cost.points) + "\n";

    const Event &event = *step.event;
    if (event.kind == Event::Kind::Fork) {
      text += "fork " + std::to_string(event.source) + "\n";
      frame.unjoined.push_back(&tasks[event.task]);
      frame.unjoined.back()->parent = frame.thread;
      ++frame.step;
    } else if (event.closes() ? !frame.unjoined.empty()
                              : tasks[event.task].parent == frame.thread) {
      text += "child\n";
      Thread *newest = frame.unjoined.back();
      newest->parent = nullptr;
      frame.unjoined.pop_back();
      frames.push_back({newest});
    } else if (event.closes()) {
      frames.pop_back();
      text += frames.empty() ? "end\n" : "join\n";
    } else {
      ++frame.step;
    }
  }
  return true;
}

void ProfileWriter::writeRegions(OutputFile &file) {
  // The regions of several callers are put in series, in order of their starts.
  std::vector<Thread *> ordered;
  ordered.reserve(regions.size());
  for (Thread &region : regions)
    ordered.push_back(&region);
  std::sort(ordered.begin(), ordered.end(), [](auto *lhs, auto *rhs) {
    return lhs->start->time < rhs->start->time;
  });

  size_t numOmitted = 0;
  Nanoseconds busyUntil = ordered.empty() ? 0 : ordered.front()->start->time;
  for (Thread *region : ordered) {
    if (Nanoseconds gap = region->start->time - busyUntil; gap > 0)
      file.write("serial " + std::to_string(gap) + "\n");
    bool isOver =
        !region->steps.empty() && region->steps.back().event->closes();
    busyUntil = std::max(busyUntil,
                         isOver ? region->steps.back().event->time : INT64_MAX);
    if (std::string text; formatRegion(*region, text))
      file.write(text);
    else
      ++numOmitted;
  }
  if (numOmitted != 0)
    file.write("note regions left out, since they failed or did not end: " +
               std::to_string(numOmitted) + "\n");
}

void tpal::writeProfile(const Recording &recording, OutputFile &file) {
  file.write("tpal-profile 1\nbeats " + Settings::get().describeSource() +
             "\n");
  for (const Source &source : recording.sources)
    file.write("site [" + quote(source.function) + "," + quote(source.file) +
               "," + std::to_string(source.line) + "," +
               std::to_string(source.column) + "]\n");
  ProfileWriter(recording).writeRegions(file);
  if (EventLog::isFull())
    file.write("note this is only the start of the run, which filled "
               "TPAL_RECORD_MB\n");
}

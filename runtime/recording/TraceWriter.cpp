//===- TraceWriter.cpp - The events, for a trace viewer -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each worker is a track of nested slices. A fork is an arrow from the slice
// that it happened in, usually a beat, to its task.
//
//===----------------------------------------------------------------------===//

#include "recording/Recording.h"

#include <algorithm>
#include <unistd.h>
#include <utility>

using namespace tpal;

namespace {
class TraceWriter {
public:
  TraceWriter(const Recording &recording, OutputFile &file);

  void run();

private:
  struct Slice {
    const Event *start;
    /// For a beat, that of the code which it interrupted.
    uint32_t source;
  };
  struct Label {
    /// The name of a slice, and the arguments that say where it comes from.
    std::string name, arguments;
  };

  void writeTrack(const EventLog::View &log);
  void writeSlice(const Slice &slice, Nanoseconds end, const char *outcome);
  void writeArrow(const Event &event, const char *phase);
  void writeInstant(const char *name, const Event &event, uint32_t source,
                    const std::string &arguments);
  void writeEvent(const std::string &fields);
  std::string formatTime(const Event &event) const;

  const Recording &recording;
  OutputFile &file;
  const std::string process = std::to_string(getpid());
  std::vector<Label> labels;
  Nanoseconds firstTime = INT64_MAX, lastTime = 0;
  unsigned worker = 0;
  bool isFirst = true;
};
} // namespace

/// Whatever the locale.
static std::string formatMicroseconds(Nanoseconds time) {
  std::string fraction = std::to_string(kMicrosecond + time % kMicrosecond);
  return std::to_string(time / kMicrosecond) + "." + fraction.substr(1);
}

static std::string formatTask(const Event &event) {
  return R"(,"task":)" + std::to_string(event.task);
}

TraceWriter::TraceWriter(const Recording &recording, OutputFile &file)
    : recording(recording), file(file) {
  for (const Source &source : recording.sources) {
    std::string place = source.file.empty()
                            ? "unknown"
                            : source.file + ":" + std::to_string(source.line) +
                                  ":" + std::to_string(source.column);
    std::string name =
        source.function + " " + place.substr(place.rfind('/') + 1);
    labels.push_back({quote(name), R"("function":)" + quote(source.function) +
                                       R"(,"location":)" + quote(place)});
  }
  for (const EventLog::View &log : recording.logs)
    log.forEach([&](const Event &event) {
      firstTime = std::min(firstTime, event.time);
      lastTime = std::max(lastTime, event.time);
    });
}

std::string TraceWriter::formatTime(const Event &event) const {
  return R"(,"ts":)" + formatMicroseconds(event.time - firstTime);
}

void TraceWriter::writeEvent(const std::string &fields) {
  file.write(std::exchange(isFirst, false) ? "\n{" : ",\n{");
  file.write(fields);
  // Viewers take thread 0 for the idle task.
  file.write(R"(,"pid":)" + process + R"(,"tid":)" +
             std::to_string(worker + 1) + "}");
}

void TraceWriter::writeSlice(const Slice &slice, Nanoseconds end,
                             const char *outcome) {
  const Event &start = *slice.start;
  const Label &label = labels[slice.source];
  std::string title, arguments = label.arguments;
  if (start.kind == Event::Kind::Region)
    title = R"("cat":"region","name":)" + label.name;
  else if (start.kind == Event::Kind::Beat)
    title = R"("cat":"beat","name":"beat")";
  else if (start.kind == Event::Kind::Wait)
    title = R"("cat":"wait","name":"wait")";
  else
    title = R"("cat":"task","name":)" + label.name;
  if (start.task != 0)
    arguments += formatTask(start);
  if (outcome)
    arguments += R"(,"outcome":)" + quote(outcome);
  writeEvent(R"("ph":"X",)" + title + formatTime(start) + R"(,"dur":)" +
             formatMicroseconds(end - start.time) + R"(,"args":{)" + arguments +
             "}");

  // These have the slice's own time, and bind to it only if they follow it.
  if (start.startsTask())
    writeArrow(start, "f");
  if (start.kind == Event::Kind::StolenTask)
    writeInstant("steal", start, start.source,
                 formatTask(start) + R"(,"victim":)" +
                     std::to_string(start.getForker()));
}

void TraceWriter::writeArrow(const Event &event, const char *phase) {
  writeEvent(R"("ph":)" + quote(phase) +
             R"(,"cat":"fork","name":"fork","bp":"e","id":)" +
             std::to_string(event.task) + formatTime(event));
}

void TraceWriter::writeInstant(const char *name, const Event &event,
                               uint32_t source, const std::string &arguments) {
  writeEvent(R"("ph":"i","s":"t","cat":)" + quote(name) + R"(,"name":)" +
             quote(name) + formatTime(event) + R"(,"args":{)" +
             labels[source].arguments + arguments + "}");
}

void TraceWriter::writeTrack(const EventLog::View &log) {
  writeEvent(R"("ph":"M","name":"thread_name","args":{"name":"worker )" +
             std::to_string(worker) + R"("})");
  std::vector<Slice> open;
  const Event *previous = nullptr;
  log.forEach([&](const Event &event) {
    using Kind = Event::Kind;
    if (event.opens())
      open.push_back({&event, event.kind == Kind::Beat ? open.back().source
                                                       : event.source});
    if (event.closes()) {
      writeSlice(open.back(), event.time,
                 event.kind == Kind::Abandon ? "failed" : nullptr);
      open.pop_back();
    } else if (event.kind == Kind::Fork) {
      writeArrow(event, "s");
    } else if (event.kind == Kind::Promotion) {
      // A hand-written handler need not fork.
      bool hasForked = previous->kind == Kind::Fork;
      writeInstant("promotion", event,
                   hasForked ? previous->source : open.back().source,
                   hasForked ? formatTask(*previous) : "");
    }
    previous = &event;
  });
  for (; !open.empty(); open.pop_back())
    writeSlice(open.back(), lastTime, "unfinished");
}

void TraceWriter::run() {
  file.write(R"({"displayTimeUnit":"ns","otherData":{"truncated":)");
  file.write(EventLog::isFull() ? "true" : "false");
  file.write(R"(},"traceEvents":[)");
  for (worker = 0; worker < recording.logs.size(); ++worker)
    writeTrack(recording.logs[worker]);
  file.write("\n]}\n");
}

void tpal::writeTrace(const Recording &recording, OutputFile &file) {
  TraceWriter(recording, file).run();
}

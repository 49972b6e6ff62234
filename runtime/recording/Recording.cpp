//===- Recording.cpp - Saving the trace and the profile -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "recording/Recording.h"

#include "host/ThreadPool.h"
#include "host/ThreadState.h"

#include <cstring>
#include <unistd.h>
#include <utility>

using namespace tpal;

/// These need the process's lock.
static size_t numSavedEvents = 0;
static bool isForkedChild = false;

void tpal::restartRecording(bool isForked) {
  EventLog::forgetAll();
  numSavedEvents = 0;
  isForkedChild = isForked;
}

/// Puts the process's id in place of `%p`. A forked child must not overwrite
/// its parent's file, so without one it puts the id before the extension.
static std::string chooseFileName(std::string path) {
  std::string id = std::to_string(getpid());
  size_t name = path.rfind('/') + 1;
  if (size_t wildcard = path.find("%p", name); wildcard != std::string::npos)
    return path.replace(wildcard, 2, id);
  if (!isForkedChild || OutputFile::isWrittenInPlace(path))
    return path;
  size_t dot = path.rfind('.');
  return path.insert(dot > name && dot < path.size() ? dot : path.size(),
                     "." + id);
}

static Recording takeSnapshot() {
  Recording recording;
  for (Desk *desk : ThreadPool::getAllDesks())
    recording.logs.push_back(
        ThreadState::from(*desk).getRecorder()->getLog().getView());
  // Last, so that it has the source of every event.
  recording.sources = getSources();
  return recording;
}

void tpal::saveRecording(bool isExiting) {
  ProcessLock lock;
  Settings settings = Settings::get();
  if (!settings.isRecording())
    return;
  Recording recording = takeSnapshot();
  size_t numEvents = 0;
  for (const EventLog::View &log : recording.logs)
    numEvents += log.size;
  if (numEvents == 0 && isExiting && !isForkedChild)
    std::fputs("tpal: warning: no parallel region ran, so there is no trace "
               "or profile\n",
               stderr);
  if (std::exchange(numSavedEvents, numEvents) == numEvents)
    return;

  // Where a file is the standard output, the program's own comes first.
  std::fflush(stdout);
  auto save = [&](const char *path, auto write) {
    if (!path)
      return;
    std::string name = chooseFileName(path);
    OutputFile file(name);
    write(recording, file);
    if (int error = file.commit())
      std::fprintf(stderr, "tpal: error: cannot write '%s': %s\n", name.c_str(),
                   std::strerror(error));
  };
  save(settings.tracePath, writeTrace);
  save(settings.profilePath, writeProfile);
}

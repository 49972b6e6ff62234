//===- Recording.h - Saving the trace and the profile -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_RECORDING_RECORDING_H
#define TPAL_RUNTIME_RECORDING_RECORDING_H

#include "recording/EventLog.h"
#include "recording/OutputFile.h"
#include "recording/Sources.h"

#include <vector>

namespace tpal {

/// What the workers of this process have recorded.
struct Recording {
  /// By the worker's index.
  std::vector<EventLog::View> logs;
  std::vector<Source> sources;
};

/// Writes Chrome's trace event format, which Perfetto reads too.
void writeTrace(const Recording &recording, OutputFile &file);

/// Writes the cost graph, as docs/profiling.md describes it.
void writeProfile(const Recording &recording, OutputFile &file);

/// Writes the files that the settings ask for, unless they are up to date.
/// Problems are reported on stderr.
void saveRecording(bool isExiting);

/// For a new pool, such as a forked child's, which has a recording of its own.
void restartRecording(bool isForked);

} // namespace tpal

#endif // TPAL_RUNTIME_RECORDING_RECORDING_H

//===- Protocol.h - Measures what beats and promotions cost -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The protocol is that of Acar et al., "Heartbeat Scheduling", section 5.1. One
// worker runs a parallel program without promotions in time T, and with C of
// them in time T'. Then each costs (T' - T) / C.
//
// Under `demand` one worker never beats. Its period rations the promotions that
// turn out to be of no use, so it is measured on those: two workers, and a run
// of regions that are too short to share.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_TUNE_PROTOCOL_H
#define TPAL_TOOLS_TUNE_PROTOCOL_H

#include <cstdint>
#include <string>

namespace mlir::tpal {

/// Runs `regions` parallel loops of `width` iterations, each of which is a
/// serial loop of `length` steps.
using Workload = int64_t (*)(int64_t regions, int64_t width, int64_t length);

/// What one source adds to a run. Each figure is a median over the rounds.
struct Overhead {
  /// As a fraction of the time without it.
  double fraction;
  double microsecondsPerBeat, microsecondsPerPromotion;
  double beatsPerSecond;
};

class Protocol {
public:
  Protocol(Workload workload, unsigned rounds)
      : workload(workload), rounds(rounds) {}

  /// Returns the microseconds of a promotion and its join alone, which counted
  /// beats can separate from any source's cost.
  double measurePromotion();

  /// Returns the microseconds of a beat that finds nothing to promote.
  double measureBeat(const std::string &source, double periodUs);

  /// Measures beats that do promote.
  Overhead measureOverhead(const std::string &source, double periodUs);

private:
  struct Setup;
  struct Shape;
  struct Sample;

  Sample run(const Setup &setup, const Shape &shape);
  Overhead compare(const Setup &without, const Setup &with, const Shape &shape);

  Workload workload;
  unsigned rounds;
};

} // namespace mlir::tpal

#endif // TPAL_TOOLS_TUNE_PROTOCOL_H

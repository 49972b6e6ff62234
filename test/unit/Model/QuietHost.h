//===- QuietHost.h - A host that does nothing -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TEST_UNIT_MODEL_QUIETHOST_H
#define TPAL_TEST_UNIT_MODEL_QUIETHOST_H

#include "scheduler/Host.h"

namespace tpal::model {

class QuietHost : public Host {
public:
  virtual ~QuietHost() = default;

  void prepareForTask() override {}
  void runStolen(Task &, tpal_mark *) override {}
  void runReclaimed(Task &, tpal_mark *) override {}
  void notePromotion() override {}
  void beginWait(const Task &) override {}
  void continueWait(const Task &) override {}
  void endWait() override {}
  bool hasRoomForAnyTask() const override { return false; }
  void noteRequest(Nanoseconds, bool) override {}
};

} // namespace tpal::model

#endif // TPAL_TEST_UNIT_MODEL_QUIETHOST_H

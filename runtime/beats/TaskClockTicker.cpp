//===- TaskClockTicker.cpp - Beats from the kernel's task clock -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// PAPI reaches this same event through libpfm4, which refuses every event on a
// CPU that it does not know.
//
//===----------------------------------------------------------------------===//

#include "beats/Signal.h"
#include "beats/Ticker.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace tpal;

namespace {
class TaskClockTicker final : public Ticker {
public:
  explicit TaskClockTicker(int event) : event(event) {}
  ~TaskClockTicker() override { close(event); }

  std::optional<int> getDescriptor() const override { return event; }

private:
  void arm() override { ioctl(event, PERF_EVENT_IOC_ENABLE, 0); }
  void disarm() override { ioctl(event, PERF_EVENT_IOC_DISABLE, 0); }

  const int event;
};
} // namespace

/// Returns a ticker that is stopped, and has no signal yet.
static std::unique_ptr<Ticker> openEvent(Nanoseconds period,
                                         std::string &error) {
  perf_event_attr attributes = {};
  attributes.size = sizeof(attributes);
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period;
  attributes.wakeup_events = 1;
  attributes.disabled = attributes.exclude_kernel = attributes.exclude_hv = 1;
  int event = syscall(SYS_perf_event_open, &attributes, /*pid=*/0, /*cpu=*/-1,
                      /*group_fd=*/-1, PERF_FLAG_FD_CLOEXEC);
  if (event >= 0)
    return std::make_unique<TaskClockTicker>(event);
  error = std::string("perf_event_open: ") + std::strerror(errno);
  return nullptr;
}

std::unique_ptr<Ticker> tpal::createTaskClockTicker(Nanoseconds period,
                                                    std::string &error) {
  std::unique_ptr<Ticker> ticker = openEvent(period, error);
  if (!ticker)
    return nullptr;
  int event = ticker->getDescriptor().value_or(-1);
  f_owner_ex owner{F_OWNER_TID, gettid()};
  if (fcntl(event, F_SETOWN_EX, &owner) == 0 &&
      fcntl(event, F_SETSIG, getInstalledSignal()) == 0 &&
      fcntl(event, F_SETFL, O_ASYNC) == 0)
    return ticker;
  error = std::string("fcntl: ") + std::strerror(errno);
  return nullptr;
}

std::string tpal::checkTaskClock() {
  std::string error;
  openEvent(kSecond, error);
  return error;
}

//===- Ledger.h - Where the time went ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_SIMULATOR_LEDGER_H
#define TPAL_RUNTIME_PLATFORM_SIMULATOR_LEDGER_H

#include "platform/simulator/Costs.h"
#include "tpal/abi.h"

#include <array>
#include <unordered_map>
#include <vector>

namespace tpal::simulator {

enum class Activity : uint8_t { Running, Looking, Waiting, Asleep };

/// The account of one simulation.
class Ledger {
public:
  /// A core's part.
  struct Page {
    struct Entry {
      Activity activity;
      /// Above zero, the program does work that one core would not.
      int extraDepth = 0;
    };
    /// Tasks and waits nest.
    std::vector<Entry> entries;
    /// The reading of the regions' clock up to which it is entered.
    Picoseconds enteredUntil = 0;
  };

  void addWork(const Page &page, Picoseconds time) {
    (page.entries.back().extraDepth > 0 ? extraWork : work) += time;
  }

  /// Enters the time since the last change under the innermost activity.
  void begin(Page &page, Activity activity, Picoseconds time);
  void end(Page &page, Picoseconds time);

  /// A task that is forked by extra work is extra too.
  void noteFork(const Page &page, const void *task) {
    isExtra[task] = page.entries.back().extraDepth > 0;
  }
  void beginTask(Page &page, const void *task, Picoseconds time) {
    begin(page, Activity::Running, time);
    page.entries.back().extraDepth = isExtra[task];
  }

  void openRegion(const tpal_site &site, Picoseconds time);
  void closeRegion(Page &page, Picoseconds time);

  /// Describes a run that took `time` in all.
  std::string describe(unsigned cores, Picoseconds time, bool asJson) const;

private:
  struct Row {
    std::string source;
    uint64_t runs = 0;
    Picoseconds time = 0, work = 0;
  };

  void enter(Page &page, Picoseconds time);

  /// The time that the program's own code has taken.
  Picoseconds work = 0, extraWork = 0;
  std::unordered_map<const void *, bool> isExtra;
  /// Within outermost regions, summed over the cores.
  std::array<Picoseconds, 4> spent{};

  std::vector<Row> rows;
  std::unordered_map<const tpal_site *, size_t> rowOfSite;
  Row regions{"all parallel regions"};
  /// The region that is running, and the time and the work when it last
  /// changed.
  Row *open = nullptr;
  Picoseconds changedAt = 0, workBefore = 0;
};

} // namespace tpal::simulator

#endif // TPAL_RUNTIME_PLATFORM_SIMULATOR_LEDGER_H

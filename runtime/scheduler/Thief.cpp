//===- Thief.cpp - Looking for work ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Thief.h"

using namespace tpal;

static constexpr unsigned kAttemptsPerYield = 16;

/// Attempts for which a thief stays with a victim that it has asked.
static constexpr unsigned kAttemptsPerAnswer = 4;

namespace {
/// What a thread with nothing on its stack looks for.
struct FreeSearch {
  /// Attempts between two looks at the clock.
  static constexpr unsigned kAttemptsPerLook = 8;

  bool isOver() const { return desk.isDismissed(); }
  bool wants(const Task *) const { return !isOver(); }
  bool wantsWorkOf(const Desk &) const { return true; }
  void prepare() const {}
  Task *takeMail() const { return keep(desk.takeMail()); }
  Task *stealDealt(Desk &victim) const { return keep(victim.stealDealt()); }

  /// A thread that was dismissed before the deal may have too small a stack.
  Task *keep(Task *claimed) const {
    if (!claimed || !isOver())
      return claimed;
    claimed->giveBack();
    return nullptr;
  }

  Desk &desk;
};

/// What a join looks for. It could have run its task's descendants on this
/// stack serially too. Other tasks of its region need room, and may delay it.
/// Those of other regions might wait for a lock that a frame beneath holds.
struct JoinSearch {
  /// So often that no clock need be read once the wait is over.
  static constexpr unsigned kAttemptsPerLook = 2;

  bool isOver() const { return awaited.getState() != Task::State::Shared; }
  bool wants(const Task *task) const {
    return region ? task->region.load(std::memory_order_relaxed) == region
                  : task->descendsFrom(awaited);
  }
  bool wantsWorkOf(const Desk &victim) const {
    return region ? victim.getRegion() == region : victim.isWorkingFor(awaited);
  }
  void prepare() const {
    if (awaited.wasDealt)
      desk.prefetchDealt();
  }
  Task *takeMail() const { return nullptr; }
  Task *stealDealt(Desk &) const { return nullptr; }

  Desk &desk;
  const Task &awaited;
  /// Null if only descendants will do.
  const void *region;
};
} // namespace

template <typename Search>
Task *Thief::look(Search search, Nanoseconds patience) {
  Desk *victim = nullptr;
  unsigned stay = 0;
  for (unsigned attempt = 1; !search.isOver(); ++attempt) {
    if (Task *task = search.takeMail())
      return task;

    if (time >= stealsFrom) {
      if (stay == 0)
        victim = &pool.pickOtherThan(index, random);
      else
        --stay;
      auto wants = [&](const Task *task) { return search.wants(task); };
      if (Task *task = victim->queued.steal(wants))
        return task;
      if (stay == 0 && !victim->flag.isQuiet(time)) {
        if (Task *task = search.stealDealt(*victim))
          return task;
        BeatFlag::Request request = victim->flag.request([&] {
          return victim->queued.looksEmpty() && search.wantsWorkOf(*victim);
        });
        if (request != BeatFlag::Request::NotMade)
          victim->host.noteRequest(time,
                                   request == BeatFlag::Request::Unanswered);
        if (request == BeatFlag::Request::Made)
          stay = kAttemptsPerAnswer;
      }
    }

    relax();
    if (attempt % Search::kAttemptsPerLook != 0)
      continue;
    time = now();
    search.prepare();
    // However late it is, it looks at about every worker once.
    if (time - idleSince >= patience && attempt >= pool.getDesks().size())
      break;
    if (attempt % kAttemptsPerYield == 0 &&
        (time - idleSince >= kYieldAfter || pool.watch.isCrowded()))
      yield();
  }
  return nullptr;
}

Task *Thief::findAny(Nanoseconds patience) {
  return look(FreeSearch{desk}, patience);
}

Task *Thief::findHelpful(const Task &awaited, bool takesOthers,
                         Nanoseconds patience) {
  return look(
      JoinSearch{desk, awaited, takesOthers ? desk.getRegion() : nullptr},
      patience);
}

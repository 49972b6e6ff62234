//===- Races.cpp - The state of --check -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Races.h"

#include "host/Failure.h"

#include <algorithm>
#include <functional>
#include <utility>

using namespace tpal;

void RaceDetector::enter(const char *place) {
  scopes.push_back({place, clock + 1, clock + 1});
}

void RaceDetector::addDimension(int64_t lower, int64_t step, uint64_t trips) {
  scopes.back().dimensions.push_back({lower, step, trips});
}

void RaceDetector::next() {
  Scope &scope = scopes.back();
  uint64_t period = ++clock - scope.partStart;
  if (!scope.runs.empty() && scope.runs.back().period == 0)
    scope.runs.back().period = period;
  else if (scope.runs.empty() || scope.runs.back().period != period)
    scope.runs.push_back({scope.numParts, clock, 0});
  scope.partStart = clock;
  ++scope.numParts;
}

void RaceDetector::leave() { scopes.pop_back(); }

std::string RaceDetector::Scope::describePart(uint64_t time) const {
  auto after =
      std::partition_point(runs.begin(), runs.end(),
                           [&](const Run &run) { return run.start <= time; });
  const Run &run = after[-1];
  uint64_t last = (after == runs.end() ? numParts : after->part) - 1;
  uint64_t part = std::min(
      run.part + (run.period ? (time - run.start) / run.period : 0), last);
  if (dimensions.empty())
    return "branch " + std::to_string(part);
  std::string text;
  for (auto each = dimensions.rbegin(); each != dimensions.rend(); ++each) {
    auto value =
        static_cast<int64_t>(each->lower + part % each->trips * each->step);
    text.insert(0, std::to_string(value) + (text.empty() ? "" : ", "));
    part /= each->trips;
  }
  return "iteration " + (dimensions.size() == 1 ? text : "(" + text + ")");
}

[[gnu::always_inline]] inline const RaceDetector::Scope *
RaceDetector::findParallel(Stamp stamp) const {
  uint64_t time = stamp >> kPlaceBits;
  if (time < scopes.front().start || time >= scopes.back().partStart)
    return nullptr;
  if (time >= scopes.back().start)
    return &scopes.back();
  const Scope &scope = std::partition_point(
      scopes.begin(), scopes.end(),
      [&](const Scope &each) { return each.start <= time; })[-1];
  return time < scope.partStart ? &scope : nullptr;
}

[[gnu::noinline]] void RaceDetector::Page::refine(unsigned bits) {
  for (std::vector<Stamp> &coarse : stamps) {
    std::vector<Stamp> fine(coarse.size() << (pieceBits - bits));
    for (size_t piece = 0; piece < fine.size(); ++piece)
      fine[piece] = coarse[piece >> (pieceBits - bits)];
    coarse = std::move(fine);
  }
  pieceBits = bits;
}

[[gnu::always_inline]] inline RaceDetector::Page &
RaceDetector::getPage(uint64_t number) {
  auto &[recent, page] = recentPages[number % recentPages.size()];
  if (recent != number || !page) {
    recent = number;
    page = &pages[number];
  }
  return *page;
}

[[gnu::always_inline]] inline uint64_t
RaceDetector::getPlaceNumber(const char *place) {
  auto &[recent, number] = recentPlaces[reinterpret_cast<uintptr_t>(place) / 8 %
                                        recentPlaces.size()];
  if (recent != place) {
    auto [entry, isNew] = placeNumbers.try_emplace(place, places.size());
    if (isNew)
      places.push_back(place);
    recent = place;
    number = entry->second % (1 << kPlaceBits);
  }
  return number;
}

template <typename Visitor>
[[gnu::always_inline]] inline bool
RaceDetector::forEachPage(uint64_t address, uint64_t bytes, Visitor visit) {
  while (bytes != 0) {
    uint64_t first = address % kPageBytes,
             length = std::min(bytes, kPageBytes - first);
    Page &page = getPage(address >> kPageBits);
    if (unsigned bits = __builtin_ctzll(first | length); bits < page.pieceBits)
      page.refine(bits);
    if (!visit(page, first >> page.pieceBits,
               (first + length) >> page.pieceBits))
      return false;
    address += length;
    bytes -= length;
  }
  return true;
}

[[gnu::noinline]] void RaceDetector::describeRace(Stamp earlier,
                                                  unsigned earlierKind,
                                                  tpal_access kind,
                                                  const char *place) {
  constexpr const char *kNames[kNumKinds] = {"read", "write", "update"};
  const Scope &scope = *findParallel(earlier);
  std::string own = scope.describePart(clock);
  std::string other = scope.describePart(earlier >> kPlaceBits);
  report = std::string(place) + "error: race: this " + kNames[kind] + " in " +
           own + " may run at the same time as a" +
           (earlierKind == TPAL_ACCESS_ATOMIC ? "n " : " ") +
           kNames[earlierKind] + " of the same memory in " + other + "\n" +
           places[earlier % (1 << kPlaceBits)] + "note: the " +
           kNames[earlierKind] + " in " + other + " is here\n" + scope.place +
           "note: both belong to this " +
           (scope.dimensions.empty() ? "'tpal.par'" : "loop");
}

inline bool RaceDetector::isRepeated(uint64_t address, uint64_t bytes,
                                     tpal_access kind) {
  Span span{address, bytes, clock + numForgotten};
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  Span &recent = recentSpans[kind][(address * kGoldenRatio >> 32) %
                                   recentSpans[kind].size()];
  return std::exchange(recent, span) == span;
}

[[gnu::always_inline]] inline bool RaceDetector::access(uint64_t address,
                                                        uint64_t bytes,
                                                        tpal_access kind,
                                                        const char *place) {
  if (bytes >= kLongBytes && isRepeated(address, bytes, kind))
    return true;
  Stamp own = clock << kPlaceBits | getPlaceNumber(place);
  auto visit = [&](Page &page, uint64_t first, uint64_t end) {
    // Neighbours mostly have the same stamp.
    Stamp ordered = 0;
    auto isParallel = [&](Stamp stamp) {
      if (stamp != ordered && findParallel(stamp))
        return true;
      ordered = stamp;
      return false;
    };
    for (unsigned other = 0; other < kNumKinds; ++other) {
      const std::vector<Stamp> &stamps = page.stamps[other];
      if (stamps.empty() || (other == kind && kind != TPAL_ACCESS_WRITE))
        continue;
      // A scatter has more streams than the processor can follow.
      __builtin_prefetch(&stamps[std::min(end + 8, stamps.size() - 1)]);
      for (uint64_t piece = first; piece < end; ++piece) {
        if (!isParallel(stamps[piece]))
          continue;
        describeRace(stamps[piece], other, kind, place);
        return false;
      }
    }
    std::vector<Stamp> &stamps = page.stamps[kind];
    if (stamps.empty())
      stamps.resize(kPageBytes >> page.pieceBits);
    if (kind == TPAL_ACCESS_WRITE)
      std::fill(stamps.data() + first, stamps.data() + end, own);
    else
      std::replace_if(stamps.data() + first, stamps.data() + end,
                      std::not_fn(isParallel), own);
    return true;
  };
  return forEachPage(address, bytes, visit);
}

void RaceDetector::forget(uint64_t address, uint64_t bytes) {
  ++numForgotten;
  forEachPage(address, bytes, [](Page &page, uint64_t first, uint64_t end) {
    for (std::vector<Stamp> &stamps : page.stamps)
      if (!stamps.empty())
        std::fill(stamps.data() + first, stamps.data() + end, 0);
    return true;
  });
}

/// A failure leaves its scopes running, so the state must end with the call.
static RaceDetector &getDetector() {
  Call *call = getCurrentCall();
  if (!call)
    tpal_fail(
        "error: checked code was called through a pointer, outside any call");
  if (!call->races)
    call->races = std::make_unique<RaceDetector>();
  return *call->races;
}

bool tpal_race_is_watching() { return getDetector().isWatching(); }

void tpal_race_enter(const char *place) { getDetector().enter(place); }

void tpal_race_dimension(int64_t lower, int64_t step, uint64_t trips) {
  getDetector().addDimension(lower, step, trips);
}

void tpal_race_next() { getDetector().next(); }

void tpal_race_leave() { getDetector().leave(); }

void tpal_race_access(uint64_t address, uint64_t bytes, tpal_access kind,
                      const char *place) {
  RaceDetector &detector = getDetector();
  if (!detector.access(address, bytes, kind, place))
    tpal_fail(detector.getReport());
}

void tpal_race_forget(uint64_t address, uint64_t bytes) {
  getDetector().forget(address, bytes);
}

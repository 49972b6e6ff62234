//===- Races.h - The state of --check ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_RACES_H
#define TPAL_RUNTIME_HOST_RACES_H

#include "tpal/abi.h"

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

namespace tpal {

/// Finds the races of a serial run.
///
/// A clock ticks at the start of each iteration or branch. An earlier access
/// could run beside the present one just if its time falls in an earlier part
/// of an op that is still running. Each piece of memory remembers one access of
/// each kind: the latest, unless the one before could run beside that, since it
/// then could beside all that the latest can.
class RaceDetector {
public:
  bool isWatching() const { return !scopes.empty(); }

  void enter(const char *place);
  void addDimension(int64_t lower, int64_t step, uint64_t trips);
  void next();
  void leave();

  /// Returns false if it races, which `getReport` then describes.
  bool access(uint64_t address, uint64_t bytes, tpal_access kind,
              const char *place);
  void forget(uint64_t address, uint64_t bytes);

  const char *getReport() const { return report.c_str(); }

private:
  struct Dimension {
    int64_t lower, step;
    uint64_t trips;
  };
  /// Successive parts, from `part` on, that start `period` ticks apart.
  struct Run {
    uint64_t part, start, period;
  };
  /// A running loop or par.
  struct Scope {
    std::string describePart(uint64_t time) const;

    const char *place;
    /// When its first part began, and when the running one did.
    uint64_t start, partStart;
    uint64_t numParts = 0;
    std::vector<Dimension> dimensions = {};
    std::vector<Run> runs = {};
  };

  /// The time of an access, above the number of its place. Zero for none.
  using Stamp = uint64_t;
  static constexpr unsigned kPlaceBits = 20, kPageBits = 12;
  static constexpr uint64_t kPageBytes = uint64_t{1} << kPageBits;
  static constexpr unsigned kNumKinds = 3;

  /// Its pieces are as large as all accesses so far allow.
  struct Page {
    void refine(unsigned bits);

    unsigned pieceBits = kPageBits;
    /// By kind. Empty until there is one of that kind.
    std::array<std::vector<Stamp>, kNumKinds> stamps;
  };

  /// Calls `visit` with each page, and the first and the end piece in it.
  template <typename Visitor>
  bool forEachPage(uint64_t address, uint64_t bytes, Visitor visit);
  /// Whether this very access was noted in the running part already.
  bool isRepeated(uint64_t address, uint64_t bytes, tpal_access kind);
  Page &getPage(uint64_t number);
  uint64_t getPlaceNumber(const char *place);
  /// Returns the scope of which `stamp` is in an earlier part, or null.
  const Scope *findParallel(Stamp stamp) const;
  void describeRace(Stamp earlier, unsigned earlierKind, tpal_access kind,
                    const char *place);

  uint64_t clock = 0, numForgotten = 0;
  std::vector<Scope> scopes;
  std::unordered_map<uint64_t, Page> pages;
  std::vector<const char *> places;
  std::unordered_map<const char *, uint64_t> placeNumbers;
  /// Direct-mapped caches of those two maps.
  std::array<std::pair<uint64_t, Page *>, 1 << 15> recentPages{};
  std::array<std::pair<const char *, uint64_t>, 1024> recentPlaces{};
  /// The address, the size and the time of accesses of at least `kLongBytes`.
  using Span = std::array<uint64_t, 3>;
  static constexpr uint64_t kLongBytes = 32;
  std::array<std::array<Span, 1024>, kNumKinds> recentSpans{};
  std::string report;
};

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_RACES_H

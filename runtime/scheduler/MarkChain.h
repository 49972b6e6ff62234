//===- MarkChain.h - Finding the oldest latent work -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Generated code links each mark only to the older one, and never says when a
// frame returns. A beat walks from the newest mark until it meets one that an
// earlier beat has visited, and gives those that it passed a `newer` link and a
// depth. The mark that it met is alive, hence so is everything older; anything
// remembered at a greater depth may be gone, and is dropped.
//
// A mark is visited once, and never regains work, so the cursor
// passes each mark once: finding the oldest is amortised O(1).
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_MARKCHAIN_H
#define TPAL_RUNTIME_SCHEDULER_MARKCHAIN_H

#include "tpal/abi.h"

namespace tpal {

class MarkChain {
public:
  MarkChain() = default;
  MarkChain(const MarkChain &) = delete;

  /// The mark that generated code starts from. It has no work.
  tpal_mark *getRoot() { return &root; }

  /// Brings the links up to date for a beat taken at `newest`.
  void link(tpal_mark *newest) {
    tpal_mark *known = newest;
    for (tpal_mark *newer = nullptr;; known = getOlder(known)) {
      known->newer = newer;
      if (known->older & kVisited)
        break;
      newer = known;
    }
    for (tpal_mark *mark = known; mark->newer; mark = mark->newer) {
      mark->newer->older |= kVisited;
      mark->newer->record = nullptr;
      mark->newer->depth = mark->depth + 1;
    }
    if (spentDepth > known->depth) {
      spent = known;
      spentDepth = known->depth;
    }
  }

  /// Returns the oldest linked mark that may have latent work, or null.
  tpal_mark *getOldest() const { return spent->newer; }

  /// Gives up on the mark that `getOldest` returned, for good.
  void skipOldest() {
    spent = spent->newer;
    ++spentDepth;
  }

private:
  static constexpr uintptr_t kVisited = TPAL_MARK_VISITED;

  static tpal_mark *getOlder(tpal_mark *mark) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<tpal_mark *>(mark->older & ~kVisited);
  }

  tpal_mark root{kVisited, nullptr, nullptr, nullptr, 0};
  /// The cursor: this mark and all older ones have nothing to promote.
  tpal_mark *spent = &root;
  uint64_t spentDepth = 0;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_MARKCHAIN_H

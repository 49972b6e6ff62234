//===- Footprint.h - What a parallel op reads and writes --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_FOOTPRINT_H
#define TPAL_ANALYSIS_FOOTPRINT_H

#include "TPAL/Analysis/Indices.h"

namespace mlir::tpal {

/// One op, reached by one chain of calls, touching memory that the parts of the
/// scope share.
struct Access {
  enum Kind { Read, Write, Atomic, Update, Scan };

  bool isOrdered() const { return kind == Update || kind == Scan; }

  /// Returns the op in the scope's own function: `op`, or a call.
  Operation *getSite() const;

  Kind kind;
  Operation *op;
  const CallContext *context;
  /// The region of the scope that it is in.
  unsigned part;
  /// The array: a memref from outside the scope, or a `memref.get_global`. It
  /// is null if the op may touch anything.
  Value root = nullptr;
  /// The view of `root` by which the scope's own code reaches it, or null.
  Value capture = nullptr;
  /// The element of `root`, and what is known when the op runs.
  SmallVector<Polynomial> indices = {};
  Facts facts = {};
  /// Whether it always touches just the element that its own indices name.
  bool isExact = false;
  /// With a null root: whether it stays in what containers hold.
  bool isHeld = false;
  /// Whether it is in a part of the container whose header is `root`.
  bool isInPart = false;
};

/// The accesses of an op's regions, and of all that they call. Those to buffers
/// that the regions allocate are left out.
///
/// A callee is analysed anew for each call, in terms of the caller's values. In
/// a recursion, or past a budget, it is only known to stay within the memrefs
/// that it is given.
class Footprint {
public:
  Footprint(Operation *scope, SymbolTableCollection &symbolTables);

  Operation *getScope() const { return scope; }
  /// In the order of the program's text.
  ArrayRef<Access> getAccesses() const { return accesses; }
  /// The ops that may write one of the buffers that are left out.
  ArrayRef<Operation *> getPrivateWrites() const { return privateWrites; }

  Symbols symbols;
  IndexAnalysis indices;

private:
  class Walker;

  Operation *scope;
  std::deque<CallContext> contexts;
  std::vector<Access> accesses;
  std::vector<Operation *> privateWrites;
};

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_FOOTPRINT_H

//===- Places.h - Where a memref lies in its array --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_ANALYSIS_PLACES_H
#define TPAL_LIB_ANALYSIS_PLACES_H

#include "TPAL/Analysis/Indices.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tpal {

/// Where a memref lies in an array that all parts of the scope can reach.
struct Place {
  /// A dimension of the memref.
  struct Axis {
    unsigned rootDim;
    Polynomial stride;
    /// Unless it is all of that dimension of the array.
    std::optional<Polynomial> size;
  };

  /// As in `Access`. With a null root, nothing else is known.
  Value root = nullptr, capture = nullptr;
  SmallVector<Polynomial> origin = {};
  SmallVector<Axis> axes = {};
  /// If so there are no axes, and each element is at some value of the origin.
  bool isBlurred = false;
  Facts facts = {};
  /// Whether it is rather in a buffer that the running part has allocated.
  bool isPrivate = false;
  /// As in `Access`.
  bool isHeld = false, isInPart = false;
};

class PlaceAnalysis {
public:
  PlaceAnalysis(Symbols &symbols, IndexAnalysis &indices,
                SymbolTableCollection &symbolTables)
      : symbols(symbols), indices(indices), symbolTables(symbolTables) {}

  using Places = SmallVector<const Place *, 1>;

  /// Returns the places that `memref` may have.
  Places get(Value memref, const CallContext *context);

  /// Returns the place of the element at `position`, as its origin.
  Place locate(const Place &place, ArrayRef<Polynomial> position);

  /// Returns the place of any one element.
  const Place *blur(const Place *place);

  /// Returns a new symbol that is below `size`, if that is given.
  Polynomial createElement(const std::optional<Polynomial> &size);

private:
  Places resolve(Value memref, const CallContext *context);
  /// For a memref that control flow or a call has passed on.
  Places resolveSources(Value memref, const CallContext *context);
  const Place *getRoot(Value array);
  const Place *getGlobal(memref::GetGlobalOp op);
  const Place *keep(Place place) { return &all.emplace_back(std::move(place)); }

  Symbols &symbols;
  IndexAnalysis &indices;
  SymbolTableCollection &symbolTables;
  const Place unknown = {};
  const Place own = {nullptr, nullptr, {}, {}, false, {}, /*isPrivate=*/true};
  const Place held = {nullptr, nullptr, {},    {},
                      false,   {},      false, /*isHeld=*/true};
  std::deque<Place> all;
  DenseMap<std::pair<Value, const CallContext *>, Places> places;
  DenseMap<const Place *, const Place *> blurred;
  DenseMap<Attribute, const Place *> globals;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_ANALYSIS_PLACES_H

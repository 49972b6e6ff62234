//===- Places.cpp - Where a memref lies in its array ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Places.h"

#include "TPAL/Analysis/BufferFlow.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::tpal;

using Places = PlaceAnalysis::Places;

/// Returns the memref that has the same elements at the same indices, or null.
static Value getIdenticalSource(Value memref) {
  Operation *op = memref.getDefiningOp();
  if (isa_and_present<memref::DistinctObjectsOp>(op))
    return op->getOperand(cast<OpResult>(memref).getResultNumber());
  return isa_and_present<memref::AssumeAlignmentOp, memref::CastOp, ViewOp>(op)
             ? op->getOperand(0)
             : nullptr;
}

/// Whether `op` makes a view that has only elements of its first operand, and
/// that follows it to wherever it lies.
static bool isRelativeView(Operation *op) {
  return isa_and_present<BroadcastOp, ReshapeOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp, memref::SubViewOp,
                         memref::TransposeOp>(op);
}

/// Returns what `size` is if there is an element: `n`, for `max(n, 0)`.
static OpFoldResult getIfPositive(OpFoldResult size) {
  Value value = dyn_cast<Value>(size);
  if (auto cast = value ? value.getDefiningOp<arith::IndexCastOp>() : nullptr;
      cast && cast.getIn().getType().isInteger(64))
    value = cast.getIn();
  auto clamp = value ? value.getDefiningOp<arith::MaxSIOp>() : nullptr;
  return clamp && isZeroInteger(clamp.getRhs()) ? clamp.getLhs() : size;
}

Polynomial PlaceAnalysis::createElement(const std::optional<Polynomial> &size) {
  Symbol symbol = symbols.add({/*varies=*/true, /*counts=*/true});
  Polynomial element = Polynomial::of(symbol);
  if (size)
    symbols[symbol].facts = {element, *size - 1 - element};
  return element;
}

Place PlaceAnalysis::locate(const Place &place, ArrayRef<Polynomial> position) {
  Place element = place;
  element.axes.clear();
  element.isBlurred = true;
  for (auto [axis, index] : llvm::zip(place.axes, position)) {
    Polynomial &coordinate = element.origin[axis.rootDim];
    coordinate = coordinate + index * axis.stride;
    if (axis.size)
      element.facts.append({index, *axis.size - 1 - index});
  }
  return element;
}

const Place *PlaceAnalysis::blur(const Place *place) {
  if (place->isBlurred || !place->root)
    return place;
  const Place *&known = blurred[place];
  if (!known)
    known =
        keep(locate(*place, llvm::map_to_vector(place->axes, [&](auto &axis) {
          return createElement(axis.size);
        })));
  return known;
}

const Place *PlaceAnalysis::getRoot(Value array) {
  Place place{array};
  auto type = dyn_cast<MemRefType>(array.getType());
  place.isBlurred = !type;
  for (unsigned dim : llvm::seq<unsigned>(type ? type.getRank() : 0)) {
    place.origin.emplace_back(0);
    place.axes.push_back({dim, 1, std::nullopt});
  }
  return keep(place);
}

const Place *PlaceAnalysis::getGlobal(memref::GetGlobalOp op) {
  const Place *&place = globals[op.getNameAttr()];
  return place ? place : place = getRoot(op);
}

Places PlaceAnalysis::get(Value memref, const CallContext *context) {
  if (auto known = places.find({memref, context}); known != places.end())
    return known->second;
  // What a loop carries round to itself could be anywhere.
  places[{memref, context}] = {&unknown};
  Places found = resolve(memref, context);
  if (indices.isOutside(memref, context)) {
    Place captured = *found.front();
    captured.capture = memref;
    found = {keep(captured)};
  }
  return places[{memref, context}] = found;
}

Places PlaceAnalysis::resolve(Value memref, const CallContext *context) {
  bool isOutside = indices.isOutside(memref, context);
  Operation *op = memref.getDefiningOp();
  auto transform = [&](Value source, auto change) {
    return llvm::map_to_vector<1>(
        get(source, context), [&](const Place *place) {
          return place->isBlurred || !place->root ? place : change(*place);
        });
  };

  if (Value source = getIdenticalSource(memref);
      source && (!isOutside || isa<MemRefType>(source.getType())))
    return get(source, context);
  if (auto global = dyn_cast_if_present<memref::GetGlobalOp>(op))
    return {getGlobal(global)};
  if (auto subview = dyn_cast_if_present<memref::SubViewOp>(op))
    return transform(subview.getSource(), [&](const Place &source) {
      auto evaluate = [&](ArrayRef<OpFoldResult> numbers) {
        return llvm::map_to_vector(numbers, [&](OpFoldResult each) {
          return indices.get(each, context);
        });
      };
      auto offsets = evaluate(subview.getMixedOffsets());
      Place part = locate(source, offsets);
      part.isBlurred = false;
      llvm::SmallBitVector dropped = subview.getDroppedDims();
      auto sizes = llvm::map_to_vector(subview.getMixedSizes(), getIfPositive);
      for (auto [dim, axis, size, stride] :
           llvm::enumerate(source.axes, evaluate(sizes),
                           evaluate(subview.getMixedStrides()))) {
        if (axis.size)
          part.facts.push_back(*axis.size - 1 - offsets[dim] -
                               (size - 1) * stride);
        if (!dropped[dim])
          part.axes.push_back({axis.rootDim, axis.stride * stride, size});
      }
      return keep(part);
    });
  if (auto transpose = dyn_cast_if_present<memref::TransposeOp>(op))
    return transform(transpose.getIn(), [&](Place place) {
      SmallVector<Place::Axis> axes = place.axes;
      for (auto [dim, axis] : llvm::enumerate(place.axes))
        axis = axes[transpose.getPermutation().getDimPosition(dim)];
      return keep(place);
    });
  if (isOutside)
    return {getRoot(memref)};

  // The parts of a container count as lying after its header, far apart.
  if (auto part = dyn_cast_if_present<PartOp>(op))
    return llvm::map_to_vector<1>(
        get(part.getHeader(), context), [&](const Place *header) {
          constexpr int64_t kSpan = int64_t{1} << 44;
          if (!header->root)
            return header;
          Place place = *header;
          place.isInPart = true;
          if (!place.isBlurred) {
            place.origin = {kSpan * static_cast<int64_t>(1 + part.getPart())};
            place.axes.front().size = kSpan;
          }
          return keep(place);
        });
  if (isRelativeView(op))
    return transform(op->getOperand(0),
                     [&](const Place &place) { return blur(&place); });
  if (Value passed = context ? context->getOperand(memref) : nullptr) {
    Places found = get(passed, context->caller);
    if (context->isBlurred)
      for (const Place *&place : found)
        place = blur(place);
    return found;
  }
  return resolveSources(memref, context);
}

Places PlaceAnalysis::resolveSources(Value memref, const CallContext *context) {
  // Each with whether it is in a callee, and whether it lies within the memref
  // that it comes from.
  struct Source {
    Value value;
    bool isInCallee, isWithin;
  };
  SmallVector<Source> pending{{memref, false, true}};
  DenseSet<std::pair<Value, unsigned>> seen;
  SetVector<const Place *> found;
  while (!pending.empty()) {
    Source source = pending.pop_back_val();
    auto [value, isInCallee, isWithin] = source;
    if (!seen.insert({value, 2 * isInCallee + isWithin}).second)
      continue;
    auto follow = [&](ValueRange values) {
      for (Value each : values)
        if (isa<BaseMemRefType>(each.getType()))
          pending.push_back({each, source.isInCallee, source.isWithin});
    };

    Operation *op = value.getDefiningOp();
    auto call = dyn_cast_if_present<func::CallOp>(op);
    auto callee = call ? symbolTables.lookupNearestSymbolFrom<func::FuncOp>(
                             call, call.getCalleeAttr())
                       : nullptr;
    bool isParameter =
        !op && value.getParentBlock()->isEntryBlock() &&
        isa<FunctionOpInterface>(value.getParentBlock()->getParentOp());
    if (isa_and_present<ContainerOp, memref::AllocOp, memref::AllocaOp>(op) &&
        (isInCallee || !indices.isOutside(value, context))) {
      found.insert(&own);
      continue;
    }
    if (isa_and_present<FetchOp>(op) &&
        (isInCallee || !indices.isOutside(value, context))) {
      found.insert(&held);
      continue;
    }
    if (isa_and_present<ub::PoisonOp>(op))
      continue;
    if (isInCallee && isParameter) {
      if (!isWithin)
        found.insert(&unknown);
      continue;
    }
    // A view of what is outside is on no cycle, so it can be placed exactly.
    if (isa_and_present<memref::GetGlobalOp>(op) ||
        (!isInCallee && (isParameter || indices.isOutside(value, context) ||
                         (isa_and_present<memref::SubViewOp>(op) &&
                          indices.isOutside(op->getOperand(0), context))))) {
      auto global = dyn_cast_if_present<memref::GetGlobalOp>(op);
      Places places = global && isInCallee ? Places{getGlobal(global)}
                                           : get(value, context);
      for (const Place *place : places)
        found.insert(isWithin || place->isPrivate ? blur(place) : &unknown);
    } else if (callee && !callee.isExternal()) {
      // It returns a part of an operand, or what it has found by itself.
      follow(call.getOperands());
      source.isInCallee = true;
      for (auto exit : callee.getOps<func::ReturnOp>())
        follow(exit.getOperand(cast<OpResult>(value).getResultNumber()));
    } else if (Value identical = getIdenticalSource(value)) {
      follow(identical);
    } else if (isa_and_present<ViewLikeOpInterface, memref::TransposeOp,
                               memref::ExtractStridedMetadataOp,
                               memref::ReallocOp>(op)) {
      source.isWithin &= isRelativeView(op);
      follow(op->getOperand(0));
    } else if (isa_and_present<ParOp>(op)) {
      follow(getYieldOperand(cast<OpResult>(value)).get());
    } else if (SmallVector<Value> sources = getForwardedValues(value);
               !sources.empty()) {
      follow(sources);
    } else {
      found.insert(&unknown);
    }
  }
  return Places(found.getArrayRef());
}

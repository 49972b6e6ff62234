//===- Footprint.cpp - What a parallel op reads and writes ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/Footprint.h"

#include "Places.h"
#include "TPAL/Dialect/Analysis/Marks.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <set>

using namespace mlir;
using namespace mlir::tpal;

/// On an external function: it touches no memory but its arguments' buffers,
/// and several threads may call it at once.
constexpr StringLiteral kSelfContainedAttrName = "tpal.self_contained";

/// The ops after which calls are blurred. A tree of calls has exponentially
/// many chains.
constexpr unsigned kMaxExactOps = 10000;
/// A recursion that permutes many memrefs has factorially many states.
constexpr unsigned kMaxBlurredCalls = 10000;

Operation *Access::getSite() const {
  Operation *site = op;
  for (const CallContext *each = context; each; each = each->caller)
    site = each->call;
  return site;
}

class Footprint::Walker {
public:
  Walker(Footprint &footprint, SymbolTableCollection &symbolTables)
      : footprint(footprint), symbolTables(symbolTables),
        places(footprint.symbols, footprint.indices, symbolTables) {}

  void run() {
    for (Region &region : footprint.scope->getRegions()) {
      part = region.getRegionNumber();
      visit(region);
    }
  }

private:
  void visit(Region &region);
  void visit(Operation *op);
  void visitCall(CallOpInterface call);
  void visitEffects(Operation *op);
  /// Whether no call in the running blurred one had this callee and these
  /// places.
  bool isNewBlurredCall(const CallContext &call);

  /// With no `position`, any element. A vector starts there and has `lanes`.
  void record(Access::Kind kind, Operation *op, Value memref,
              std::optional<ValueRange> position = std::nullopt,
              int64_t lanes = 1);
  void recordUnknown(Access::Kind kind, Operation *op) {
    footprint.accesses.push_back({kind, op, context, part});
  }

  Footprint &footprint;
  SymbolTableCollection &symbolTables;
  PlaceAnalysis places;
  const CallContext *context = nullptr;
  unsigned part = 0, numOps = 0;
  std::set<SmallVector<const void *>> blurredCalls;
};

void Footprint::Walker::record(Access::Kind kind, Operation *op, Value memref,
                               std::optional<ValueRange> position,
                               int64_t lanes) {
  IndexAnalysis &indices = footprint.indices;
  PlaceAnalysis::Places found = places.get(memref, context);
  for (const Place *place : found) {
    if (place->isPrivate) {
      if (kind != Access::Read)
        footprint.privateWrites.push_back(op);
      continue;
    }
    if (!place->root) {
      // Giving up a reference changes nothing that others can see.
      if (place->isHeld && isa<memref::DeallocOp>(op))
        continue;
      // Nothing could make a view of it, to keep calls in order.
      recordUnknown(isa<func::CallOp>(op) ? Access::Write : kind, op);
      footprint.accesses.back().isHeld = place->isHeld;
      continue;
    }
    Place element = *place;
    if (position && !place->isBlurred) {
      auto coordinates = llvm::map_to_vector(
          *position, [&](Value index) { return indices.get(index, context); });
      if (lanes > 1 && !coordinates.empty())
        coordinates.back() = coordinates.back() + places.createElement(lanes);
      element = places.locate(*place, coordinates);
    } else {
      element = *places.blur(place);
    }
    // One blurred call stands for others, under other conditions.
    Block *block = op->getBlock();
    const CallContext *exact = context;
    for (; exact && exact->isBlurred; exact = exact->caller)
      block = exact->call->getBlock();
    element.facts.append(indices.getFacts(block, exact));
    footprint.accesses.push_back({kind, op, context, part, element.root,
                                  element.capture, element.origin,
                                  element.facts, position && !place->isBlurred,
                                  /*isHeld=*/false, place->isInPart});
  }
}

bool Footprint::Walker::isNewBlurredCall(const CallContext &call) {
  if (!context || !context->isBlurred)
    blurredCalls.clear();
  SmallVector<const void *> state{call.callee};
  for (Value parameter : call.callee.getArguments()) {
    if (isa<BaseMemRefType>(parameter.getType()))
      llvm::append_range(state, places.get(parameter, &call));
    state.push_back(nullptr);
  }
  return blurredCalls.insert(state).second;
}

void Footprint::Walker::visitCall(CallOpInterface call) {
  Operation *target = call.resolveCallableInTable(&symbolTables);
  auto callee = dyn_cast_if_present<func::FuncOp>(target);
  if (target && target->hasAttr("llvm.readnone"))
    return;
  if (target && target->hasAttr(kPostedAttrName))
    return record(Access::Update, call, call.getArgOperands().front());
  if (!callee || callee.isExternal() || !isa<func::CallOp>(call) ||
      blurredCalls.size() > kMaxBlurredCalls) {
    for (Value operand : call.getArgOperands())
      if (isa<BaseMemRefType>(operand.getType()))
        record(Access::Write, call, operand);
    if (!target || !target->hasAttr(kSelfContainedAttrName))
      recordUnknown(Access::Write, call);
    return;
  }

  bool isBlurred = numOps > kMaxExactOps || callee->isAncestor(footprint.scope);
  for (const CallContext *each = context; each; each = each->caller)
    isBlurred |= each->isBlurred || each->callee == callee;
  const CallContext &entered = footprint.contexts.emplace_back(
      CallContext{context, cast<func::CallOp>(call), callee, isBlurred});
  if (isBlurred && !isNewBlurredCall(entered))
    return;
  context = &entered;
  visit(callee.getBody());
  context = entered.caller;
}

void Footprint::Walker::visitEffects(Operation *op) {
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface) {
    if (!op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
      recordUnknown(Access::Write, op);
    return;
  }
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  for (MemoryEffects::EffectInstance &effect : effects) {
    if (isa<MemoryEffects::Allocate>(effect.getEffect()) ||
        isa<CallResource, SchedulerResource>(effect.getResource()))
      continue;
    Access::Kind kind = isa<MemoryEffects::Read>(effect.getEffect())
                            ? Access::Read
                            : Access::Write;
    Value target = effect.getValue();
    if (target && isa<BaseMemRefType>(target.getType()))
      record(kind, op, target);
    else if (!target || !target.getDefiningOp<LLVM::AllocaOp>() ||
             footprint.indices.isOutside(target, context))
      recordUnknown(kind, op);
  }
}

void Footprint::Walker::visit(Operation *op) {
  ++numOps;
  auto recordElement = [&](Access::Kind kind) {
    return [&, kind](auto access) {
      record(kind, op, access.getMemref(), access.getIndices());
    };
  };
  auto recordVector = [&](Access::Kind kind) {
    return [&, kind](auto access) {
      VectorType type = access.getVectorType();
      if (type.getRank() > 1 || type.isScalable())
        return record(kind, op, access.getBase());
      record(kind, op, access.getBase(), access.getIndices(),
             type.getNumElements());
    };
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](memref::LoadOp load) {
        if (!load->hasAttr(kHintAttrName))
          recordElement(Access::Read)(load);
      })
      .Case([&](PartOp part) {
        record(Access::Read, op, part.getHeader(), ValueRange());
      })
      .Case<memref::StoreOp>(recordElement(Access::Write))
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          recordElement(Access::Atomic))
      .Case<UpdateOp>(recordElement(Access::Update))
      .Case<ScanOp>(recordElement(Access::Scan))
      .Case<vector::LoadOp, vector::MaskedLoadOp>(recordVector(Access::Read))
      .Case<vector::StoreOp, vector::MaskedStoreOp>(recordVector(Access::Write))
      .Case([&](memref::ReallocOp realloc) {
        record(Access::Write, op, realloc.getSource());
      })
      .Case([&](CallOpInterface call) { visitCall(call); })
      .Case([&](LLVM::CallIntrinsicOp call) {
        // Arithmetic on vectors, such as a tile's dot product, has no address.
        if (call->getNumOperands() == 0 ||
            !llvm::all_of(call->getOperandTypes(), [](Type type) {
              auto lanes = dyn_cast<VectorType>(type);
              return lanes && lanes.getElementType().isIntOrFloat();
            }))
          visitEffects(op);
      })
      .Case<cf::AssertOp, GuardOp, memref::PrefetchOp, PoolReleaseOp, ViewOp>(
          [](Operation *) {})
      .Default([&](Operation *) {
        visitEffects(op);
        for (Region &region : op->getRegions())
          visit(region);
      });
}

void Footprint::Walker::visit(Region &region) {
  for (Operation &op : region.getOps())
    visit(&op);
}

Footprint::Footprint(Operation *scope, SymbolTableCollection &symbolTables)
    : indices(scope, symbols), scope(scope) {
  Walker(*this, symbolTables).run();
}

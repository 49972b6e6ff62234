//===- DetectRaces.cpp - Tell the runtime of each access ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                                   %watch = it may race, by the footprint
//                                   if %watch: tpal_race_enter()
//   scf.parallel (%i) {             scf.parallel (%i) {
//     store %x, %a[%k]        =>      if %watch: tpal_race_next()
//   }                                 if %watch or an outer op is watched:
//                                       tpal_race_access(&%a[%k])
//                                     store %x, %a[%k]
//                                   }
//                                   if %watch: tpal_race_leave()
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"

#include "RuntimeABI.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Sharing/Assumptions.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tpal/abi.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_DETECTRACESPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

using Values = SmallVector<Value>;

namespace {
class Instrumenter {
public:
  explicit Instrumenter(ModuleOp module)
      : runtime(module), module(module),
        builder(module.getLoc(), module.getContext()) {}

  void run();

  RuntimeABI runtime;

private:
  /// Returns whether the parts of `scope` may race, as built ahead of it.
  Value createMayRace(Operation *scope, DistinctBuffers &buffers);
  /// `isWatched` says whether any op around `region` is being watched.
  void visit(Region &region, Value isWatched);
  void visitScope(Operation *scope, Value isWatched);
  /// Moves the notes on accesses that walk along memory out of a loop, unless
  /// `isOwn` says that the loop itself is watched.
  void noteRuns(Operation *loop, Value isWatched, Value isOwn);
  void noteAccesses(Operation *op);
  void noteOperands(linalg::LinalgOp op);
  void noteTransfer(VectorTransferOpInterface transfer, tpal_access kind);
  void noteNewMemory(Operation *op);

  void note(tpal_access kind, Value address, Value bytes);
  /// Notes `count` elements from `indices` on, along the last dimension.
  void noteRun(tpal_access kind, Value memref, ValueRange indices, Value count);
  void noteAll(tpal_access kind, Value memref);
  /// Notes the lanes that `mask` enables, given how far along memory each lies.
  void noteLanes(tpal_access kind, Value memref, ValueRange indices, Value mask,
                 function_ref<Value(Value)> getOffset);
  void forget(Value memref);

  Value getAddress(Value memref, ValueRange indices);
  Value getElementBytes(Value memref) {
    return constant(runtime.getStride(getElementTypeOrSelf(memref)));
  }
  Value getPlace();
  Value constant(int64_t number) {
    return arith::ConstantIndexOp::create(builder, number);
  }
  Value toI64(Value number) {
    if (isa<LLVM::LLVMPointerType>(number.getType()))
      return LLVM::PtrToIntOp::create(builder, builder.getI64Type(), number);
    return getValueOrCreateCastToIndexLike(builder, builder.getLoc(),
                                           builder.getI64Type(), number);
  }
  Value call(RuntimeFunction function, ValueRange operands = {}) {
    return runtime.createCall(builder, builder.getLoc(), function, operands);
  }
  /// Builds a loop up to `count`, and moves the builder into it.
  Value enterLoop(Value count) {
    auto loop = scf::ForOp::create(builder, constant(0), count, constant(1));
    builder.setInsertionPointToStart(loop.getBody());
    return loop.getInductionVar();
  }
  /// Builds under `condition`, and leaves nothing if `create` builds nothing.
  void buildIf(Value condition, function_ref<void()> create);

  ModuleOp module;
  ImplicitLocOpBuilder builder;
  SymbolTableCollection symbols;
  DenseMap<Operation *, Value> mayRace;
  /// The accesses that are noted already, or belong to a test.
  DenseSet<Operation *> noted;
  /// Those that are noted already unless a condition holds.
  DenseMap<Operation *, Value> notedUnless;
};
} // namespace

void Instrumenter::buildIf(Value condition, function_ref<void()> create) {
  if (isZeroInteger(condition))
    return;
  auto branch = scf::IfOp::create(builder, condition);
  builder.setInsertionPointToStart(branch.thenBlock());
  create();
  builder.setInsertionPointAfter(branch);
  if (llvm::hasSingleElement(*branch.thenBlock()))
    branch.erase();
}

Value Instrumenter::getPlace() {
  return runtime.createString(builder, builder.getLoc(),
                              describePlace(builder.getLoc()));
}

Value Instrumenter::getAddress(Value memref, ValueRange indices) {
  IndexBuilder index(builder, builder.getLoc());
  auto layout = memref::ExtractStridedMetadataOp::create(builder, memref);
  Value offset = layout.getOffset();
  for (auto [each, stride] : llvm::zip(indices, layout.getStrides()))
    offset = index.add(offset, index.mul(each, stride));
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(builder, memref);
  return index.add(base, index.mul(offset, getElementBytes(memref)));
}

void Instrumenter::note(tpal_access kind, Value address, Value bytes) {
  Value operands[] = {toI64(address), toI64(bytes),
                      arith::ConstantIntOp::create(builder, kind, /*width=*/32),
                      getPlace()};
  call(RuntimeFunction::RaceAccess, operands);
}

void Instrumenter::noteRun(tpal_access kind, Value memref, ValueRange indices,
                           Value count) {
  OpBuilder::InsertionGuard guard(builder);
  IndexBuilder index(builder, builder.getLoc());
  auto type = cast<MemRefType>(memref.getType());
  auto atOnce = [&]() -> Values {
    Value address = getAddress(memref, indices);
    note(kind, address, index.mul(count, getElementBytes(memref)));
    return {};
  };
  auto oneByOne = [&]() -> Values {
    OpBuilder::InsertionGuard guard(builder);
    Values each(indices);
    each.back() = index.add(each.back(), enterLoop(count));
    noteRun(kind, memref, each, constant(1));
    return {};
  };
  if (isOneInteger(count) || type.isLastDimUnitStride())
    return (void)atOnce();
  Value stride = memref::ExtractStridedMetadataOp::create(builder, memref)
                     .getStrides()
                     .back();
  createIf(builder, builder.getLoc(),
           arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, stride,
                                 constant(1)),
           atOnce, oneByOne);
}

void Instrumenter::noteAll(tpal_access kind, Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type)
    return;
  OpBuilder::InsertionGuard guard(builder);
  Values indices;
  Value count = constant(1);
  for (int64_t dim : llvm::seq(type.getRank())) {
    count = builder.createOrFold<memref::DimOp>(memref, dim);
    indices.push_back(dim + 1 == type.getRank() ? constant(0)
                                                : enterLoop(count));
  }
  noteRun(kind, memref, indices, count);
}

void Instrumenter::noteLanes(tpal_access kind, Value memref, ValueRange indices,
                             Value mask, function_ref<Value(Value)> getOffset) {
  auto type = cast<VectorType>(mask.getType());
  if (type.getRank() != 1 || indices.empty())
    return;
  OpBuilder::InsertionGuard guard(builder);
  Value lane = enterLoop(constant(type.getNumElements()));
  buildIf(vector::ExtractOp::create(builder, mask, OpFoldResult(lane)), [&] {
    Values each(indices);
    each.back() = arith::AddIOp::create(builder, each.back(), getOffset(lane));
    noteRun(kind, memref, each, constant(1));
  });
}

/// An op's own iterations cannot race, so its operands are noted once.
void Instrumenter::noteOperands(linalg::LinalgOp op) {
  for (OpOperand &operand : op->getOpOperands()) {
    bool isOutput = op.isDpsInit(&operand);
    if (!isa<MemRefType>(operand.get().getType()) ||
        (!isOutput && !op.payloadUsesValueFromOperand(&operand)))
      continue;
    tpal_access kind = isOutput ? TPAL_ACCESS_WRITE : TPAL_ACCESS_READ;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    OpBuilder::InsertionGuard guard(builder);
    Values position;
    for (auto [dim, range] :
         llvm::enumerate(op.createLoopRanges(builder, op.getLoc()))) {
      Value size =
          getValueOrCreateConstantIndexOp(builder, op.getLoc(), range.size);
      // It is enough that any other dimension is not empty.
      if (map.isProjectedPermutation() || !map.isFunctionOfDim(dim))
        size = IndexBuilder(builder, op.getLoc()).min(size, constant(1));
      position.push_back(enterLoop(size));
    }
    if (map.isProjectedPermutation())
      noteAll(kind, operand.get());
    else
      noteRun(kind, operand.get(), createIndices(builder, map, position),
              constant(1));
  }
}

void Instrumenter::noteTransfer(VectorTransferOpInterface transfer,
                                tpal_access kind) {
  Value memref = transfer.getBase();
  Values indices(transfer.getIndices());
  VectorType type = transfer.getVectorType();
  if (transfer.getMask() && transfer.getPermutationMap().isMinorIdentity() &&
      !transfer.hasOutOfBoundsDim())
    return noteLanes(kind, memref, indices, transfer.getMask(),
                     [](Value lane) { return lane; });
  if (transfer.getMask() || isa<VectorType>(getElementTypeOrSelf(memref)))
    return;
  OpBuilder::InsertionGuard guard(builder);
  IndexBuilder index(builder, builder.getLoc());
  Value length = constant(1);
  for (auto [number, result] :
       llvm::enumerate(transfer.getPermutationMap().getResults())) {
    auto expression = dyn_cast<AffineDimExpr>(result);
    if (!expression)
      continue;
    unsigned dim = expression.getPosition();
    Value room = index.sub(builder.createOrFold<memref::DimOp>(memref, dim),
                           indices[dim]);
    Value count = index.min(arith::MaxSIOp::create(builder, room, constant(0)),
                            constant(type.getDimSize(number)));
    if (dim + 1 == indices.size())
      length = count;
    else
      indices[dim] = index.add(indices[dim], enterLoop(count));
  }
  noteRun(kind, memref, indices, length);
}

void Instrumenter::noteAccesses(Operation *op) {
  auto element = [&](tpal_access kind) {
    return [&, kind](auto access) {
      noteRun(kind, access.getMemref(), access.getIndices(), constant(1));
    };
  };
  auto vector = [&](tpal_access kind) {
    return [&, kind](auto access) {
      OpBuilder::InsertionGuard guard(builder);
      ArrayRef<int64_t> shape = access.getVectorType().getShape();
      Values indices(access.getIndices());
      if (isa<VectorType>(getElementTypeOrSelf(access.getBase())) ||
          shape.empty() || shape.size() > indices.size())
        return noteRun(kind, access.getBase(), indices, constant(1));
      for (auto [rows, index] :
           llvm::zip(shape.drop_back(),
                     MutableArrayRef(indices).take_back(shape.size())))
        index =
            arith::AddIOp::create(builder, index, enterLoop(constant(rows)));
      noteRun(kind, access.getBase(), indices, constant(shape.back()));
    };
  };
  auto masked = [&](tpal_access kind) {
    return [&, kind](auto access) {
      noteLanes(kind, access.getBase(), access.getIndices(), access.getMask(),
                [](Value lane) { return lane; });
    };
  };
  auto indexed = [&](tpal_access kind) {
    return [&, kind](auto access) {
      noteLanes(kind, access.getBase(), access.getOffsets(), access.getMask(),
                [&](Value lane) {
                  Value offset = vector::ExtractOp::create(
                      builder, access.getIndices(), OpFoldResult(lane));
                  return getValueOrCreateCastToIndexLike(
                      builder, op->getLoc(), builder.getIndexType(), offset);
                });
    };
  };
  auto raw = [&](tpal_access kind, Value pointer, Type type, bool isAtomic) {
    note(isAtomic ? TPAL_ACCESS_ATOMIC : kind, pointer,
         constant(runtime.getStride(type)));
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp>(element(TPAL_ACCESS_READ))
      .Case<memref::StoreOp>(element(TPAL_ACCESS_WRITE))
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp, ScanOp, UpdateOp>(
          element(TPAL_ACCESS_ATOMIC))
      .Case<vector::LoadOp>(vector(TPAL_ACCESS_READ))
      .Case<vector::StoreOp>(vector(TPAL_ACCESS_WRITE))
      .Case<vector::MaskedLoadOp>(masked(TPAL_ACCESS_READ))
      .Case<vector::MaskedStoreOp>(masked(TPAL_ACCESS_WRITE))
      .Case<vector::GatherOp>(indexed(TPAL_ACCESS_READ))
      .Case<vector::ScatterOp>(indexed(TPAL_ACCESS_WRITE))
      .Case([&](vector::TransferReadOp read) {
        noteTransfer(read, TPAL_ACCESS_READ);
      })
      .Case([&](vector::TransferWriteOp write) {
        noteTransfer(write, TPAL_ACCESS_WRITE);
      })
      .Case([&](linalg::LinalgOp structured) { noteOperands(structured); })
      .Case([&](memref::CopyOp copy) {
        noteAll(TPAL_ACCESS_READ, copy.getSource());
        noteAll(TPAL_ACCESS_WRITE, copy.getTarget());
      })
      .Case([&](LLVM::LoadOp load) {
        raw(TPAL_ACCESS_READ, load.getAddr(), load.getType(),
            load.getOrdering() != LLVM::AtomicOrdering::not_atomic);
      })
      .Case([&](LLVM::StoreOp store) {
        raw(TPAL_ACCESS_WRITE, store.getAddr(), store.getValue().getType(),
            store.getOrdering() != LLVM::AtomicOrdering::not_atomic);
      })
      .Case<LLVM::AtomicCmpXchgOp, LLVM::AtomicRMWOp>([&](auto atomic) {
        raw(TPAL_ACCESS_ATOMIC, atomic.getPtr(), atomic.getVal().getType(),
            true);
      });
}

void Instrumenter::forget(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !type.isStrided())
    return;
  IndexBuilder index(builder, builder.getLoc());
  auto layout = memref::ExtractStridedMetadataOp::create(builder, memref);
  Value span = constant(1), isFull = constant(1);
  for (auto [size, stride] :
       llvm::zip_equal(layout.getSizes(), layout.getStrides())) {
    span = index.add(span, index.mul(index.sub(size, constant(1)), stride));
    isFull = index.min(isFull, size);
  }
  span = index.mul(arith::MaxSIOp::create(builder, span, constant(0)), isFull);
  Value operands[] = {toI64(getAddress(memref, {})),
                      toI64(index.mul(span, getElementBytes(memref)))};
  call(RuntimeFunction::RaceForget, operands);
}

void Instrumenter::noteNewMemory(Operation *op) {
  IndexBuilder index(builder, builder.getLoc());
  auto forgetBytes = [&](Value count, Value size) {
    Value operands[] = {toI64(op->getResult(0)),
                        index.mul(toI64(count), toI64(size))};
    call(RuntimeFunction::RaceForget, operands);
  };
  if (auto alloca = dyn_cast<LLVM::AllocaOp>(op))
    return forgetBytes(alloca.getArraySize(),
                       constant(runtime.getStride(alloca.getElemType())));

  auto callOp = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      callOp ? callOp.resolveCallableInTable(&symbols) : nullptr);
  bool isExternal = callee && callee.isExternal();
  if (isExternal && op->getNumResults() == 1 && op->getNumOperands() != 0 &&
      llvm::is_contained({"aligned_alloc", "calloc", "malloc", "realloc"},
                         callee.getName()))
    return forgetBytes(op->getOperands().back(), callee.getName() == "calloc"
                                                     ? op->getOperand(0)
                                                     : constant(1));
  // What external code returns may be new as well.
  for (Value result : op->getResults())
    if (isExternal || isa<memref::ReallocOp>(op) ||
        hasEffect<MemoryEffects::Allocate>(op, result))
      forget(result);
}

void Instrumenter::noteRuns(Operation *loop, Value isWatched, Value isOwn) {
  SmallVector<LoopRange> ranges = getLoopRanges(loop);
  if (ranges.size() != 1 || !isOneInteger(ranges[0].step) ||
      !ranges[0].lower.getType().isIndex())
    return;
  Block &body = loop->getRegion(0).front();
  auto isInvariant = [&](Value value) {
    return !loop->isAncestor(value.getParentRegion()->getParentOp());
  };
  // After the loop, its indices have passed their checks.
  builder.setInsertionPointAfter(loop);
  if (isOwn)
    isWatched = builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ugt,
                                                    isWatched, isOwn);
  for (Operation &op : body) {
    bool isStore = isa<memref::StoreOp>(op);
    if (!isStore && !isa<memref::LoadOp>(op))
      continue;
    Value memref = op.getOperand(isStore);
    Values indices(op.getOperands().drop_front(isStore + 1));
    if (!isInvariant(memref) || indices.empty() ||
        !llvm::all_of(ArrayRef(indices).drop_back(), isInvariant))
      continue;
    Value offset;
    if (auto sum = indices.back().getDefiningOp<arith::AddIOp>();
        sum && llvm::is_contained(sum->getOperands(), body.getArgument(0)))
      offset = sum->getOperand(sum.getLhs() == body.getArgument(0));
    if (offset ? !isInvariant(offset) : indices.back() != body.getArgument(0))
      continue;
    builder.setLoc(op.getLoc());
    buildIf(isWatched, [&] {
      IndexBuilder index(builder, op.getLoc());
      indices.back() =
          offset ? index.add(ranges[0].lower, offset) : ranges[0].lower;
      noteRun(isStore ? TPAL_ACCESS_WRITE : TPAL_ACCESS_READ, memref, indices,
              index.tripCount(ranges[0]));
    });
    if (isOwn)
      notedUnless[&op] = isOwn;
    else
      noted.insert(&op);
  }
}

void Instrumenter::visitScope(Operation *scope, Value isWatched) {
  Value isOwn = mayRace.lookup(scope);
  builder.setInsertionPoint(scope);
  Value isAny = builder.createOrFold<arith::OrIOp>(isWatched, isOwn);
  buildIf(isOwn, [&] {
    call(RuntimeFunction::RaceEnter, getPlace());
    for (const LoopRange &range : getLoopRanges(scope)) {
      Value operands[] = {
          toI64(range.lower), toI64(range.step),
          toI64(IndexBuilder(builder, scope->getLoc()).tripCount(range))};
      call(RuntimeFunction::RaceDimension, operands);
    }
  });
  builder.setInsertionPointAfter(scope);
  buildIf(isOwn, [&] { call(RuntimeFunction::RaceLeave); });
  if (isa<scf::ParallelOp>(scope) && !isOneInteger(isOwn))
    noteRuns(scope, isWatched, isOwn);
  for (Region &part : scope->getRegions()) {
    visit(part, isAny);
    builder.setLoc(scope->getLoc());
    builder.setInsertionPointToStart(&part.front());
    buildIf(isOwn, [&] { call(RuntimeFunction::RaceNext); });
  }
}

void Instrumenter::visit(Region &region, Value isWatched) {
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
    if (noted.contains(op))
      continue;
    builder.setLoc(op->getLoc());
    builder.setInsertionPoint(op);
    if (!op->hasTrait<OpTrait::IsTerminator>() && !isMemoryEffectFree(op) &&
        !isa<vector::MaskOp>(op->getParentOp())) {
      buildIf(notedUnless.lookup_or(op, isWatched), [&] { noteAccesses(op); });
      builder.setInsertionPointAfter(op);
      buildIf(isWatched, [&] { noteNewMemory(op); });
    }
    Value isOwn = mayRace.lookup(op);
    if (isOwn && !isZeroInteger(isOwn)) {
      visitScope(op, isWatched);
      continue;
    }
    if (isa<scf::ForOp, scf::ParallelOp>(op))
      noteRuns(op, isWatched, /*isOwn=*/nullptr);
    // A combiner runs at a join, on values that tasks have handed over.
    if (!op->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
        !isa<scf::ReduceOp>(op))
      for (Region &nested : op->getRegions())
        visit(nested, isWatched);
  }
}

Value Instrumenter::createMayRace(Operation *scope, DistinctBuffers &buffers) {
  builder.setLoc(scope->getLoc());
  builder.setInsertionPoint(scope);
  auto isAtomic = [](const Access &access) {
    return access.kind == Access::Atomic || access.isOrdered();
  };
  Footprint footprint(scope, symbols);
  Assumptions assumptions;
  bool isProved = !Dependences(footprint, buffers)
                       .findConflict(assumptions, [&](const Access &first,
                                                      const Access &second) {
                         return isAtomic(first) && isAtomic(second);
                       });
  bool isWanted = isa<ParOp>(scope) &&
                  llvm::any_of(scope->getRegions(), [](Region &branch) {
                    return !branch.getOps<WantedOp>().empty();
                  });
  if (isWanted || !isProved || assumptions.empty())
    return arith::ConstantIntOp::create(builder, !isWanted && !isProved,
                                        /*width=*/1);
  Operation *previous = scope->getPrevNode();
  Value holds = createTest(builder, assumptions, footprint);
  for (Operation *op = scope->getPrevNode(); op != previous;
       op = op->getPrevNode())
    noted.insert(op);
  return arith::XOrIOp::create(
      builder, holds, arith::ConstantIntOp::create(builder, 1, /*width=*/1));
}

void Instrumenter::run() {
  DistinctBuffers buffers(module, /*isWholeProgram=*/false);
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ParOp, scf::ParallelOp>(op))
      mayRace[op] = createMayRace(op, buffers);
  });
  if (llvm::all_of(llvm::make_second_range(mayRace),
                   [](Value may) { return isZeroInteger(may); }))
    return;
  for (auto function : llvm::to_vector(module.getOps<FunctionOpInterface>())) {
    if (function.isExternal())
      continue;
    builder.setLoc(function.getLoc());
    builder.setInsertionPointToStart(&function.front());
    Value isWatched = call(RuntimeFunction::RaceIsWatching);
    noted.insert(isWatched.getDefiningOp());
    visit(function.getFunctionBody(), isWatched);
    if (isWatched.use_empty()) {
      noted.erase(isWatched.getDefiningOp());
      isWatched.getDefiningOp()->erase();
    }
  }
}

namespace {
struct DetectRacesPass : tpal::impl::DetectRacesPassBase<DetectRacesPass> {
  void runOnOperation() override {
    Instrumenter instrumenter(getOperation());
    instrumenter.run();
    if (instrumenter.runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
